"""Recalls texts by meaning and by words together, and measures how well each fits a message."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from botmux.language.detection import Language, detect_language
from botmux.language.terms import content_terms
from botmux.runtime.release.files import Floats
from botmux.search.retrieval.dense import DenseIndex, dense_index
from botmux.search.retrieval.postings import Postings
from botmux.search.retrieval.ranking import top

_DEPTH = 16
# What having all of a message's terms is worth, beside a cosine of one.
_COVERAGE_WEIGHT = 0.45
# Counted in when a term's rarity is judged, since in a handful of texts every term is common.
_UNSEEN_TEXTS = 10


@dataclass(frozen=True, slots=True)
class Hit:
    row: int
    cosine: float
    # The share of the message's terms, by rarity, that the text has.
    coverage: float

    @property
    def score(self) -> float:
        return self.cosine + _COVERAGE_WEIGHT * self.coverage


@dataclass(frozen=True, slots=True)
class HybridQuery:
    text: str
    vector: Floats
    # The content terms, each with its share of their inverse document frequency.
    terms: dict[str, float]
    language: Language | None

    @classmethod
    def of(cls, text: str, words: Sequence[str], vector: Floats, indexes: Sequence["HybridIndex"]) -> "HybridQuery":
        """Terms are weighted over all the indexes, so that their scores can be compared."""
        size = sum(index.postings.size for index in indexes) + _UNSEEN_TEXTS
        rarities = {
            term: math.log(size / (sum(len(index.postings.of(term)[0]) for index in indexes) + 0.5))
            for term in content_terms(words)
        }
        total = sum(rarities.values())
        return cls(text, vector, {term: rarity / total for term, rarity in rarities.items()}, detect_language(text))

    def features(self, hit: Hit, rivals: Iterable[Hit], title: str, title_terms: Sequence[str]) -> dict[str, float]:
        """The evidence that every bot with texts gives the verifier. `rivals` are the other candidates' hits."""
        brevity, found = 1 / max(len(self.terms), 1), [self.terms[term] for term in title_terms if term in self.terms]
        return {
            "cosine": hit.cosine,
            "coverage": hit.coverage,
            "lead": hit.score - max((0.3, *(rival.score for rival in rivals))),
            "brevity": brevity,
            "keyword_coverage": brevity * hit.coverage,
            "title_coverage": sum(found),
            "title_found": len(found) / max(len(title_terms), 1),
            "other_language": {self.language, detect_language(title)} == {"zh", "en"},
        }


class HybridIndex:
    def __init__(self, dense: DenseIndex, postings: Postings) -> None:
        self.dense, self.postings = dense, postings

    @classmethod
    def of(cls, texts: Sequence[str], vectors: Floats, split: Callable[[str], list[str]]) -> "HybridIndex":
        return cls(DenseIndex(dense_index(vectors)), Postings.of_terms(content_terms(split(text)) for text in texts))

    @classmethod
    def load(cls, folder: Path) -> "HybridIndex":
        return cls(DenseIndex.load(folder / "dense.faiss"), Postings.load(folder))

    def save(self, folder: Path) -> None:
        self.postings.save(folder)
        self.dense.save(folder / "dense.faiss")


class HybridSearch:
    """The rows of an index that are nearest to a query, by either measure."""

    def __init__(self, index: HybridIndex, query: HybridQuery, allowed: NDArray[np.bool_] | None) -> None:
        self._dense, self._vector = index.dense, query.vector
        self._coverage = coverage = index.postings.scores(query.terms, query.terms.values())
        self._nearest = set(top(coverage if allowed is None else coverage * allowed, _DEPTH, above=0).tolist())
        if index.postings.size:
            self._nearest.update(index.dense.search(query.vector, _DEPTH, allowed)[0].tolist())

    def hits(self, also: Iterable[int] = ()) -> list[Hit]:
        """Best first: the nearest rows, and those in `also`."""
        if not (rows := sorted(self._nearest.union(also))):
            return []
        cosines = self._dense.vectors(np.array(rows)).dot(self._vector)
        hits = map(Hit, rows, cosines.tolist(), self._coverage[rows].tolist())
        return sorted(hits, key=lambda hit: -hit.score)
