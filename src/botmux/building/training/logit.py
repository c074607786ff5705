"""Softmax regression over each case's own options (a conditional logit), with a Gaussian prior on the weights."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from botmux.runtime.release.files import Floats

Doubles = NDArray[np.float64]


def fit_softmax(
    inputs: Any,
    sizes: Sequence[int],
    targets: NDArray[Any],
    counts: Doubles,
    prior: Floats,
    l2: float,
    offsets: Floats | float = 0.0,
    **solver: Any,
) -> Floats:
    """The MAP weights. `inputs` is a matrix or linear operator with a row an option. Cases have `sizes` options.

    Float `targets` are soft labels. Boolean ones mark the options that are right, whose total probability is maximised.
    `counts` weight the cases, `offsets` are added to the logits, and `solver` goes to scipy's `minimize`.
    """
    starts, cases = np.cumsum([0, *sizes[:-1]]), np.repeat(np.arange(len(sizes)), sizes)

    def log_softmax(logits: Doubles) -> Doubles:
        shifted: Doubles = logits - np.maximum.reduceat(logits, starts)[cases]
        shifted -= np.log(np.add.reduceat(np.exp(shifted), starts))[cases]
        return shifted

    def loss(weights: Doubles) -> tuple[float, Doubles]:
        logs, away = log_softmax(inputs @ weights + offsets), weights - prior
        wanted, losses = targets, -logs
        if targets.dtype == np.bool_:
            posterior = log_softmax(np.where(targets, logs, -1e9))
            wanted, losses = np.exp(posterior), posterior - logs
        gradient = inputs.T @ (counts[cases] * (np.exp(logs) - wanted))
        return counts[cases] @ (wanted * losses) + l2 * (away @ away) / 2, gradient + l2 * away

    fitted: Floats = minimize(loss, prior.astype(float), jac=True, **solver).x.astype(np.float32)
    return fitted


def fit_choice(
    options: Sequence[Floats], chosen: Sequence[int], prior: Floats, pull: float, counts: Sequence[float] | None = None
) -> Floats:
    """A case has a row of inputs for each option, one of which is chosen. `pull` is the L2 penalty."""
    if not options:
        return prior
    right = np.concatenate([np.arange(len(rows)) == at for rows, at in zip(options, chosen, strict=True)])
    weights = np.ones(len(options)) if counts is None else np.array(counts)
    inputs, sizes = np.concatenate(options, dtype=float), list(map(len, options))
    return fit_softmax(inputs, sizes, right.astype(float), weights, prior, pull, method="BFGS")


def fit_probability(
    inputs: Sequence[Floats], right: Sequence[bool], prior: Floats, pull: float, counts: Sequence[float] | None = None
) -> Floats:
    """Logistic regression: a choice between nothing and the row."""
    return fit_choice([np.array([0 * row, row]) for row in inputs], list(map(int, right)), prior, pull, counts)
