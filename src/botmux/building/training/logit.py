"""Fits linear models of choice, pulled toward weights that are known to work."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import log_softmax

from botmux.runtime.release.files import Floats


def fit_choice(
    options: Sequence[Floats], chosen: Sequence[int], prior: Floats, pull: float, counts: Sequence[float] | None = None
) -> Floats:
    """A conditional logit. A case has a row of inputs for each option, and counts once unless `counts` say."""
    if not options:
        return prior
    inputs = np.zeros((len(options), max(map(len, options)), len(prior)))
    absent = np.full(inputs.shape[:2], -1e9)
    for case, rows in enumerate(options):
        inputs[case, : len(rows)], absent[case, : len(rows)] = rows, 0
    cases = np.arange(len(options))
    weights = np.ones(len(options)) if counts is None else np.array(counts)

    def cost(model: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        logs = log_softmax(inputs @ model + absent, axis=1)
        expected = np.einsum("co,coi->ci", np.exp(logs), inputs)
        away = model - prior
        return (
            pull * (away @ away) / 2 - weights @ logs[cases, chosen],
            pull * away + weights @ (expected - inputs[cases, chosen]),
        )

    fitted: Floats = minimize(cost, prior.astype(float), jac=True, method="BFGS").x.astype(np.float32)
    return fitted


def fit_probability(
    inputs: Sequence[Floats], right: Sequence[bool], prior: Floats, pull: float, counts: Sequence[float] | None = None
) -> Floats:
    """Logistic regression: a choice between nothing and the row."""
    return fit_choice([np.array([0 * row, row]) for row in inputs], list(map(int, right)), prior, pull, counts)
