"""Turns served entries into the rows of a sheet that botmux.content.entries reads back."""

from collections.abc import Iterable
from itertools import zip_longest

from botmux.content.editing.limits import limits_of
from botmux.content.editing.merged_entries import MergedEntries
from botmux.messages import Lazy, tr
from botmux.v1.content_pb2 import Entry

# The Chinese of each is a header that the reader knows too.
_HEADER = (
    *(Lazy("id"), Lazy("question"), Lazy("answer"), Lazy("follow ups")),
    *(Lazy("only for"), Lazy("from"), Lazy("until"), Lazy("urgent"), Lazy("exported")),
)
_ALWAYS = 3


def entry_table(entries: Iterable[Entry], stamp: str = "") -> tuple[list[str], list[list[str]]]:
    """The header and the rows: a row for each question, and no column that would be empty."""
    rows = []
    for entry in entries:
        rest = ["\n".join(entry.follow_ups), *limits_of(entry), tr("yes") if entry.urgent else "", stamp]
        for question, answer in zip_longest(entry.questions, entry.answers, fillvalue=""):
            rows.append([entry.id, question, answer, *rest])
            rest = [""] * len(rest)
    used = [column for column in range(len(_HEADER)) if column < _ALWAYS or any(row[column] for row in rows)]
    return [str(_HEADER[column]) for column in used], [[row[column] for column in used] for row in rows]


def _with_lasting_follow_ups(entry: Entry, sheet: MergedEntries) -> Entry:
    """Rewrites follow-ups that name a deleted entry or an old wording, which the new file would show as buttons."""
    if not entry.follow_ups:
        return entry
    lasting = Entry()
    lasting.CopyFrom(entry)
    del lasting.follow_ups[:]
    for text in entry.follow_ups:
        ids = sheet.named_by(text)
        as_it_is = not ids or sheet.with_question(text)
        lasting.follow_ups.extend([text] if as_it_is else [other for other in ids if other in sheet.entries][:1])
    return lasting


def lasting_entries(sheet: MergedEntries) -> dict[str, Entry]:
    """In the order of the file, with the added entries last."""
    return {entry_id: _with_lasting_follow_ups(entry, sheet) for entry_id, entry in sheet.entries.items()}


def sheet_table(sheet: MergedEntries) -> tuple[list[str], list[list[str]]]:
    return entry_table(lasting_entries(sheet).values(), sheet.stamp)
