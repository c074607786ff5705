"""A bigram language model over units, from a bot's own content."""

from collections.abc import Sequence
from pathlib import Path
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from botmux.runtime.release.files import Ints, read_array
from botmux.search.retrieval.sorted_keys import rows_of

_SMOOTHING = 0.5


def unit_ids(units: Sequence[str]) -> NDArray[np.uint64]:
    """With a 1 at either end for the start and the end of the text."""
    return np.array([1, *map(crc32, map(str.encode, units)), 1], np.uint64)


def pair_ids(ids: NDArray[np.uint64]) -> NDArray[np.uint64]:
    return (ids[..., :-1] << np.uint64(32)) | ids[..., 1:]


class LanguageModel:
    """`keys` ascend from 0, and hold both single units and pairs."""

    def __init__(self, folder: Path) -> None:
        self._keys, self._counts = read_array(folder, "keys"), read_array(folder, "counts")
        self._total = int(self._counts[self._keys < 2**32].sum())

    def counts(self, keys: NDArray[np.uint64]) -> Ints:
        found: Ints = self._counts[rows_of(self._keys, keys)]
        return found

    def log_probabilities(self, texts: Sequence[Sequence[str]]) -> list[float]:
        """For texts of equal length. Bigram counts are smoothed toward the unigram distribution."""
        ids = np.array(list(map(unit_ids, texts)))
        singles, pairs = self.counts(ids), self.counts(pair_ids(ids))
        alone = (singles[:, 1:] + _SMOOTHING) / (self._total + 1000)
        backing = 1 + 0.3 * singles[:, :-1]
        found: list[float] = np.log((pairs + backing * alone) / (singles[:, :-1] + backing)).sum(1).tolist()
        return found
