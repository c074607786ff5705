"""Chooses the score above which a peer answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise


@dataclass(frozen=True)
class Labelled:
    text: str
    # The items that answer it, if any do.
    right: list[str]


def fitted_threshold(labelled: Sequence[Labelled], firsts: Sequence[tuple[str, float]]) -> float:
    """The one that gives the most right answers net of wrong ones. `firsts` is each message's top item and score."""
    gains = [(score, 1 if name in one.right else -1) for one, (name, score) in zip(labelled, firsts, strict=True)]
    between = [(low + high) / 2 for low, high in pairwise(sorted({score for score, _ in gains}))]
    return max([0.0, *between], key=lambda threshold: sum(gain for score, gain in gains if score > threshold))
