"""Gives each candidate of each bot, and "none of these", a probability.

The model is a conditional logit in two stages. The first scores every candidate by its features. The second reads the
contenders with the cross-encoder, likeliest first, and stops as soon as the rest could not change the outcome.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from botmux.content.settings.bot import Settings
from botmux.content.settings.confidence import STORED_CONFIDENCE
from botmux.language.rewriting import Rewriter
from botmux.messages import Lazy
from botmux.router.policy.features import CONFIDENCE_ONLY, READ, Option
from botmux.router.policy.wordings import NO_OPINION, Opinion
from botmux.runtime.bots import Trace, bot_name
from botmux.runtime.release.files import read_json
from botmux.search.evidence_text import evidence_text
from botmux.search.models.cross_encoder import CrossEncoder
from botmux.search.models.workers import Workers
from botmux.v1.answer_pb2 import Candidate

Weights = Mapping[str, Mapping[str, float]]

# A candidate this likely is taken without reading further, or asking the other bots.
SURE = 0.95
MOST_READ = 5
_WORTH_READING = 0.01
# Weights that pass on a bot's own odds, times the router's share for that bot.
_AS_GIVEN = {"odds": 1.0, "route": 1.0}


@dataclass(frozen=True, slots=True)
class Verified:
    option: Option
    probability: float

    def candidate(self) -> Candidate:
        shown = Candidate()
        shown.CopyFrom(self.option.candidate or shown)
        shown.confidence = self.probability
        return shown


def log_odds(option: Option, weights: Weights, read: float | None = None) -> float:
    """Against "none of these"."""
    features = option.features if read is None else {**option.features, READ: read}
    total = 0.0
    for group, share in option.groups.items():
        row = _AS_GIVEN if group == CONFIDENCE_ONLY else weights.get(group) or weights["faq"]
        total += share and share * sum(row.get(name, 0) * value for name, value in features.items())
    return total


def _softmax(logits: Sequence[float]) -> list[float]:
    odds = [math.exp(min(logit, 30)) for logit in logits]
    total = 1 + sum(odds)
    return [one / total for one in odds]


def probabilities(options: Sequence[Option], stages: Sequence[Weights], read: Callable[[Option], float]) -> list[float]:
    """A candidate that is never read keeps the odds of the first stage."""
    logits = [log_odds(option, stages[0]) for option in options]
    unread = [place for place, option in enumerate(options) if option.evidence.title]
    unread.sort(key=lambda place: -logits[place])
    shares = _softmax(logits)
    for place in unread[:MOST_READ]:
        # Every candidate that has all of a keyword's terms is read, however well the first has done.
        if (max(shares) >= SURE or shares[place] < _WORTH_READING) and not options[place].features["ambiguity"]:
            continue
        logits[place] = log_odds(options[place], stages[1], read(options[place]))
        shares = _softmax(logits)
    return shares


def merged(options: Sequence[Option], shares: Sequence[float], boosts: Mapping[str, float]) -> list[Verified]:
    """Best first. Candidates with the same answer are one. A `prefer` rule moves probability between bots."""
    by_answer: dict[object, Verified] = {}
    found = [(option, share) for option, share in zip(options, shares, strict=True) if option.candidate is not None]
    scale = sum(share for _, share in found) / (sum(share * boosts.get(o.bot, 1) for o, share in found) or 1)
    for option, share in sorted(found, key=lambda pair: -pair[1]):
        answer = option.candidate and (option.candidate.text or option.candidate.id)
        key = option.bot, option.evidence.part_of or answer
        first = by_answer.get(key, Verified(option, 0))
        by_answer[key] = Verified(first.option, first.probability + scale * share * boosts.get(option.bot, 1))
    return sorted(by_answer.values(), key=lambda verified: -verified.probability)


class Verifier:
    def __init__(self, folder: Path, settings: Settings) -> None:
        self._stages: list[Weights] = read_json(folder / "weights.json")["stages"]
        self._cross_encoder = CrossEncoder(folder / "model", Rewriter(settings.synonyms))
        self._reading = Workers("verifier")
        self._calibrated = settings.confidence.calibrated

    def read(self, query: str, option: Option) -> float:
        return self._cross_encoder.score(query, evidence_text(option.bot, option.evidence.title, option.evidence.body))

    async def verify(
        self,
        query: str,
        options: Sequence[Option],
        boosts: Mapping[str, float],
        trace: Trace,
        opinion: Opinion = NO_OPINION,
    ) -> list[Verified]:
        """Best first."""
        if stored := next((option for option in options if option.evidence.stored), None):
            return [Verified(stored, STORED_CONFIDENCE)]
        read: list[float] = []

        def reading(option: Option) -> float:
            read.append(self.read(query, option))
            return read[-1]

        # A turn that the first stage settles is not worth handing to a thread.
        shares = _softmax([log_odds(option, self._stages[0]) for option in options])
        if max(shares, default=SURE) < SURE or any(option.features["ambiguity"] for option in options):
            shares = await self._reading.run(probabilities, options, self._stages, reading)
        ranked = self._recalibrated(merged(options, opinion.pooled(options, shares), boosts))
        if trace.wanted:
            listed = [f"{bot_name(one.option.bot)} {one.candidate().id} {one.probability:.2f}" for one in ranked[:3]]
            trace.step(
                "verify",
                Lazy(
                    "read {count} of {options} {options:candidate|candidates}: {listed}",
                    count=len(read),
                    options=len(options),
                    listed=listed,
                ),
            )
        return ranked

    def _recalibrated(self, ranked: list[Verified]) -> list[Verified]:
        """By the team's own fit. The others shrink where they must, to keep the order and a total of one."""
        before = ranked[0].probability if ranked else 0
        if not 0 < before < 1 or (after := self._calibrated(before)) == before:
            return ranked
        scale = min(after / before, (1 - after) / (1 - before))
        return [Verified(ranked[0].option, after), *(Verified(v.option, scale * v.probability) for v in ranked[1:])]
