"""Latent semantic indexing."""

import numpy as np

from botmux.runtime.release.files import Floats

_POWER_STEPS = 3


def _unit(rows: Floats) -> Floats:
    unit: Floats = rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-4)
    return unit


def latent_vectors(matrix: Floats, rank: int) -> Floats:
    """The TF-IDF rows in the space of their first singular vectors, which a randomised range finder gives."""
    weighted = _unit(matrix * np.log1p(len(matrix) / matrix.sum(axis=0)))
    if min(matrix.shape) <= rank:
        return weighted
    basis = np.random.default_rng(0).standard_normal((matrix.shape[1], rank + 10), np.float32)
    for _ in range(_POWER_STEPS):
        basis = np.linalg.qr(weighted.T @ (weighted @ basis)).Q
    reduced = weighted @ basis
    return _unit(reduced @ np.linalg.eigh(reduced.T @ reduced).eigenvectors[:, -rank:])
