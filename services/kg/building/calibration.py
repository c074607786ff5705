"""Fits the path ranker's weights by maximum likelihood, so that its probabilities are calibrated."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from botmux.building.training.logit import fit_softmax
from botmux.runtime.release.files import Floats
from botmux.services.kg.building.weak_supervision import TrainingExample
from botmux.services.kg.ranking.early_exit import PathEarlyExit
from botmux.services.kg.ranking.ranker import PathRanker

# The prior odds that a user asks for a fact that the graph lacks.
_MISSING = 0.35


@dataclass(frozen=True, slots=True)
class RankingCase:
    """The interpretations of one message. If none is right, the message should be declined."""

    features: Floats
    penalties: Floats
    right: NDArray[np.bool_]
    weight: float


def ranking_cases(
    ranker: PathRanker, examples: Iterable[TrainingExample], missing: float = _MISSING
) -> Iterator[RankingCase]:
    """Each answerable example also yields a negative case, with its right interpretations removed."""
    for example in examples:
        interpretations = ranker.read(example.links, example.query)
        right = np.array([(item.node, item.path) in example.right for item in interpretations.items], np.bool_)
        if len(right):
            yield RankingCase(interpretations.features, interpretations.penalties, right, example.weight)
        if right.any() and not right.all():
            yield RankingCase(
                interpretations.features[~right],
                interpretations.penalties[~right],
                right[~right],
                missing * example.weight,
            )


def early_exit_outcomes(ranker: PathRanker, method: str, examples: Iterable[TrainingExample]) -> Iterator[bool]:
    """Whether each early exit that this method takes on the examples is right."""
    for example in examples:
        if found := PathEarlyExit(ranker, {method: 1}).read(example.links, example.query):
            yield (found[0].node, found[0].path) in example.right


def fit_weights(cases: Sequence[RankingCase], prior: Floats, l2: float, floor: float | None = None) -> Floats:
    """The MAP weights. With a `floor`, each keeps the sign of its prior and at least that share of its size."""
    # "None of these" is the first option of each case, with no features.
    features = np.concatenate([np.pad(case.features, ((1, 0), (0, 0))) for case in cases], dtype=float)
    offsets = -np.concatenate([np.pad(case.penalties, (1, 0)) for case in cases])
    right = np.concatenate([np.append(not case.right.any(), case.right) for case in cases])
    sizes, counts = [len(case.right) + 1 for case in cases], np.array([case.weight for case in cases])
    bounds = None if floor is None else [(w * floor, None) if w > 0 else (None, w * floor) for w in prior.tolist()]
    solver = {"method": "L-BFGS-B", "bounds": bounds, "options": {"maxiter": 200}}
    return fit_softmax(features, sizes, right, counts, prior, l2, offsets, **solver)
