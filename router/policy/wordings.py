"""A second opinion on the candidates, from the wordings that `botmux enrich` wrote.

One matcher holds the wordings of all bots, so they count evenly. The bots themselves never see one, so none can be
shown to a customer or pass for a stored question.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from botmux.content.settings.confidence import logit
from botmux.router.policy.features import Option
from botmux.runtime.bots import Trace
from botmux.runtime.release.files import read_json
from botmux.search.matching.matcher import Matcher
from botmux.search.models.encoder import Encoder
from botmux.v1.bot_pb2 import Analysis

# A logarithmic opinion pool. The weights add up to more than one, since the two go by different evidence.
# Fitted by maximum likelihood on florist-en and gym-zh of the corpus, with wordings written from their content alone.
VERIFIER_WEIGHT, WORDINGS_WEIGHT, BIAS = 0.65, 0.8, 1.3
# The matcher's probabilities are held within this of 0 and 1. It ranks only a few items, and the rest get this.
_LEAST = 0.01
_HINTED_FROM = 0.05

# A bot's name, and its name for an item.
Key = tuple[str, str]


@dataclass(frozen=True, slots=True)
class Opinion:
    """What the wordings say of one message."""

    # The probability of each of the likeliest items.
    chances: Mapping[Key, float] = field(default_factory=dict)
    # For each item that has wordings, from 0 to 1, how much they count.
    weights: Mapping[Key, float] = field(default_factory=dict)

    def hints(self, bot: str) -> list[str]:
        return [item for (own, item), chance in self.chances.items() if own == bot and chance >= _HINTED_FROM]

    def pooled(self, options: Sequence[Option], shares: Sequence[float]) -> list[float]:
        """Probability moves only among the candidates that have wordings and "none of these".

        So any other candidate keeps just what the verifier gave it, and cannot lose for having none.
        """
        none, odds = max(1 - sum(shares), 1e-9), {}
        for place, option in enumerate(options):
            if weight := self.weights.get(key := (option.bot, option.evidence.item)):
                verified = math.log(max(shares[place], 1e-12) / none)
                worded = logit(min(max(self.chances.get(key, 0), _LEAST), 1 - _LEAST))
                both = VERIFIER_WEIGHT * verified + WORDINGS_WEIGHT * worded + BIAS
                odds[place] = math.exp(weight * both + (1 - weight) * verified)
        scale = (none + sum(shares[place] for place in odds)) / (1 + sum(odds.values()))
        return [scale * odds[place] if place in odds else share for place, share in enumerate(shares)]


NO_OPINION = Opinion()


class Wordings:
    """Written by botmux.router.building.wordings."""

    def __init__(self, folder: Path, encoder: Encoder) -> None:
        items = read_json(folder / "items.json")
        self._keys: list[Key] = [(bot, item) for bot, item, _ in items]
        self._weights: dict[Key, float] = {(bot, item): weight for bot, item, weight in items if weight}
        self._matcher = Matcher(folder, encoder)

    async def opinion(self, analysis: Analysis, trace: Trace) -> Opinion:
        matches = (await self._matcher.match(analysis, Trace("", False))).matches
        chances = {key: match.confidence for match in matches if (key := self._keys[match.entry]) in self._weights}
        if trace.wanted:
            trace.step("wordings", ", ".join(f"{bot} {item} {p:.2f}" for (bot, item), p in list(chances.items())[:3]))
        return Opinion(chances, self._weights)
