"""Divides content into requests, and chooses what else each request shows."""

from collections.abc import Iterator, Sequence

from botmux.content.wordings.items import Item
from botmux.language.folding import fold
from botmux.language.terms import content_terms
from botmux.language.words import words
from botmux.llm.prompts import item_line
from botmux.search.retrieval.postings import Postings
from botmux.search.retrieval.ranking import top

_ITEMS, _ITEM_BYTES = 12, 7000
# The most related of the other items are shown with the start of their text, and the next by their titles.
_TEXT_BYTES, _TITLE_BYTES = 6000, 4000
_START_CHARACTERS, _CONSIDERED = 400, 400


def batches(items: Sequence[Item]) -> Iterator[list[Item]]:
    """Keeps the content's order, so that the model sees similar neighbours together and can tell them apart."""
    batch: list[Item] = []
    for item in items:
        size = sum(len(item_line(one).encode()) for one in (*batch, item))
        if batch and (len(batch) == _ITEMS or size > _ITEM_BYTES):
            yield batch
            batch = []
        batch.append(item)
    if batch:
        yield batch


def _terms(item: Item) -> list[str]:
    return list(dict.fromkeys(content_terms(words(fold(f"{item.title} {item.text}")))))


class Surroundings:
    """A near miss is only one if nothing else answers it, so the model must see the content that might."""

    def __init__(self, items: Sequence[Item]) -> None:
        self._items, self._postings = items, Postings.of_terms(map(_terms, items))

    def of(self, batch: Sequence[Item]) -> list[str]:
        terms = dict.fromkeys(term for item in batch for term in _terms(item))
        scores = self._postings.scores(terms, (1 / len(self._postings.of(term)[0]) for term in terms))
        lines, size = [], 0
        for other in (self._items[place] for place in top(scores, _CONSIDERED).tolist()):
            if other not in batch and size < _TEXT_BYTES + _TITLE_BYTES:
                lines.append(item_line(other, _START_CHARACTERS * (size < _TEXT_BYTES)))
                size += len(lines[-1].encode())
        return lines
