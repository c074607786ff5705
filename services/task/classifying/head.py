"""A linear model over the tasks, with the probability that any of them is meant."""

import math
from dataclasses import dataclass, fields
from pathlib import Path

from botmux.runtime.release.files import Floats, Ints, read_array
from botmux.search.matching.judge import sigmoid

EVIDENCE_SIZE = 8
MARGIN_TO_LOGIT = 6
_LIKELY = 0.6


@dataclass(frozen=True, slots=True)
class Inputs:
    # The rows of the message's features, and their weights.
    rows: Ints
    weights: Floats
    vector: Floats
    # How much of the message the examples have shown. See botmux.services.task.classifying.features.
    familiarity: tuple[float, ...]


@dataclass(frozen=True, slots=True)
class Prediction:
    # One-vs-rest SVM margins, by task.
    margins: list[float]
    # The probability that the message asks for any of the tasks.
    any_task: float

    @property
    def task(self) -> int:
        return self.margins.index(max(self.margins))

    @property
    def share(self) -> float:
        """The probability that `task` is meant, if any is."""
        best = max(self.margins)
        return 1 / sum(math.exp(MARGIN_TO_LOGIT * (margin - best)) for margin in self.margins)

    def settles(self, least_share: float) -> bool:
        return self.any_task >= _LIKELY and self.share >= least_share


def evidence(margins: list[float], likeness: float, familiarity: tuple[float, ...]) -> list[float]:
    """The features of the in-scope probability. `likeness` is the similarity to the best task's centroid."""
    second, best = sorted(margins)[-2:]
    return [1, best, best - second, likeness, *familiarity]


@dataclass(frozen=True)
class Head:
    # In int8, to be multiplied by `scale`.
    by_row: Ints
    scale: Floats
    by_vector: Floats
    bias: Floats
    centres: Floats
    calibration: Floats

    @classmethod
    def load(cls, folder: Path) -> "Head":
        return cls(*(read_array(folder, field.name) for field in fields(cls)))

    def predict(self, inputs: Inputs) -> Prediction:
        margins = inputs.weights.dot(self.by_row.take(inputs.rows, 0)) * self.scale
        margins += inputs.vector.dot(self.by_vector) + self.bias
        listed, likeness = margins.tolist(), float(inputs.vector.dot(self.centres[margins.argmax()]))
        return Prediction(listed, sigmoid(float(self.calibration.dot(evidence(listed, likeness, inputs.familiarity)))))
