"""Fits a matcher's weights and its stopping point to held-out cases."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from botmux.matching.judge import Weights, confidence_inputs, softmax
from botmux.release.files import Floats
from botmux.training.logit import fit_choice, fit_probability
from botmux.training.validation import NO_ENTRY, Case

# The share of traffic that is taken to be about something else altogether.
_OFF_TOPIC = 0.1
# A bot's own paraphrases are more alike than its users' messages, so the shipped weights give way slowly.
_CHOICE_PULL = 2.0
_CONFIDENCE_PULL = 0.5
_LOWEST_STOP = 0.7
NEVER = 2.0


@dataclass(frozen=True)
class Stop:
    weights: Floats
    # The confidence from which the first step answers alone, and the share of messages that reach it.
    confidence: float
    share: float


def best_entry(case: Case, choice: Floats) -> int:
    return int(case.weighed.evidence.entries[(case.weighed.inputs @ choice).argmax()])


def accuracy(cases: Sequence[Case], choice: Floats) -> float:
    return float(np.mean([best_entry(case, choice) == case.wanted for case in cases if case.wanted != NO_ENTRY]))


def _confidence_rows(cases: Sequence[Case], choice: Floats) -> Floats:
    return np.array(
        [confidence_inputs(c.weighed.evidence, c.weighed.inputs, softmax(c.weighed.inputs @ choice)) for c in cases]
    )


def confidences(cases: Sequence[Case], weights: Weights) -> Floats:
    found: Floats = expit(_confidence_rows(cases, weights.choice) @ weights.confidence)
    return found


def traffic_counts(cases: Sequence[Case]) -> list[float]:
    """How much each case counts, so that together they look like real traffic."""
    # The fewer entries a bot has, the more of its subject it leaves out.
    near_misses = np.interp(len({case.wanted for case in cases}), (30, 60, 100), (0.3, 0.05, 0.03))
    kinds = [2 if case.off_topic else int(case.wanted == NO_ENTRY) for case in cases]
    sizes = np.maximum(np.bincount(kinds, minlength=3), 1)
    shares = np.array([1 - near_misses - _OFF_TOPIC, near_misses, _OFF_TOPIC])
    counts: list[float] = (shares / shares[0] * sizes[0] / sizes)[kinds].tolist()
    return counts


def fit_confidence(cases: Sequence[Case], start: Weights, counts: Sequence[float]) -> Weights:
    right = [best_entry(case, start.choice) == case.wanted for case in cases]
    rows = list(_confidence_rows(cases, start.choice))
    return Weights(start.choice, fit_probability(rows, right, start.confidence, _CONFIDENCE_PULL, counts))


def fit_weights(cases: Sequence[Case], prior: Weights) -> Weights:
    found = [
        (case, entries.index(case.wanted))
        for case in cases
        if case.wanted in (entries := case.weighed.evidence.entries.tolist())
    ]
    choice = fit_choice(
        [case.weighed.inputs for case, _ in found], [place for _, place in found], prior.choice, _CHOICE_PULL
    )
    return fit_confidence(cases, Weights(choice, prior.confidence), traffic_counts(cases))


def choose_stop(cases: Sequence[Case], weights: Weights, allowed_loss: float) -> Stop:
    """The lowest confidence from which stopping costs no more than the allowed share of messages."""
    counts = np.array(traffic_counts(cases))
    able = [index for index, case in enumerate(cases) if case.quick is not None]
    rows = [case.quick for case in cases if case.quick is not None]
    if not rows or not allowed_loss:
        return Stop(np.zeros(0, np.float32), NEVER, 0)
    quick_right = np.array([cases[i].quick_entry == cases[i].wanted for i in able])
    fitted = fit_probability(rows, quick_right.tolist(), np.zeros_like(rows[0]), 0.02, counts[able].tolist())
    sure = expit(np.array(rows) @ fitted)
    answered = confidences([cases[i] for i in able], weights) >= 0.5
    full_right = np.array([best_entry(cases[i], weights.choice) == cases[i].wanted for i in able])
    handled = np.where([cases[i].wanted == NO_ENTRY for i in able], ~answered, full_right)
    # A gain counts half: on so few cases some gains are luck.
    change = (handled & ~quick_right) - 0.5 * (quick_right & ~handled)
    order = np.argsort(-sure, kind="stable")
    lost = np.cumsum((change * counts[able])[order]) / counts.sum()
    allowed = np.flatnonzero((lost <= allowed_loss) & (sure[order] >= _LOWEST_STOP))
    if not len(allowed):
        return Stop(fitted, NEVER, 0)
    stopped = allowed[-1] + 1
    # Halfway to the first case that does not stop, since nothing is known of what lies between.
    between = np.append(sure[order], 0)[stopped - 1 : stopped + 1].mean()
    return Stop(fitted, max(float(between), _LOWEST_STOP), float(counts[able][order[:stopped]].sum() / counts.sum()))
