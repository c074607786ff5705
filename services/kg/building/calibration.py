"""Fits the ranker's weights, so that the chance that it gives a reading is the chance that the reading is right."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from botmux.building.training.logit import fit_softmax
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
    """The MAP weights. With `keep_signs`, each keeps its sign and at least half the size of its prior."""
    # "None of these" is the first option of each case, with no features.
    features = np.concatenate([np.pad(trial.features, ((1, 0), (0, 0))) for trial in tried], dtype=float)
    offsets = -np.concatenate([np.pad(trial.doubts, (1, 0)) for trial in tried])
    right = np.concatenate([np.append(not trial.right.any(), trial.right) for trial in tried])
    sizes, counts = [len(trial.right) + 1 for trial in tried], np.array([trial.weight for trial in tried])
    bounds = [(w / 2, None) if w > 0 else (None, w / 2) for w in prior.tolist()] if keep_signs else None
    solver = {"method": "L-BFGS-B", "bounds": bounds, "options": {"maxiter": 200}}
    return fit_softmax(features, sizes, right, counts, prior, stiffness, offsets, **solver)
