"""Turns served entries into the rows of a sheet that botmux.content.entries reads back."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest

from botmux.content.columns import LIMIT_NAMES, columns_named_by, header_of
from botmux.content.editing.entries import follow_ups_cell
from botmux.content.editing.limits import limits_of
from botmux.content.editing.merged_entries import MergedEntries
from botmux.messages import tr
from botmux.v1.content_pb2 import Entry

_ALWAYS = ("id", "question", "answer")


def single_cells(entry: Entry) -> dict[str, str]:
    """The fields that take one cell for the whole entry, by column."""
    return {
        "category": entry.category,
        "follow ups": follow_ups_cell(entry.follow_ups),
        **dict(zip(LIMIT_NAMES, limits_of(entry), strict=True)),
        "urgent": tr("yes") if entry.urgent else "",
        "not for": "\n".join(entry.not_for),
    }


def entry_table(
    entries: Iterable[Entry], stamp: str = "", other_columns: Sequence[str] = ()
) -> tuple[list[str], list[list[str]]]:
    """The header and the rows: a row for each question, and no needless empty column."""
    # One of the team's other columns may have a header that the reader knows, such as 编号 beside `id`. Ours is then
    # written even if it is empty, and under its English name, which the reader prefers.
    contested = columns_named_by(other_columns)
    own = (*_ALWAYS, *single_cells(Entry()), "exported")
    header, rows = [name if name in contested else header_of(name) for name in own], []
    header[-1:-1] = other_columns
    for entry in entries:
        rest = [*single_cells(entry).values(), *(entry.other_columns.get(name, "") for name in other_columns), stamp]
        for question, answer in zip_longest(entry.questions, entry.answers, fillvalue=""):
            rows.append([entry.id, question, answer, *rest])
            rest = [""] * len(rest)
    used = [
        column
        for column, name in enumerate(header)
        if column < len(_ALWAYS) or name in contested or any(row[column] for row in rows)
    ]
    return [header[column] for column in used], [[row[column] for column in used] for row in rows]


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
    return entry_table(lasting_entries(sheet).values(), sheet.stamp, sheet.other_columns)
