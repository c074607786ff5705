"""A mixture of unigrams: each question draws all its words from the distribution of one topic."""

import numpy as np

from botmux.runtime.release.files import Floats, Ints

_MOST_TOPICS = 200
_ROUNDS = 30
_TOPIC_PRIOR = 0.1


def mixture_of_unigrams(matrix: Floats, smoothing: float) -> Ints:
    """A label for each row, by EM. A row with no term is a topic of its own.

    Likelihoods are leave-one-out, which empties useless topics, so their number need not be known.
    """
    topics = min(_MOST_TOPICS, len(matrix))
    labels, used = topics + np.arange(len(matrix)), matrix.any(axis=1)
    if not used.any():
        return labels
    matrix = matrix[used]
    rows, columns = np.nonzero(matrix)
    starts, lengths = np.searchsorted(rows, np.arange(len(matrix))), matrix.sum(axis=1, keepdims=True)
    shares = np.zeros((len(matrix), topics), np.float32)
    shares[np.arange(len(matrix)), np.random.default_rng(0).permutation(len(matrix)) % topics] = 1
    for _ in range(_ROUNDS):
        counts = matrix.T @ shares
        scores = np.add.reduceat(np.log(np.maximum(counts[columns] - shares[rows], 0) + smoothing), starts)
        scores -= lengths * np.log(np.maximum(counts.sum(axis=0) - lengths * shares, 0) + smoothing * len(counts))
        scores += np.log(np.maximum(shares.sum(axis=0) - shares, 0) + _TOPIC_PRIOR)
        likelihoods = np.exp(np.maximum(scores - scores.max(axis=1, keepdims=True), -30))
        # Damped, or two questions could swap topics for ever.
        shares = (shares + likelihoods / likelihoods.sum(axis=1, keepdims=True)) / 2
    labels[used] = shares.argmax(axis=1)
    return labels
