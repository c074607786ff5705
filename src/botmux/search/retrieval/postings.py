"""An inverted index whose weights were computed at build time: BM25's, or any other sum over terms."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from botmux.runtime.release.files import Floats, Ints, read_array, read_json


class Postings:
    """Written by botmux.building.training.postings."""

    def __init__(self, folder: Path) -> None:
        about = read_json(folder / "terms.json")
        self.size: int = about["documents"]
        self.terms: dict[str, int] = {term: index for index, term in enumerate(about["terms"])}
        self._starts = read_array(folder, "starts")
        self._documents = read_array(folder, "documents")
        self._weights = read_array(folder, "weights")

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
