"""Fits the ranker's weights, so that the chance that it gives a reading is the chance that the reading is right."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from botmux.runtime.release.files import Floats
from botmux.services.kg.building.inference import Lesson
from botmux.services.kg.ranking.early_exit import EarlyStop
from botmux.services.kg.ranking.ranker import Ranker

# How often users ask for a fact that the graph lacks, against 1 for facts that it has.
_MISSING = 0.35


@dataclass(frozen=True, slots=True)
class Trial:
    """The readings of one message. If none is right, the message should be declined."""

    features: Floats
    doubts: Floats
    right: NDArray[np.bool_]
    weight: float


def trials(ranker: Ranker, lessons: Iterable[Lesson]) -> Iterator[Trial]:
    """Each answerable lesson is also tried as if the graph lacked its fact."""
    for lesson in lessons:
        readings = ranker.read(lesson.links, lesson.query)
        right = np.array([(item.node, item.route) in lesson.right for item in readings.items], np.bool_)
        if len(right):
            yield Trial(readings.features, readings.doubts, right, lesson.weight)
        if right.any() and not right.all():
            yield Trial(readings.features[~right], readings.doubts[~right], right[~right], _MISSING * lesson.weight)


def early_stops(ranker: Ranker, way: str, lessons: Iterable[Lesson]) -> Iterator[bool]:
    """For each lesson that this way would stop early on, whether that was right."""
    for lesson in lessons:
        if found := EarlyStop(ranker, {way: 1}).read(lesson.links, lesson.query):
            yield (found[0].node, found[0].route) in lesson.right


def fit_weights(tried: Sequence[Trial], prior: Floats, stiffness: float, keep_signs: bool = False) -> Floats:
    """Maximum likelihood, held near the prior weights. With `keep_signs`, each keeps at least half its prior."""
    features = np.concatenate([trial.features for trial in tried]).astype(np.float64)
    doubts, right = np.concatenate([t.doubts for t in tried]), np.concatenate([t.right for t in tried])
    owners = np.repeat(np.arange(len(tried)), [len(trial.right) for trial in tried])
    weights, declined = np.array([t.weight for t in tried]), np.array([not t.right.any() for t in tried])

    def loss(point: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        odds = np.exp(np.clip(features @ point - doubts, -60, 60))
        total, wanted = 1 + np.bincount(owners, odds), declined + np.bincount(owners, odds * right)
        slopes = weights[owners] * odds * (1 / total[owners] - right / wanted[owners])
        away = point - prior
        return weights @ np.log(total / wanted) + stiffness * away @ away / 2, slopes @ features + stiffness * away

    limits = [(w / 2, None) if w > 0 else (None, w / 2) for w in prior.tolist()] if keep_signs else None
    result = minimize(loss, prior, jac=True, method="L-BFGS-B", bounds=limits, options={"maxiter": 200})
    fitted: Floats = result.x.astype(np.float32)
    return fitted
