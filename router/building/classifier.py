"""Trains the router's classifier, and distils the operator's soft rules into it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.linalg import LinearOperator
from scipy.special import softmax

from botmux.building.training.logit import fit_softmax
from botmux.language.folding import fold
from botmux.router.policy.rules import Rules
from botmux.runtime.release.files import Floats

Doubles = NDArray[np.float64]

_PENALTY = 2e-5
_ITERATIONS = 60
# The teacher's share in what the student learns, in each round. It grows as the student gets worth imitating.
_IMITATION = (0.6, 0.9)


@dataclass(frozen=True)
class SoftmaxRegression:
    by_gram: Floats
    # The first row is the bias.
    by_vector: Floats

    def probabilities(self, grams: Any, vectors: Floats) -> Doubles:
        found: Doubles = softmax(grams @ self.by_gram + vectors @ self.by_vector[1:] + self.by_vector[0], axis=1)
        return found


def _fit(grams: Any, vectors: Floats, targets: Doubles, counts: Doubles) -> SoftmaxRegression:
    """Softmax regression on soft targets."""
    classes, split = targets.shape[1], grams.shape[1]
    dense, transposed = np.insert(vectors, 0, 1, axis=1), grams.T.tocsr()
    shape = (targets.size, (split + dense.shape[1]) * classes)

    def unpack(flat: Doubles | Floats) -> SoftmaxRegression:
        return SoftmaxRegression(*np.split(flat.reshape(-1, classes).astype(np.float32), [split]))

    def logits(flat: Doubles) -> Any:
        model = unpack(flat)
        return (grams @ model.by_gram + dense @ model.by_vector).ravel().astype(float)

    def gradient(flat: Doubles) -> Any:
        errors = flat.reshape(-1, classes).astype(np.float32)
        return np.vstack([transposed @ errors, dense.T @ errors]).ravel()

    inputs, zero = LinearOperator(shape, logits, gradient, dtype=float), np.zeros(shape[1], np.float32)
    sizes, shares = [classes] * len(targets), counts / counts.sum()
    solver: dict[str, Any] = {"method": "L-BFGS-B", "options": {"maxiter": _ITERATIONS, "maxcor": 5}}
    return unpack(fit_softmax(inputs, sizes, targets.ravel(), shares, zero, _PENALTY, **solver))


def ruled_examples(
    folded: Sequence[str], known: Sequence[int], classes: Sequence[str], rules: Rules
) -> tuple[list[str], list[int], Doubles]:
    """The examples, their labels, and what the soft rules multiply each one's odds by.

    One that a rule matches stands again without the rule's words and with no label, so that the student learns what
    goes with them.
    """
    texts, labels, boosts = list(folded), list(known), [[1.0] * len(classes) for _ in folded]
    for condition in rules.conditions:
        rule = condition.rule
        for row, text in enumerate(folded if rule.prefer and not rule.metadata else ()):
            if span := condition.span(text):
                boosts[row][classes.index(rule.prefer)] *= rule.strength
                texts.append(fold(f"{text[: span[0]]} {text[span[1] :]}"))
                labels.append(-1)
                boosts.append(boosts[row])
    return texts, labels, np.array(boosts)


def train_classifier(
    grams: Any, vectors: Floats, labels: Sequence[int], classes: int, boosts: Doubles
) -> SoftmaxRegression:
    """Every class counts the same, whatever its size. `boosts` are what the rules multiply each example's odds by.

    This is posterior regularisation. The teacher is the student's own belief, bent by the rules, and the student learns
    from the teacher and the labels together. An example labelled -1 has only the teacher.
    """
    known = np.array(labels) >= 0
    truth = np.eye(classes)[labels] * known[:, None]
    counts = truth @ (1 / np.maximum(truth.sum(0), 1))
    model = _fit(grams, vectors, truth, counts)
    ruled = (boosts != 1).any(1)
    for share in _IMITATION if ruled.any() else ():
        # Smoothed, since the student is surer of its training examples than of any new message.
        teacher = (0.7 * model.probabilities(grams, vectors) + 0.3 / classes) * boosts
        teacher /= teacher.sum(1, keepdims=True)
        mixed = np.where(known[:, None], (1 - share) * truth + share * teacher, teacher)
        model = _fit(
            grams, vectors, np.where(ruled[:, None], mixed, truth), np.where(known, counts, counts[known].mean())
        )
    return model
