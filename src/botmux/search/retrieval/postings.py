"""An inverted index whose weights were computed at build time: BM25's, or any other sum over terms."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import numpy as np

from botmux.runtime.release.files import Floats, Ints, read_array, read_json, write_arrays, write_json


class Postings:
    def __init__(self, size: int, terms: Iterable[str], starts: Ints, documents: Ints, weights: Floats) -> None:
        """A compressed sparse column matrix: `starts` divide `documents` and `weights` among the terms."""
        self.size, self.terms = size, {term: index for index, term in enumerate(terms)}
        self._starts, self._documents, self._weights = starts, documents, weights

    @classmethod
    def of_terms(cls, documents: Iterable[Iterable[str]]) -> "Postings":
        """Each term of a document has the weight 1."""
        holding: dict[str, list[int]] = {}
        size = 0
        for size, terms in enumerate(documents, 1):
            for term in terms:
                holding.setdefault(term, []).append(size - 1)
        flat = np.fromiter(chain.from_iterable(holding.values()), np.int32)
        return cls(size, holding, np.cumsum([0, *map(len, holding.values())]), flat, np.ones(len(flat), np.float32))

    @classmethod
    def load(cls, folder: Path) -> "Postings":
        about, arrays = read_json(folder / "terms.json"), ("starts", "documents", "weights")
        return cls(about["documents"], about["terms"], *(read_array(folder, name) for name in arrays))

    def save(self, folder: Path) -> None:
        write_arrays(folder, starts=self._starts, documents=self._documents, weights=self._weights)
        write_json(folder / "terms.json", {"documents": self.size, "terms": list(self.terms)})

    def of(self, term: str) -> tuple[Ints, Floats]:
        """The documents that hold a term, ascending, and its weight in each."""
        index = self.terms.get(term)
        span = slice(0, 0) if index is None else slice(self._starts.item(index), self._starts.item(index + 1))
        return self._documents[span], self._weights[span]

    def scores(self, terms: Iterable[str], boosts: Iterable[float] | None = None) -> Floats:
        """For each document, the sum of the terms' weights, each times its boost."""
        lists = [self.of(term) for term in terms]
        if not lists:
            return np.zeros(self.size, np.float32)
        documents, weights = zip(*lists, strict=True)
        if boosts is not None:
            weights = tuple(weight * boost for weight, boost in zip(weights, boosts, strict=True))
        return np.bincount(np.concatenate(documents), np.concatenate(weights), self.size).astype(np.float32)
