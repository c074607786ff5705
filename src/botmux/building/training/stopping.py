"""Fits the rules by which a step answers without the steps after it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from botmux.building.training.calibration import best_entry, confidences, traffic_counts
from botmux.building.training.logit import fit_choice, fit_probability
from botmux.building.training.validation import NO_ENTRY, HeldOutCase
from botmux.runtime.release.files import Floats
from botmux.search.matching.early_exit import STEPS, EarlyExit, FastScores
from botmux.search.matching.judge import Weights

# From this confidence, the trees count as having answered.
_ANSWERS = 0.35
# A step exits early only if the trees are less likely than this to disagree.
_MOST_DOUBT = 0.07
# By step, the quantile of vector length below which it never exits, since odd messages look confident there.
_TOO_SHORT = {"guess": 0.12, "votes": 0}
# With this many held-out cases only half of _MOST_DOUBT is allowed, since the fit is itself uncertain.
_FEW_CASES = 250
_PULL = 0.03
_RIVALS = 8


def _fit_choice(fast_scores: Sequence[FastScores], wanted: Sequence[int]) -> Floats:
    even = np.full(len(fast_scores[0].options), 8, np.float32)
    options, places = [], []
    for fast, entry in zip(fast_scores, wanted, strict=True):
        rivals = (-even.dot(fast.options)).argsort(kind="stable")[:_RIVALS].tolist()
        if entry in rivals:
            options.append(fast.options[:, rivals].T)
            places.append(rivals.index(entry))
    return fit_choice(options, places, even, 0.1)


def _fit(
    step: str, fast_scores: Sequence[FastScores], wanted: list[int], answers: list[int], counts: list[float]
) -> EarlyExit:
    """Fits one step's early exit to predict the trees' `answers`, a denser signal than whether a case was right."""
    choice = _fit_choice(fast_scores, wanted)
    entries, _, inputs = zip(*(fast.weigh(choice) for fast in fast_scores), strict=True)
    rows, best = list(np.array(inputs, np.float32)), np.array([some[0] for some in entries])
    agreement, confidence = (
        fit_probability(rows, labels.tolist(), np.zeros_like(rows[0]), _PULL, counts).tolist()
        for labels in (best == answers, best == wanted)
    )
    lengths = [fast.length for fast, entry in zip(fast_scores, wanted, strict=True) if entry != NO_ENTRY]
    start = 1 - _MOST_DOUBT * len(rows) / (len(rows) + _FEW_CASES)
    return EarlyExit(choice, agreement, confidence, float(np.quantile(lengths or [1], _TOO_SHORT[step])), start)


def choose_stops(
    cases: Sequence[HeldOutCase], weights: Weights, allowed_loss: float
) -> dict[str, tuple[EarlyExit, float]]:
    """For each step that may stop, its rule and its share of messages. Together they lose no more than is allowed."""
    counts, wanted = np.array(traffic_counts(cases)), np.array([case.wanted for case in cases])
    firsts = np.array([best_entry(case, weights.choice) for case in cases])
    answers = np.where(confidences(cases, weights) >= _ANSWERS, firsts, NO_ENTRY)
    stops, going_on, left = {}, np.ones(len(cases), bool), allowed_loss * counts.sum()
    for step in STEPS:
        able = np.flatnonzero([step in case.fast_scores for case in cases])
        if not len(able):
            continue
        fast_scores = [case.fast_scores[step] for case in cases if step in case.fast_scores]
        stop = _fit(step, fast_scores, wanted[able].tolist(), answers[able].tolist(), counts[able].tolist())
        sure, own = np.zeros(len(cases)), firsts.copy()
        for i in able[going_on[able]].tolist():
            matches, sure[i] = stop.judge(cases[i].fast_scores[step])
            own[i] = matches[0].entry
        # A case is lost if its outcome or its first candidate turns wrong. A gain counts half, as some are luck.
        was, now = np.array([firsts, answers]) == wanted, own == wanted
        order = np.argsort(-sure, kind="stable")
        lost = np.cumsum((counts * ((was & ~now).any(0) - 0.5 * (now & ~was).any(0)))[order])
        allowed = np.flatnonzero((lost <= left) & (sure[order] >= stop.start))
        if len(allowed):
            last = allowed[-1]
            # Halfway to the first case that does not stop, since nothing is known of what lies between.
            start = max(stop.start, float(np.append(sure[order], 0)[last : last + 2].mean()))
            going_on[order[: last + 1]], left = False, left - max(0, lost[last])
            stops[step] = replace(stop, start=start), float(counts[order[: last + 1]].sum() / counts.sum())
    return stops
