"""Runs a dear scorer over candidates in recall order, and stops once the rest could not matter."""

from collections.abc import Callable, Sequence
from typing import TypeVar

Item = TypeVar("Item")
Score = TypeVar("Score")


def score_until_sure(
    items: Sequence[Item], score: Callable[[Item], Score], sure: Callable[[Sequence[Score]], bool], batch: int = 1
) -> list[Score]:
    """The scores of the first items. `sure` sees all the scores so far, after each batch."""
    scores: list[Score] = []
    for start in range(0, len(items), batch):
        scores += map(score, items[start : start + batch])
        if sure(scores):
            break
    return scores
