"""Fits a matcher's weights to held-out cases."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from botmux.building.training.logit import fit_choice, fit_probability
from botmux.building.training.validation import NO_ENTRY, HeldOutCase
from botmux.runtime.release.files import Floats
from botmux.search.matching.evidence import COLUMN
from botmux.search.matching.judge import Weights, confidence_inputs, softmax

# The share of traffic that is taken to be about something else altogether.
_OFF_TOPIC = 0.1
# L2 penalties toward the shipped weights. They are strong, since a bot's own paraphrases are more alike than its users'
# messages.
_CHOICE_PULL = 2.0
_CONFIDENCE_PULL = 0.5


def best_entry(case: HeldOutCase, choice: Floats) -> int:
    return int(case.weighed.evidence.entries[(case.weighed.inputs @ choice).argmax()])


def accuracy(cases: Sequence[HeldOutCase], choice: Floats) -> float:
    return float(np.mean([best_entry(case, choice) == case.wanted for case in cases if case.wanted != NO_ENTRY]))


def _confidence_rows(cases: Sequence[HeldOutCase], choice: Floats) -> Floats:
    return np.array(
        [confidence_inputs(c.weighed.evidence, c.weighed.inputs, softmax(c.weighed.inputs @ choice)) for c in cases]
    )


def confidences(cases: Sequence[HeldOutCase], weights: Weights) -> Floats:
    found: Floats = expit(_confidence_rows(cases, weights.choice) @ weights.confidence)
    return found


def traffic_counts(cases: Sequence[HeldOutCase]) -> list[float]:
    """How much each case counts, so that together they look like real traffic."""
    # The fewer entries a bot has, the more of its subject it leaves out.
    near_misses = np.interp(len({case.wanted for case in cases}), (30, 60, 100), (0.3, 0.05, 0.03))
    # With few questions an entry, users' messages are further from them than they are from each other.
    size = np.exp(np.mean([case.weighed.evidence.features[:, COLUMN["entry_size"]].mean() for case in cases]))
    near_misses = max(near_misses, np.interp(size, (5, 8), (0.25, 0)))
    kinds = [2 if case.off_topic else int(case.wanted == NO_ENTRY) for case in cases]
    sizes = np.maximum(np.bincount(kinds, minlength=3), 1)
    shares = np.array([1 - near_misses - _OFF_TOPIC, near_misses, _OFF_TOPIC])
    counts: list[float] = (shares / shares[0] * sizes[0] / sizes)[kinds].tolist()
    return counts


def fit_confidence(cases: Sequence[HeldOutCase], start: Weights, counts: Sequence[float]) -> Weights:
    right = [best_entry(case, start.choice) == case.wanted for case in cases]
    rows = list(_confidence_rows(cases, start.choice))
    return Weights(start.choice, fit_probability(rows, right, start.confidence, _CONFIDENCE_PULL, counts))


def fit_weights(cases: Sequence[HeldOutCase], prior: Weights) -> Weights:
    found = [
        (case, entries.index(case.wanted))
        for case in cases
        if case.wanted in (entries := case.weighed.evidence.entries.tolist())
    ]
    choice = fit_choice(
        [case.weighed.inputs for case, _ in found], [place for _, place in found], prior.choice, _CHOICE_PULL
    )
    return fit_confidence(cases, Weights(choice, prior.confidence), traffic_counts(cases))
