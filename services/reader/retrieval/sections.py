"""Finds sections by the meaning and the words of their headings and their text."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from pathlib import Path
from zlib import crc32

import numpy as np

from botmux.runtime.release.files import read_array
from botmux.search.evidence_text import pieces_of
from botmux.search.retrieval.hybrid import Hit, HybridIndex, HybridQuery, HybridSearch
from botmux.services.reader.retrieval.passages import KeyedPassage, Passage, PassageFile
from botmux.services.reader.retrieval.ranker import Quote
from botmux.services.reader.retrieval.search import Mask

# The most that one reply holds, unless it is a procedure, and the most that it holds of text with no heading to go by.
SECTION_BYTES, PROSE_BYTES = 1400, 600
_CACHED_SECTIONS = 256


def quotes_of(keyed: KeyedPassage) -> Iterator[Quote]:
    return (Quote(keyed, index, 0) for index in range(len(keyed.quotes)))


def text_of(quotes: Sequence[Quote]) -> str:
    """Consecutive quotes as they stand in the document, with any heading that comes between them."""
    parts = [quotes[0].text]
    for before, quote in pairwise(quotes):
        passage = quote.keyed.passage
        if passage.headings != before.keyed.passage.headings:
            parts.append(f"\n{passage.headings[-1]}")
        runs_on = quote.index and passage.kind == "text"
        parts += (" " * (quote.keyed.language == "en") if runs_on else "\n", quote.text)
    return "".join(parts)


@dataclass(frozen=True)
class Section:
    """The passages under one heading, or as many of them as make one reply."""

    number: int
    passages: Sequence[KeyedPassage]

    @property
    def first(self) -> Passage:
        return self.passages[0].passage

    @cached_property
    def title(self) -> str:
        return " > ".join(dict.fromkeys((self.first.title, *self.first.headings)))

    @property
    def heading(self) -> str:
        """The last part of its title."""
        return self.title.rpartition(" > ")[2]

    @property
    def key(self) -> str:
        """As in Evidence.item. The checksum tells it from the section that has its number in another release."""
        return f"{self.number}-{crc32(self.title.encode()):x}"

    @cached_property
    def quotes(self) -> list[Quote]:
        return [quote for keyed in self.passages for quote in quotes_of(keyed)]

    @property
    def is_prose(self) -> bool:
        """Running text, with no heading of its own, list or table."""
        return not self.first.section and all(keyed.passage.kind == "text" for keyed in self.passages)

    @cached_property
    def pieces(self) -> list[str]:
        """What is indexed of its text, each as much as a model reads at once."""
        return pieces_of(f"{self.first.lead}\n{text_of(self.quotes)}")


@dataclass(frozen=True, slots=True)
class SectionHit:
    # The piece that fits best, and its place in the section.
    hit: Hit
    piece: int
    heading: Hit

    @property
    def score(self) -> float:
        return max(self.hit.score, self.heading.score)


class Sections:
    """In the index, each section has a row for its heading and then one for each piece of its text."""

    def __init__(self, folder: Path, passages: PassageFile) -> None:
        self._starts, self._rows = read_array(folder, "starts_of_sections"), read_array(folder, "starts_of_rows")
        self.index, self._passages = HybridIndex.load(folder), passages
        self._cached = lru_cache(_CACHED_SECTIONS)(self._section)

    def __getitem__(self, number: int) -> Section:
        return self._cached(number)

    def _section(self, number: int) -> Section:
        return Section(number, [self._passages[at] for at in range(*self._starts[number : number + 2].tolist())])

    def __len__(self) -> int:
        return len(self._starts) - 1

    def named(self, keys: Iterable[str], allowed: Mask | None) -> list[int]:
        """The numbers of those that are there, and allowed."""
        numbers = {key: int(start) for key in keys if (start := key.partition("-")[0]).isdecimal()}
        found = (number for key, number in numbers.items() if number < len(self) and self[number].key == key)
        return [number for number in found if allowed is None or allowed[self._starts[number]]]

    def number_of(self, passage: int) -> int:
        return int(np.searchsorted(self._starts, passage, "right")) - 1

    def following(self, passage: int, index: int) -> Iterator[Quote]:
        """The quotes from this place to the end of the last document."""
        for number in range(passage, int(self._starts[-1])):
            yield from list(quotes_of(self._passages[number]))[index * (number == passage) :]

    def search(
        self, query: HybridQuery, allowed: Mask | None, count: int, also: Iterable[int]
    ) -> dict[int, SectionHit]:
        """The best sections and those in `also`, best first. `allowed` has a flag for each passage."""
        mask = None if allowed is None else np.repeat(allowed[self._starts[:-1]], np.diff(self._rows))
        search = HybridSearch(self.index, query, mask)
        rows = [hit.row for hit in search.hits()]
        best = list(dict.fromkeys((np.searchsorted(self._rows, rows, "right") - 1).tolist()))[:count]
        own = {number: range(*self._rows[number : number + 2].tolist()) for number in (*best, *also)}
        hits = {hit.row: hit for hit in search.hits(row for each in own.values() for row in each)}
        found = {}
        for number, (heading, *pieces) in own.items():
            hit = max(map(hits.__getitem__, pieces), key=lambda hit: hit.score)
            found[number] = SectionHit(hit, hit.row - pieces[0], hits[heading])
        return dict(sorted(found.items(), key=lambda pair: -pair[1].score))
