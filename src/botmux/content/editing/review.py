"""Helps an editor: finds entries by their words, and notices what may be a mistake."""

from collections.abc import Iterator
from itertools import islice

from botmux.content.editing.entries import looks_like_id
from botmux.content.editing.limits import limits_of
from botmux.content.editing.merged_entries import MergedEntries
from botmux.errors import InvalidRequestError
from botmux.language.folding import fold
from botmux.messages import tr
from botmux.v1.content_pb2 import Entry

_MAX_QUERY_CHARACTERS = 200
_MAX_WARNINGS = 10


class Search:
    """Remembers each entry's folded text for as long as the entry stays the same."""

    def __init__(self) -> None:
        self._texts: dict[str, tuple[Entry, str]] = {}

    def ids(self, sheet: MergedEntries, query: str, only_edited: bool) -> list[str]:
        if len(query) > _MAX_QUERY_CHARACTERS:
            raise InvalidRequestError(tr("query is over {limit} characters.", limit=_MAX_QUERY_CHARACTERS))
        edited = [key for key in reversed(sheet.merged) if key in sheet.entries and sheet.is_edited(key)]
        ids = edited if only_edited else [*edited, *sorted(sheet.entries.keys() - set(edited))]
        for word in dict.fromkeys(fold(query).split()):
            ids = [key for key in ids if word in self._text(key, sheet.entries[key])]
        return ids

    def _text(self, key: str, entry: Entry) -> str:
        known = self._texts.get(key)
        if known is None or known[0] is not entry:
            known = self._texts[key] = entry, fold(" ".join([key, *entry.questions, *entry.answers]))
        return known[1]


def loose_ends(entry: Entry, sheet: MergedEntries) -> Iterator[str]:
    """Warnings about dangling follow-ups. Only the FAQ's are checked, since chit-chat's may point into the FAQ."""
    for text in entry.follow_ups if sheet.bot == "faq" else ():
        ids = sheet.named_by(text)
        if (ids or looks_like_id(text)) and not any(key in sheet.entries for key in ids):
            yield tr("the follow-up {text} of {id} names no entry, so it is not shown.", text=text, id=entry.id)


def warnings_for(entry: Entry, sheet: MergedEntries) -> list[str]:
    shared = (
        tr('"{question}" is a question of {id} too.', question=question, id=other.id)
        for question in entry.questions
        for other in sheet.with_question(question)
        if other.id != entry.id and limits_of(other) == limits_of(entry)
    )
    return [*loose_ends(entry, sheet), *islice(shared, _MAX_WARNINGS)]
