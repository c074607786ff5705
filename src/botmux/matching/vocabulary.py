"""What a set of questions knows about words: their weights, their n-grams, and the graph's names."""

import math
import re
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from zlib import crc32

import numpy as np
from Stemmer import Stemmer

from botmux.release.files import Floats, Ints, read_array, read_json
from botmux.retrieval.sorted_keys import rows_of
from botmux.text.ngrams import hashed_ngrams
from botmux.text.phrases import PhraseFinder
from botmux.text.words import units

SKETCH_SIZE = 512
_NOT_A_NOUN = re.compile(r".*(?:ly|ing|ed|ful|ous|ive|able|ize|ise)|\d.*")
_local = threading.local()


def stems(words: Sequence[str]) -> list[str]:
    if not hasattr(_local, "stemmer"):  # One may not be shared between threads.
        _local.stemmer = Stemmer("english")
    stemmed: list[str] = _local.stemmer.stemWords(words)
    return stemmed


@dataclass(frozen=True, slots=True)
class Grams:
    """A text's n-grams, weighted by TF-IDF to unit length."""

    hashes: Ints
    weights: Floats
    # The row of each in the vocabulary, counted from 1, and 0 for one that it lacks.
    rows: Ints

    def sketch(self) -> Floats:
        """A short dense vector whose dot products are close to the n-grams' own."""
        signed = np.where(self.hashes & 2, self.weights, -self.weights)
        return np.bincount((self.hashes >> 2) % SKETCH_SIZE, signed, SKETCH_SIZE).astype(np.float32)

    @property
    def known_share(self) -> float:
        return float(self.weights @ (self.weights * (self.rows > 0)))


class GramTable:
    """`hashes` ascend, from a 0 that stands for every unknown n-gram."""

    def __init__(self, hashes: Ints, idf: Floats) -> None:
        self.hashes, self.idf = hashes, idf

    @classmethod
    def load(cls, folder: Path) -> "GramTable":
        return cls(read_array(folder, "gram_hashes"), read_array(folder, "gram_idf"))

    def of(self, folded: str) -> Grams:
        hashes = np.array(sorted(hashed_ngrams(units(folded))), np.uint32)
        rows = rows_of(self.hashes, hashes)
        weights, kinds = self.idf[rows], hashes & 1
        # Pieces of words outnumber whole words many times, so each kind gets half of the length.
        lengths = np.sqrt(2 * np.bincount(kinds, weights * weights, 2)).astype(np.float32)
        return Grams(hashes, weights / lengths[kinds], rows)


class Vocabulary:
    def __init__(self, folder: Path) -> None:
        about = read_json(folder / "vocabulary.json")
        self._entries: int = about["entries"]
        self._entry_counts: dict[str, int] = about["entry_counts"]
        self._names: list[tuple[str, int]] = about["names"]
        self._name_finder = PhraseFinder([name for name, _ in self._names]) if self._names else None
        self._other_than_nouns = read_array(folder, "not_nouns")
        self.grams = GramTable.load(folder)

    def weight(self, stem: str) -> float:
        """From near 0 for a word of every entry to 1 for a word of none, whatever the number of entries."""
        return math.log((self._entries + 4) / (self._entry_counts.get(stem, 0) + 1)) / math.log(self._entries + 4)

    def knows(self, stem: str) -> bool:
        return stem in self._entry_counts

    def is_noun(self, word: str) -> bool:
        """By jieba's dictionary for Chinese and by ending for English. An unknown word is mostly a name."""
        if word.isascii():
            return not _NOT_A_NOUN.fullmatch(word)
        return not rows_of(self._other_than_nouns, np.uint32(crc32(word.encode())))

    def entities(self, folded: str) -> frozenset[int]:
        """The graph's entities that a text names, by any of their aliases."""
        hits = self._name_finder.longest(folded) if self._name_finder else ()
        return frozenset(self._names[index][1] for index, _, _ in hits)
