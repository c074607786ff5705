"""Indexes the questions that were added since the build, on the scales of the built index."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from botmux.language.keys import exact_key
from botmux.language.lexicon.stop_words import STOP_WORDS
from botmux.language.stemming import stems
from botmux.runtime.release.files import Floats, Ints
from botmux.search.matching.evidence import COLUMN, Evidence, gather
from botmux.search.matching.profile import Profile, profile_of
from botmux.search.matching.questions import SKETCH_SCALE, Mask, Query, Questions, search_terms
from botmux.search.matching.vocabulary import Vocabulary
from botmux.search.retrieval.dense import DenseIndex
from botmux.search.retrieval.postings import Postings
from botmux.search.retrieval.ranking import top
from botmux.search.retrieval.sorted_keys import rows_of

_DENSE_RECALL = 36
_LEXICAL_RECALL = 16
_LENGTH_SAMPLE = 200
_K1, _B = 1.2, 0.75


def telling_terms(words: list[str]) -> list[str]:
    """A message that has none of these is unlikely to mean the question."""
    return search_terms([word for word in words if word not in STOP_WORDS] or words)


@dataclass(frozen=True, slots=True)
class Prepared:
    """One question. It is the same whatever else is added, so an edit prepares only its own."""

    text: str
    is_title: bool
    key: str
    stems: list[str]
    terms: list[str]
    telling: list[str]
    hashes: Ints
    sketch: Floats
    vector: Floats

    @classmethod
    def of(cls, text: str, is_title: bool, words: list[str], vector: Floats, index: Questions) -> "Prepared":
        grams = index.vocabulary.grams.of(text)
        terms = stems(words), search_terms(words), telling_terms(words)
        return cls(text, is_title, exact_key(text), *terms, grams.hashes, SKETCH_SCALE * grams.sketch(), vector)


class _Wider(Vocabulary):
    def __init__(self, built: Vocabulary, entries: int, counts: Mapping[str, int]) -> None:
        vars(self).update(vars(built))
        self._entries += entries
        self._entry_counts = dict(Counter(self._entry_counts) + Counter(counts))


class _Rows(DenseIndex):
    def __init__(self, vectors: Floats) -> None:
        self._vectors = vectors

    def vectors(self, indexes: Ints) -> Floats:
        return self._vectors[indexes]


class _Recalled(Questions):
    """The few questions, built and added, that one message recalled."""

    def __init__(self, among: "AddedQuestions", rows: Ints, vectors: Floats, sketches: Floats) -> None:
        self.rows, self.entry_of, self.dense, self.sketches = rows, among.owners(rows), _Rows(vectors), sketches
        self.sizes, self.vocabulary = among.sizes, among.vocabulary
        self.crowding, self.word_vectors = among.built.crowding, among.built.word_vectors
        self.profile = lru_cache(0)(lambda row: among.profile(int(rows[row])))

    def recall(self, query: Query, vector: Floats, visible: Mask | None = None) -> Ints:
        return np.arange(len(self.rows))


class AddedQuestions(Questions):
    """Its rows follow those of the built index. An entry may have rows in both."""

    def __init__(
        self,
        built: Questions,
        entries: Mapping[int, Sequence[Prepared]],
        split: Callable[[str], list[str]],
    ) -> None:
        self._split = split
        self.built, self._entries, self.first = built, entries, len(built.entry_of)
        self._rows = rows = [question for questions in entries.values() for question in questions]
        self._owners = np.repeat(list(entries), [len(questions) for questions in entries.values()])
        self.sizes = np.bincount(self._owners, minlength=len(built.sizes))
        self.sizes[: len(built.sizes)] += built.sizes
        self._vectors = np.array([row.vector for row in rows])
        self._hashes = np.unique(np.concatenate([np.zeros(1, np.uint32), *(row.hashes for row in rows)]))
        self.telling = {term for row in rows for term in row.telling}
        new = [questions for entry, questions in entries.items() if entry >= len(built.sizes)]
        counts = Counter(stem for questions in entries.values() for stem in {s for q in questions for s in q.stems})
        self.vocabulary: Vocabulary = _Wider(built.vocabulary, len(new), counts)
        self.profile = lru_cache(maxsize=2048)(self._profile)
        self._bm25 = self._weights(built.postings)

    def _weights(self, postings: Postings) -> dict[str, tuple[Ints, NDArray[Any]]]:
        """BM25 as in botmux.building.training.postings, with the built questions counted in."""
        holding: dict[str, list[int]] = {}
        for number, row in enumerate(self._rows):
            for term in row.terms:
                holding.setdefault(term, []).append(number)
        lengths = np.array([len(row.terms) for row in self._rows], np.float32)
        sample = self.built.texts[:: 1 + self.first // _LENGTH_SAMPLE]
        usual = max(1, sum(len(search_terms(self._split(text))) for text in sample) / len(sample))
        damped = (_K1 + 1) / (1 + _K1 * (1 - _B + _B * lengths / usual))
        count = postings.size + len(self._rows) + 1
        return {
            term: (np.array(rows), damped[rows] * math.log(count / (len(rows) + len(postings.of(term)[0]))))
            for term, rows in holding.items()
        }

    def _profile(self, question: int) -> Profile:
        text = self.built.texts[question] if question < self.first else self._rows[question - self.first].text
        return profile_of(text, self._split(text), self.vocabulary, self.built.word_vectors)

    def written(self, entry: int) -> list[str]:
        built = self.built.written(entry) if entry < len(self.built.sizes) else []
        return [*built, *(question.text for question in self._entries.get(entry, ()) if not question.is_title)]

    def owners(self, rows: Ints) -> Ints:
        old, new = self.built.entry_of.take(rows, mode="clip"), self._owners.take(rows - self.first, mode="clip")
        return np.where(rows < self.first, old, new)

    def evidence(self, text: str, words: list[str], vector: Floats, visible: Mask | None) -> Evidence | None:
        """Among the built and the added questions together. None if the message recalls no added one."""
        built, seen = self.built, None if visible is None else visible[: len(self.built.sizes)]
        query, lexical, cosines = (
            built.query(text, words, seen),
            np.zeros(len(self._rows), np.float32),
            self._vectors @ vector,
        )
        for term in search_terms(words):
            if term in self._bm25:
                lexical[self._bm25[term][0]] += self._bm25[term][1]
        if visible is not None:
            lexical, cosines = lexical * visible[self._owners], np.where(visible[self._owners], cosines, -9)
        near, nearness = built.dense.search(vector, _DENSE_RECALL, None if seen is None else seen[built.entry_of])
        near = np.concatenate([near, self.first + np.arange(len(cosines))])
        lexical = np.concatenate([query.lexical, lexical])
        by_meaning = near[top(np.concatenate([nearness, cosines]), _DENSE_RECALL, above=-2)]
        rows = np.union1d(by_meaning, top(lexical, _LEXICAL_RECALL, above=0))
        old, new = rows[rows < self.first], rows[rows >= self.first] - self.first
        if not len(new):
            return None
        vectors = np.vstack([*([built.dense.vectors(old)] if len(old) else []), self._vectors[new]])
        sketches = np.vstack([built.sketches[old], *(self._rows[row].sketch for row in new.tolist())], dtype=np.float32)
        order = np.argsort(self.owners(rows), kind="stable")
        rows, grams = rows[order], query.grams
        found = gather(
            _Recalled(self, rows, vectors[order], sketches[order]), replace(query, lexical=lexical[rows]), vector
        )
        if found is None:
            return None
        known = grams.weights[(grams.rows > 0) | (rows_of(self._hashes, grams.hashes) > 0)]
        found.features[:, COLUMN["known_grams"]] = known @ known
        return replace(found, questions=rows[found.questions])
