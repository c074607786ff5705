"""Linear classifiers of a message's entry."""

import warnings
from pathlib import Path

import numpy as np
from scipy.sparse import csr_matrix, hstack
from sklearn.svm import LinearSVC

from botmux.building.training.questions import Examples, gram_matrix
from botmux.building.training.word_vectors import main_directions
from botmux.runtime.release.files import Floats, write_arrays
from botmux.search.matching.vocabulary import GramTable

# From an SVM's margins, -1 to 1, to the range of the networks' logits.
_TO_LOGITS = 5
_VECTOR_WEIGHT = 1.5


def write_linear(folder: Path, by_gram: Floats, by_vector: Floats, bias: Floats) -> None:
    """For botmux.search.matching.linear."""
    scales = np.maximum(np.abs(by_gram).max(1), 1e-9) / 127
    write_arrays(
        folder,
        by_gram=np.ascontiguousarray(np.rint(by_gram / scales[:, None]), np.int8),
        scales=scales.astype(np.float32),
        by_vector=by_vector.astype(np.float32),
        bias=bias.astype(np.float32),
    )


def train_linear(examples: Examples, classes: int, table: GramTable, folder: Path, seed: int, fused: bool) -> None:
    """One SVM for each class against the rest, on the n-grams and, if `fused`, the sentence vector.

    A class with no example scores as the rest do.
    """
    inputs, mean = gram_matrix(examples.texts, table), examples.vectors.mean(0)
    # The vector's main directions do as well as all of it, in half of the time.
    directions = _VECTOR_WEIGHT * main_directions(examples.vectors - mean)[:, : None if fused else 0]
    inputs = hstack([inputs, csr_matrix((examples.vectors - mean) @ directions)], format="csr")
    weights, bias = np.zeros((inputs.shape[1], classes), np.float32), np.full(classes, -1, np.float32)
    if len(present := np.unique(examples.entries)) > 1:
        with warnings.catch_warnings(action="ignore"):
            model = LinearSVC(C=0.5 if fused else 1, tol=0.1, dual=True, random_state=seed).fit(
                inputs, examples.entries
            )
        signs = np.array([-1, 1]) if len(present) == 2 else 1
        weights[:, present], bias[present] = model.coef_.T * signs, model.intercept_ * signs
    by_gram, by_direction = np.split(_TO_LOGITS * weights, [len(table.hashes)])
    by_vector = directions @ by_direction
    write_linear(folder, by_gram, by_vector[: None if fused else 0], _TO_LOGITS * (bias + 1) - mean @ by_vector)
