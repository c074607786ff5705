"""A bot's questions, indexed by their words and by their meaning."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import compress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from botmux.language.terms import search_terms
from botmux.runtime.release.files import Floats, Ints, read_array, read_json
from botmux.search.matching.profile import Profile, profile_of
from botmux.search.matching.vocabulary import Grams, Vocabulary
from botmux.search.matching.word_vectors import WordVectors
from botmux.search.retrieval.dense import DenseIndex
from botmux.search.retrieval.postings import Postings
from botmux.search.retrieval.ranking import top

Mask = NDArray[np.bool_]

SKETCH_SCALE = 160
_DENSE_RECALL = 36
_LEXICAL_RECALL = 16
_WARMED = 1000


@dataclass(frozen=True, slots=True)
class IndexedText:
    """A message, with its n-grams as one index weighs them."""

    text: str
    words: list[str]
    grams: Grams


@dataclass(frozen=True, slots=True)
class Query(IndexedText):
    # BM25, for each question.
    lexical: Floats


class Questions:
    """Written by botmux.building.training.questions. Questions are in the order of their entries."""

    def __init__(self, folder: Path, word_vectors: WordVectors) -> None:
        stored = read_json(folder / "questions.json")
        self.texts: list[str] = stored["texts"]
        self._words: list[str] = stored["words"]
        # How alike the words of different entries are. In a crowded FAQ, a small difference means another question.
        self.crowding: float = stored["crowding"]
        self.entry_of: Ints = read_array(folder, "entries")
        self.sizes: Ints = np.bincount(self.entry_of, minlength=stored["entries"])
        self.starts: Ints = np.concatenate([[0], np.cumsum(self.sizes)])
        self.is_title: Mask = read_array(folder, "titles")
        self.sketches = read_array(folder, "sketches")
        self.vocabulary = Vocabulary(folder)
        self.word_vectors = word_vectors
        self.dense = DenseIndex.load(folder / "dense.faiss")
        self.postings = Postings.load(folder / "bm25")
        self.profile = lru_cache(maxsize=2048)(self._profile)

    def warm_up(self) -> None:
        """Fills the caches for some tenths of a second, so that the first messages cost what later ones do."""
        step = -(-len(self.texts) // _WARMED)
        for question in range(0, len(self.texts), step):
            self.profile(question)
            self.word_vectors.of(self._words[question].split())
            self.vocabulary.grams.of(self.texts[question])

    def _profile(self, question: int) -> Profile:
        return profile_of(self.texts[question], self._words[question].split(), self.vocabulary, self.word_vectors)

    def of_entry(self, entry: int) -> slice:
        return slice(*self.starts[entry : entry + 2].tolist())

    def written(self, entry: int) -> list[str]:
        """An entry's questions, without those that the build made."""
        span = self.of_entry(entry)
        return list(compress(self.texts[span], ~self.is_title[span]))

    def questions_of(self, entry: int) -> tuple[list[str], Floats]:
        span = self.of_entry(entry)
        return self.texts[span], self.dense.vectors(np.arange(span.start, span.stop))

    def nearest(self, entry: int, vector: Floats) -> tuple[float, str] | None:
        """The cosine and the text of the entry's nearest written question, if it has any."""
        if entry >= len(self.sizes) or not self.sizes[entry]:
            return None
        texts, vectors = self.questions_of(entry)
        cosines = vectors.dot(vector)
        return float(cosines.max()), texts[int((cosines - 9 * self.is_title[self.of_entry(entry)]).argmax())]

    def message(self, text: str, words: list[str]) -> IndexedText:
        return IndexedText(text, words, self.vocabulary.grams.of(text))

    def query(self, text: str, words: list[str], visible: Mask | None = None, grams: Grams | None = None) -> Query:
        """`visible` has a flag for each entry. `grams` are the text's, where they are already at hand."""
        lexical = self.postings.scores(search_terms(words))
        if visible is not None:
            lexical *= visible[self.entry_of]
        return Query(text, words, grams or self.vocabulary.grams.of(text), lexical)

    def recall(self, query: Query, vector: Floats, visible: Mask | None = None) -> Ints:
        """The questions that FAISS or BM25 finds, in their own order."""
        near, _ = self.dense.search(vector, _DENSE_RECALL, None if visible is None else visible[self.entry_of])
        return np.array(sorted({*near.tolist(), *top(query.lexical, _LEXICAL_RECALL, above=0).tolist()}), np.int64)
