"""Fits the confidence to labelled cases by Platt scaling, and estimates what that would change."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from botmux.admin.evaluation.results import CaseResult
from botmux.content.settings.confidence import ConfidenceSettings, logit
from botmux.errors import BotmuxError
from botmux.messages import tr

_MIN_CASES, _MIN_OF_EACH = 50, 5
_FOLDS, _BINS, _STEPS = 5, 10, 500
# A Gaussian prior on (scale, shift), at no change, with standard deviations of 0.25 and 0.5.
_PRIOR_MEAN, _PRIOR_PRECISION = np.array([1.0, 0.0]), np.diag([16.0, 4.0])
_MIN_SCALE = 0.05


@dataclass(frozen=True)
class Calibration:
    # For bot.yaml. It includes the values that were in force.
    settings: ConfidenceSettings
    cases: int
    # Percentages by name, where every first candidate that reaches 1 - max_risk is given. `after` is cross-validated.
    before: dict[str, float]
    after: dict[str, float]


def _platt(results: Sequence[CaseResult]) -> ConfidenceSettings:
    """The MAP estimate. Newton's method with a bound on the Hessian, so that no step overshoots."""
    inputs = np.array([(logit(result.best.confidence), 1) for result in results])
    right = np.array([result.found for result in results], float)
    weights, step = _PRIOR_MEAN, np.linalg.inv(inputs.T @ inputs / 4 + _PRIOR_PRECISION)
    for _ in range(_STEPS):
        errors = (1 + np.tanh(inputs @ weights / 2)) / 2 - right
        weights = weights - step @ (inputs.T @ errors + _PRIOR_PRECISION @ (weights - _PRIOR_MEAN))
    return ConfidenceSettings(scale=max(weights[0], _MIN_SCALE), shift=weights[1])


def calibration_error(scored: Sequence[tuple[float, bool]]) -> float:
    """The mean gap between confidence and accuracy, over ten bins."""
    confidence, right = np.array(scored).T
    gaps = np.bincount(np.minimum(confidence * _BINS, _BINS - 1).astype(int), confidence - right)
    return float(np.abs(gaps).sum() / len(scored))


def _figures(scored: Sequence[tuple[float, bool]], answerable: int, max_risk: float) -> dict[str, float]:
    """Each pair is a first candidate's confidence, and whether it is right."""
    confidence, right = np.array(scored).T
    given = right[confidence >= 1 - max_risk]
    shares = {"solved": given.sum() / answerable} | ({"precision": given.mean()} if len(given) else {})
    shares["calibration error"] = calibration_error(scored)
    return {name: 100 * float(share) for name, share in shares.items()}


def fit_confidence(results: Sequence[CaseResult], in_force: ConfidenceSettings, max_risk: float) -> Calibration:
    # Sorted, so that every fold gets its share of wrong candidates, whatever the order of the file.
    usable = sorted((r for r in results if r.is_estimate), key=lambda result: (result.found, result.case.text))
    right = sum(result.found for result in usable)
    if len(usable) < _MIN_CASES or min(right, len(usable) - right) < _MIN_OF_EACH:
        raise BotmuxError(
            tr(
                "too few cases to fit the confidence. It takes {min_cases} that get a candidate and are not stored"
                " questions, with the first candidate right in at least {min_of_each} and wrong in {min_of_each}. Here"
                " it is right in {right} and wrong in {wrong}. Add real messages, including some that should get no"
                " answer.",
                min_cases=_MIN_CASES,
                min_of_each=_MIN_OF_EACH,
                right=right,
                wrong=len(usable) - right,
            )
        )
    stored = [(r.best.confidence, r.found) for r in results if r.reply.candidates and not r.is_estimate]
    before, after = [*stored, *((r.best.confidence, r.found) for r in usable)], list(stored)
    for fold in range(_FOLDS):
        fitted = _platt([result for number, result in enumerate(usable) if number % _FOLDS != fold])
        after += [(fitted.calibrated(result.best.confidence), result.found) for result in usable[fold::_FOLDS]]
    # The replies were already scaled by the values in force, and two Platt scalings make one.
    fitted, answerable = _platt(usable), sum(result.case.answerable for result in results)
    scale, shift = fitted.scale * in_force.scale, fitted.scale * in_force.shift + fitted.shift
    settings = ConfidenceSettings(scale=float(f"{scale:.3g}"), shift=round(shift, 2))
    return Calibration(settings, len(usable), *(_figures(scored, answerable, max_risk) for scored in (before, after)))
