"""Quantiles of values that the database has counted."""

from collections import Counter
from itertools import accumulate


def quantile(counts: Counter[int], share: float) -> int | None:
    """The least value that this share of all are at or below. None if there are none."""
    values, wanted = sorted(counts), share * counts.total()
    below = accumulate(counts[value] for value in values)
    return next((value for value, reached in zip(values, below, strict=True) if reached >= wanted), None)
