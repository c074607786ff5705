"""Nearest unit vectors, by FAISS."""

from pathlib import Path

import faiss
import numpy as np
from numpy.typing import NDArray

from botmux.runtime.release.files import Floats, Ints

# From here on a scan takes longer than the rest of the ranking.
APPROXIMATE_FROM = 4000


def dense_index(vectors: Floats) -> faiss.Index:
    """Exact while a scan is quick, and HNSW after that. There, half precision halves the memory."""
    approximate = len(vectors) >= APPROXIMATE_FROM
    index = faiss.index_factory(
        vectors.shape[1], "HNSW24,SQfp16" if approximate else "Flat", faiss.METRIC_INNER_PRODUCT
    )
    faiss.omp_set_num_threads(1)  # The graph would depend on the threads' timing.
    index.add(vectors)
    return index


class DenseIndex:
    def __init__(self, index: faiss.Index) -> None:
        self._index = index

    @classmethod
    def load(cls, path: Path) -> "DenseIndex":
        return cls(faiss.read_index(str(path)))

    def save(self, path: Path) -> None:
        faiss.write_index(self._index, str(path))

    def search(self, vector: Floats, count: int, visible: NDArray[np.bool_] | None = None) -> tuple[Ints, Floats]:
        """Indexes and cosines, best first, among the visible vectors."""
        options: faiss.SearchParameters | None = None
        if isinstance(self._index, faiss.IndexHNSW):
            options = faiss.SearchParametersHNSW()
            options.efSearch = max(64, 2 * count)
        if visible is not None:
            options = options or faiss.SearchParameters()
            # Both are named, because FAISS holds only pointers to them.
            bits = np.packbits(visible, bitorder="little")
            options.sel = _selector = faiss.IDSelectorBitmap(len(bits), faiss.swig_ptr(bits))
        scores, indexes = self._index.search(vector[None], count, params=options)
        found = indexes[0] >= 0
        return indexes[0][found], scores[0][found]

    def vectors(self, indexes: Ints) -> Floats:
        vectors: Floats = self._index.reconstruct_batch(indexes.astype(np.int64))
        return vectors
