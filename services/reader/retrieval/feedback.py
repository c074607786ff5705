"""Pseudo-relevance feedback: models of what a query is about, from the passages that it finds first.

Each takes the counts [passages, terms], each passage's score, and each term's probability in the whole
collection. Each returns a distribution over the terms.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from botmux.content.settings.reader import Feedback

Reals = NDArray[np.float64]
_ROUNDS = 12
_BACKGROUND_SHARE = 0.7
# A prior on a passage's significant, specific and background shares. With none, the first would grow to explain all.
_USUAL_SHARES = (0.25, 0.15, 0.6)


def _normal(values: Reals, axis: int = -1) -> Reals:
    normal: Reals = values / np.maximum(values.sum(axis, keepdims=True), 1e-300)
    return normal


def relevance_model(counts: Reals, scores: Reals, background: Reals) -> Reals:
    """The passages' own models, each weighted by how likely it makes the query."""
    return _normal(np.exp(scores - scores.max())) @ _normal(counts)


def mixture_model(counts: Reals, scores: Reals, background: Reals) -> Reals:
    """The topic that, mixed with a fixed share of background words, best explains the passages. Fitted by EM."""
    total = counts.sum(0)
    topic = _normal(total)
    for _ in range(_ROUNDS):
        own = (1 - _BACKGROUND_SHARE) * topic
        topic = _normal(total * own / (own + _BACKGROUND_SHARE * background))
    return topic


def significant_words_model(counts: Reals, scores: Reals, background: Reals) -> Reals:
    """The words that are neither common everywhere nor specific to one of the passages.

    Each passage is a mixture of background, specific and significant words. EM fits its shares and the last model.
    """
    own = _normal(counts)
    # A word is specific as far as its use falls in one passage and not in the others.
    specific = _normal(own.sum(0) * (_normal(own, 0) ** 2).sum(0) ** 2)
    significant = _normal(own.sum(0))
    shares = usual = np.array(_USUAL_SHARES)[:, None, None]
    for _ in range(_ROUNDS):
        expected = counts * _normal(shares * np.stack([significant, specific, background])[:, None], 0)
        significant = _normal(expected[0].sum(0))
        shares = _normal(expected.sum(2, keepdims=True) + usual * counts.sum(1, keepdims=True), 0)
    return significant


MODELS: dict[Feedback, Callable[[Reals, Reals, Reals], Reals]] = {
    "relevance": relevance_model,
    "mixture": mixture_model,
    "significant": significant_words_model,
}
