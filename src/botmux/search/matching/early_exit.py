"""The matcher's cheap scores, and the rule for exiting early on them, before the trees are run."""

import math
from dataclasses import dataclass, replace
from operator import mul
from typing import Any, NamedTuple

import numpy as np

from botmux.runtime.release.files import Floats
from botmux.search.matching.judge import LOGIT_SCALE, Match, ranked, sigmoid

# "guess" comes before the encoder, and "votes" after it.
STEPS = ("guess", "votes")
_CANDIDATES = 6


class FastScores(NamedTuple):
    # A column for each entry, and rows for the votes and for `fused`. Weighted and summed, they are its score.
    options: Floats
    # The entry of the nearest question.
    nearest: int
    # Of the short vector. It falls with how unlike the message is to the bot's questions.
    length: float
    # What else is known of the message, whichever entry is meant.
    about: list[float]

    def weigh(self, choice: Floats) -> tuple[list[int], list[float], list[float]]:
        """The best entries in their order, their shares, and what says whether the first is right."""
        scores = choice.dot(self.options)
        order = (-scores).argsort(kind="stable")[:_CANDIDATES]
        entries, kept = order.tolist(), scores.take(order).tolist()
        odds = [math.exp(score - kept[0]) for score in kept]
        share = min(1 / sum(odds), 0.99999)
        lead = [1, math.log(share), LOGIT_SCALE * math.log(share / (1 - share)), entries[0] == self.nearest]
        inputs = [*lead, *self.options[:, entries[0]].tolist(), self.length, *self.about]
        return entries, [share * one for one in odds], inputs


@dataclass(frozen=True)
class EarlyExit:
    """Fitted by botmux.building.training.stopping."""

    choice: Floats
    # Logistic models: that the trees would answer with the same entry, and that the entry is right.
    agreement: list[float]
    confidence: list[float]
    # The shortest vector that they are trusted for, and the chance of agreement from which this step is the last.
    shortest: float
    start: float

    @classmethod
    def of(cls, stored: dict[str, Any]) -> "EarlyExit":
        return replace(cls(**stored), choice=np.array(stored["choice"], np.float32))

    def as_json(self) -> dict[str, Any]:
        return {name: np.array(value, float).round(5).tolist() for name, value in vars(self).items()}

    def judge(self, fast: FastScores) -> tuple[list[Match], float]:
        """The matches, and the chance that the trees would answer with the first."""
        entries, shares, inputs = fast.weigh(self.choice)
        confidence, agreement = (sigmoid(sum(map(mul, inputs, model))) for model in (self.confidence, self.agreement))
        return ranked(entries, shares, confidence), agreement * (fast.length >= self.shortest)
