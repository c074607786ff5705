"""What a set of questions knows about words: their weights, their n-grams, and the graph's names."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from zlib import crc32

import numpy as np

from botmux.language.ngrams import hashed_ngrams
from botmux.language.phrases import PhraseFinder
from botmux.language.stemming import stem
from botmux.language.words import units
from botmux.runtime.release.files import Floats, Ints, read_array, read_json
from botmux.search.retrieval.sorted_keys import rows_of

SKETCH_SIZE = 512
_NOT_A_NOUN = re.compile(r".*(?:ly|ing|ed|ful|ous|ive|able|ize|ise)|\d.*")


@lru_cache(maxsize=16)
def _hashes_of(folded: str) -> tuple[Ints, Ints]:
    """Ascending, and the kind of each. The router and each bot that it asks need those of the same message."""
    hashes = np.fromiter(hashed_ngrams(units(folded)), np.uint32)
    hashes.sort()
    return hashes, (hashes & 1).astype(np.intp)


@dataclass(frozen=True, slots=True)
class Grams:
    """A text's n-grams, weighted by TF-IDF to unit length."""

    hashes: Ints
    weights: Floats
    # The row of each in the vocabulary, counted from 1, and 0 for one that it lacks.
    rows: Ints
    # As `weights`, with 0 for those that it lacks.
    known_weights: Floats

    def sketch(self) -> Floats:
        """A short dense vector whose dot products are close to the n-grams' own."""
        signed = np.where(self.hashes & 2, self.weights, -self.weights)
        return np.bincount((self.hashes >> 2) % SKETCH_SIZE, signed, SKETCH_SIZE).astype(np.float32)

    @property
    def known_share(self) -> float:
        return float(self.known_weights.dot(self.known_weights))


class GramTable:
    """`hashes` ascend, from a 0 that stands for every unknown n-gram."""

    def __init__(self, hashes: Ints, idf: Floats) -> None:
        self.hashes, self.idf = hashes, idf

    @classmethod
    def load(cls, folder: Path) -> "GramTable":
        return cls(read_array(folder, "gram_hashes"), read_array(folder, "gram_idf"))

    def of(self, folded: str) -> Grams:
        hashes, kinds = _hashes_of(folded)
        rows = rows_of(self.hashes, hashes)
        weights = self.idf.take(rows)
        # Pieces of words outnumber whole words many times, so each kind gets half of the length.
        lengths = np.sqrt(2 * np.bincount(kinds, weights * weights, 2)).astype(np.float32)
        weights /= lengths.take(kinds)
        return Grams(hashes, weights, rows, weights * (rows > 0))


class Vocabulary:
    def __init__(self, folder: Path) -> None:
        about = read_json(folder / "vocabulary.json")
        self._entries: int = about["entries"]
        self._entry_counts: dict[str, int] = about["entry_counts"]
        self._names: list[tuple[str, int]] = about["names"]
        self._name_finder = PhraseFinder([name for name, _ in self._names]) if self._names else None
        self._other_than_nouns = read_array(folder, "not_nouns")
        self.grams = GramTable.load(folder)
        self.is_noun = lru_cache(maxsize=2**14)(self._is_noun)

    def weight(self, stem: str) -> float:
        """From near 0 for a word of every entry to 1 for a word of none, whatever the number of entries."""
        return math.log((self._entries + 4) / (self._entry_counts.get(stem, 0) + 1)) / math.log(self._entries + 4)

    def knows(self, stem: str) -> bool:
        return stem in self._entry_counts

    def count_unknown(self, words: Sequence[str]) -> int:
        return len(words) - sum(map(self._entry_counts.__contains__, map(stem, words)))

    def _is_noun(self, word: str) -> bool:
        """By jieba's dictionary for Chinese and by ending for English. An unknown word is mostly a name."""
        if word.isascii():
            return not _NOT_A_NOUN.fullmatch(word)
        return not rows_of(self._other_than_nouns, np.uint32(crc32(word.encode())))

    def entities(self, folded: str) -> frozenset[int]:
        """The graph's entities that a text names, by any of their aliases."""
        hits = self._name_finder.longest(folded) if self._name_finder else ()
        return frozenset(self._names[index][1] for index, _, _ in hits)
