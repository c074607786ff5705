"""Asks the likeliest bot, and the runners-up while one of them could still do better."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from botmux.release.files import Floats
from botmux.router.offers import Offers, confidence_of
from botmux.router.rules import Ruling
from botmux.v1.answer_pb2 import Candidate
from botmux.v1.bot_pb2 import ProposeResponse

SMALL_TALK = "chitchat"
MAX_CANDIDATES = 5
_SUREST = 0.99
_ENOUGH = 0.9


@dataclass
class Contest:
    winner: str = ""
    best: ProposeResponse | None = None
    # Whether the winner is a bot that did not reply.
    down: bool = False
    # Of every bot that was asked, best first.
    candidates: list[Candidate] = field(default_factory=list)


def weights_of(classes: Sequence[str], shares: Floats, ruling: Ruling) -> list[tuple[str, float]]:
    """The bots that may answer, likeliest first, each with what its odds are multiplied by: 1 for the likeliest class."""
    odds = {
        name: (share + 1e-9) * ruling.boosts.get(name, 1)
        for name, share in zip(classes, shares.tolist(), strict=True)
        if ruling.allows(name)
    }
    most = max(odds.values(), default=1)
    return sorted(((name, value / most) for name, value in odds.items() if name), key=lambda pair: -pair[1])


def weighed(confidence: float, weight: float) -> float:
    confidence = min(confidence, 0.999)
    return confidence * weight / (confidence * weight + 1 - confidence)


async def compete(weights: Sequence[tuple[str, float]], offers: Offers) -> Contest:
    contest = Contest()
    for name, weight in weights:
        so_far = confidence_of(contest.best) if contest.best else -1
        if so_far >= min(_ENOUGH, weighed(_SUREST, weight)):
            break
        proposal = await offers.of(name)
        if proposal is None:
            if contest.best:
                continue
            return Contest(name, down=True)
        for candidate in proposal.candidates:
            candidate.confidence = weighed(candidate.confidence, weight)
        contest.candidates += proposal.candidates
        if confidence_of(proposal) > so_far:
            contest.winner, contest.best = name, proposal
    contest.candidates = sorted(contest.candidates, key=lambda candidate: -candidate.confidence)[:MAX_CANDIDATES]
    return contest
