"""Static embeddings: a table look-up, in microseconds, instead of a pass through a model."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from botmux.runtime.release.files import Floats


def unit_rows(vectors: Floats) -> Floats:
    """L2-normalised along the last axis. Zero vectors stay zero."""
    lengths = np.sqrt((vectors * vectors).sum(-1, keepdims=True))
    rows: Floats = (vectors / np.maximum(lengths, 1e-9)).astype(np.float32, copy=False)
    return rows


class EmbeddingTable(ABC):
    """A text's vector is the normalised sum of its rows. A subclass says which rows those are."""

    def __init__(self, table: NDArray[Any], cached: int = 2**14) -> None:
        self._table = table
        self.size: int = table.shape[1]
        self.vector = lru_cache(cached)(self._vector)

    @abstractmethod
    def _rows_of(self, text: str) -> list[int]: ...

    def _vector(self, text: str) -> Floats:
        return unit_rows(self._table.take(self._rows_of(text), 0).sum(0, np.float32))

    def of(self, words: Sequence[str]) -> Floats:
        """A unit row for each word, or zeros for an unknown one."""
        return np.array([self.vector(word) for word in words], np.float32).reshape(len(words), self.size)
