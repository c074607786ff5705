"""Fits the rules by which a step answers or declines without the steps after it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from botmux.matching.judge import Weights
from botmux.matching.quick import STEPS, Hunch, Stop
from botmux.release.files import Floats
from botmux.training.calibration import best_entry, confidences, traffic_counts
from botmux.training.logit import fit_choice, fit_probability
from botmux.training.validation import NO_ENTRY, Case

# The confidence from which a bot answers by default.
_ANSWERS = 0.35
# For each step, the most doubt that it may answer with, and decline with.
# A guess never declines: words that the student does not know are just what the encoder is for.
_MOST_DOUBT = {"guess": (0.07, 0), "votes": (0.07, 0.05)}
# With this many cases only half of that doubt is allowed, since the rule itself is in doubt.
_FEW_CASES = 250
_PULL = 0.03
_RIVALS = 8
_NEVER = 2.0

Doubles = NDArray[np.float64]


def _fit_choice(hunches: Sequence[Hunch], wanted: Sequence[int]) -> Floats:
    even = np.full(len(hunches[0].options), 8, np.float32)
    options, places = [], []
    for hunch, entry in zip(hunches, wanted, strict=True):
        rivals = (-even.dot(hunch.options)).argsort(kind="stable")[:_RIVALS].tolist()
        if entry in rivals:
            options.append(hunch.options[:, rivals].T)
            places.append(rivals.index(entry))
    return fit_choice(options, places, even, 0.1)


def _fit(hunches: Sequence[Hunch], wanted: list[int], answers: list[int], counts: list[float]) -> Stop:
    """It learns to foresee the `answers` of the trees, which say more about a case than whether it was right."""
    choice = _fit_choice(hunches, wanted)
    entries, _, inputs = zip(*(hunch.weigh(choice) for hunch in hunches), strict=True)
    rows, best = list(np.array(inputs, np.float32)), np.array([some[0] for some in entries])
    agreement, refusal, confidence = (
        fit_probability(rows, labels.tolist(), np.zeros_like(rows[0]), _PULL, counts).tolist()
        for labels in (best == answers, np.equal(answers, NO_ENTRY), best == wanted)
    )
    return Stop(choice, agreement, refusal, confidence, _NEVER, _NEVER)


def _start(chances: Doubles, losses: Doubles, least: float, allowed: float) -> float:
    """The lowest chance, from the `least` up, at which the cases that stop lose no more than is allowed."""
    order = np.argsort(-chances, kind="stable")
    fitting = np.flatnonzero((np.cumsum(losses[order]) <= allowed) & (chances[order] > least))
    if not len(fitting):
        return _NEVER
    # Halfway to the first case that does not stop, since nothing is known of what lies between.
    return max(least, float(np.append(chances[order], 0)[fitting[-1] : fitting[-1] + 2].mean()))


def choose_stops(cases: Sequence[Case], weights: Weights, allowed_loss: float) -> dict[str, tuple[Stop, float]]:
    """For each step that may stop, its rule and its share of messages. Together they lose no more than is allowed."""
    counts, wanted = np.array(traffic_counts(cases)), np.array([case.wanted for case in cases])
    firsts = np.array([best_entry(case, weights.choice) for case in cases])
    answers = np.where(confidences(cases, weights) >= _ANSWERS, firsts, NO_ENTRY)
    stops, going_on, left = {}, np.ones(len(cases), bool), allowed_loss * counts.sum()
    for step in STEPS:
        able = np.flatnonzero([step in case.hunches for case in cases])
        if not len(able):
            continue
        hunches = [cases[i].hunches[step] for i in able]
        stop = _fit(hunches, wanted[able].tolist(), answers[able].tolist(), counts[able].tolist())
        chances, own_firsts, own_answers = np.zeros((2, len(cases))), firsts.copy(), answers.copy()
        for i, hunch in zip(able, hunches, strict=True):
            (best, *_), chances[0, i], chances[1, i] = stop.judge(hunch)
            own_firsts[i], own_answers[i] = best.entry, best.entry if best.confidence >= _ANSWERS else NO_ENTRY
        # A case is lost if its outcome or its first candidate turns wrong. A gain counts half, as some are luck.
        was, now = np.array([firsts, answers]) == wanted, np.array([own_firsts, own_answers]) == wanted
        losses = counts * ((was & ~now).any(0) - 0.5 * (now & ~was).any(0))
        starts, before = [], counts[going_on].sum()
        for chance, doubt in zip(chances, _MOST_DOUBT[step], strict=True):
            least = 1 - doubt * len(able) / (len(able) + _FEW_CASES)
            starts.append(_start(chance * going_on, losses, least, left))
            stopped = going_on & (chance >= starts[-1])
            going_on, left = going_on & ~stopped, max(0, left - max(0, losses[stopped].sum()))
        if share := float((before - counts[going_on].sum()) / counts.sum()):
            stops[step] = replace(stop, answers_from=starts[0], declines_from=starts[1]), share
    return stops
