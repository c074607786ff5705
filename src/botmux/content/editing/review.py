"""Helps an editor: finds entries by their words, and notices what may be a mistake."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from botmux.content.editing.entries import looks_like_id, name_of
from botmux.content.editing.limits import limits_of
from botmux.content.editing.merged_entries import MergedEntries
from botmux.errors import InvalidRequestError
from botmux.language.folding import fold
from botmux.messages import tr
from botmux.v1.content_pb2 import Entry, ListEntriesRequest

_MAX_QUERY_CHARACTERS = 200
_MAX_WARNINGS = 10
_BETWEEN_WORDS = re.compile(r"""[\s?!;"“”()。、《》【】「」]+|,(?![0-9])""")
_MADE_ID = re.compile("q[0-9a-f]{10}(-[0-9a-f]+)*")


def query_words(query: str) -> list[str]:
    """The folded words of a search, without sentence punctuation. C++, 1.5 and wi-fi stay whole."""
    if len(query) > _MAX_QUERY_CHARACTERS:
        raise InvalidRequestError(tr("query is over {limit} characters.", limit=_MAX_QUERY_CHARACTERS))
    words = (word.strip(".,:'‘’…") for word in _BETWEEN_WORDS.split(fold(query)))
    return list(dict.fromkeys(filter(None, words))) or fold(query).split()


class Search:
    """Filters entries for the console's list. It caches each entry's folded text until the entry changes."""

    def __init__(self) -> None:
        self._texts: dict[str, tuple[Entry, str]] = {}

    def ids(self, sheet: MergedEntries, request: ListEntriesRequest) -> list[str]:
        ids = [entry.id for entry in sheet.with_question(request.question)] if request.question else list(sheet.entries)
        if request.only_edited:
            among = set(ids)
            ids = [key for key in reversed(sheet.merged) if key in among and sheet.is_edited(key)]
        if request.HasField("category"):
            ids = [key for key in ids if sheet.entries[key].category == request.category]
        for word in query_words(request.query):
            ids = [key for key in ids if word in self._text(key, sheet.entries[key]) or word == key]
        return ids

    def _text(self, key: str, entry: Entry) -> str:
        known = self._texts.get(key)
        if known is None or known[0] is not entry:
            # A generated id is not searched: it is a hash, which short queries would match by chance.
            texts = ["" if _MADE_ID.fullmatch(key) else key, *entry.questions, *entry.answers, entry.category]
            known = self._texts[key] = entry, fold(" ".join([*texts, *entry.other_columns.values()]))
        return known[1]


def loose_ends(entry: Entry, sheet: MergedEntries) -> Iterator[str]:
    """Warnings about dangling follow-ups. Only the FAQ's are checked, since chit-chat's may point into the FAQ."""
    for text in entry.follow_ups if sheet.bot == "faq" else ():
        ids = sheet.named_by(text)
        if (ids or looks_like_id(text)) and not any(key in sheet.entries for key in ids):
            yield tr(
                'the follow-up "{text}" of "{entry}" names no entry, so it is not shown.',
                text=sheet.name_of(text),
                entry=name_of(entry),
            )


def shared_questions(entry: Entry, questions: Iterable[str], sheet: MergedEntries) -> Iterator[str]:
    """Yields a warning for each of the questions that another entry with the same limits also has."""
    for question in questions:
        for other in sheet.with_question(question):
            if other.id != entry.id and limits_of(other) == limits_of(entry):
                yield tr('"{question}" is already a question of "{entry}".', question=question, entry=name_of(other))


def warnings_for(entry: Entry, sheet: MergedEntries) -> list[str]:
    return [*loose_ends(entry, sheet), *islice(shared_questions(entry, entry.questions, sheet), _MAX_WARNINGS)]
