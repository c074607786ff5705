"""Linear models over a text's n-grams and one dense vector. NumPy runs them in a third of ONNX Runtime's time."""

from pathlib import Path

import numpy as np

from botmux.runtime.release.files import Floats, read_array
from botmux.search.matching.vocabulary import Grams


class Linear:
    """Written by botmux.building.training.linear. N-grams share rows where the table is shorter than the vocabulary."""

    def __init__(self, folder: Path) -> None:
        self._by_gram, self._scales = read_array(folder, "by_gram"), read_array(folder, "scales")
        self._bias = read_array(folder, "bias")
        self.by_vector: Floats = read_array(folder, "by_vector")

    def __call__(self, grams: Grams, vector: Floats | None = None) -> Floats:
        weights = grams.known_weights * self._scales.take(grams.rows, mode="wrap")
        scores: Floats = weights.dot(self._by_gram.take(grams.rows, 0, mode="wrap").astype(np.float32))
        scores += self._bias
        if vector is not None and len(self.by_vector):
            scores += vector.dot(self.by_vector)
        return scores
