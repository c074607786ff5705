"""Finds sections by their meaning as well as their words, and says what the verifier is to read of each."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from botmux.runtime.release.files import read_array
from botmux.search.retrieval.hybrid import Hit, HybridIndex, HybridQuery
from botmux.services.reader.retrieval.passages import KeyedPassage, PassageFile
from botmux.services.reader.retrieval.search import Mask

# A section is one reply up to this size if it has a heading of its own, and up to the smaller one if it has none.
HEADED_BYTES, PLAIN_BYTES = 1200, 600


@dataclass(frozen=True, slots=True)
class Section:
    """The passages under one heading if they are short enough to be one reply, and else one passage."""

    number: int
    passages: Sequence[KeyedPassage]

    @property
    def title(self) -> str:
        first = self.passages[0].passage
        return " > ".join(dict.fromkeys((first.title, *first.headings)))

    @property
    def text(self) -> str:
        def joined(keyed: KeyedPassage) -> str:
            between = "\n" if keyed.passage.kind != "text" else " " * (keyed.language == "en")
            return between.join(keyed.passage.quotes)

        return "\n".join(map(joined, self.passages))

    @property
    def is_short(self) -> bool:
        return len(self.text.encode()) <= (HEADED_BYTES if self.passages[0].passage.section else PLAIN_BYTES)


class Sections:
    def __init__(self, folder: Path, passages: PassageFile) -> None:
        self._starts, self._passages = read_array(folder, "starts_of_sections"), passages
        self.index = HybridIndex.load(folder) if (folder / "dense.faiss").exists() else None

    def __getitem__(self, number: int) -> Section:
        return Section(number, [self._passages[at] for at in range(*self._starts[number : number + 2].tolist())])

    def __len__(self) -> int:
        return len(self._starts) - 1

    def number_of(self, passage: KeyedPassage) -> int:
        return int(np.searchsorted(self._starts, passage.number, "right")) - 1

    def search(self, query: HybridQuery, allowed: Mask | None, also: Sequence[int]) -> list[Hit]:
        """`allowed` has a flag for each passage."""
        return (
            self.index.search(query, None if allowed is None else allowed[self._starts[:-1]], also)
            if self.index
            else []
        )
