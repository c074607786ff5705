"""Picks and fuses rankings. Ties go to the lower index, so that a result never depends on the sort."""

from collections.abc import Iterable

import numpy as np

from botmux.runtime.release.files import Floats, Ints

_FUSION_CONSTANT = 60
_SORTED_OUTRIGHT = 128


def top(scores: Floats, count: int, above: float = -np.inf) -> Ints:
    """The indexes of the highest scores, best first."""
    indexes = (scores > above).nonzero()[0]
    kept = scores[indexes]
    if len(indexes) > max(_SORTED_OUTRIGHT, 4 * count):
        indexes = indexes[kept >= np.partition(kept, -count)[-count]]
        kept = scores[indexes]
    return indexes[(-kept).argsort(kind="stable")[:count]]


def fuse(*rankings: Iterable[int]) -> list[int]:
    """Reciprocal rank fusion, which needs no common scale."""
    scores: dict[int, float] = {}
    for ranking in rankings:
        for rank, item in enumerate(ranking):
            scores[item] = scores.get(item, 0.0) + 1 / (_FUSION_CONSTANT + rank)
    return sorted(scores, key=lambda item: (-scores[item], item))
