"""Asks the likeliest bot, and the runners-up while one of them could still do better."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from botmux.router.policy.proposals import Proposals, confidence_of
from botmux.router.policy.rules import Ruling
from botmux.runtime.release.files import Floats
from botmux.v1.answer_pb2 import OUTCOME_DECLINED, Candidate
from botmux.v1.bot_pb2 import ProposeResponse

SMALL_TALK = "chitchat"
MAX_CANDIDATES = 5
_SUREST_RUNNER_UP = 0.97
# A runner-up that would have to be this sure to overturn an answer is not asked, nor is one with less than this weight.
_TO_OVERTURN = 0.85
_ASKED_FROM = 0.04
# Where no bot has an idea, the best guess is the likeliest bot's.
_LEAST = 0.02
# An offer this sure ends the contest.
_ENOUGH = 0.9
# The weights from which small talk is asked as a runner-up, and from which a runner-up's being down is the reply.
_SMALL_TALK_FROM = 0.08
_TOLD_FROM = 0.15
_STORED = 0.99
# The least weight of an entry that was added since the build: if the message shares a word with one, and otherwise.
_NEW_BY_WORDS, _NEW = 0.7, 0.25


@dataclass
class Arbitration:
    winner: str = ""
    best: ProposeResponse | None = None
    # Whether the winner is a bot that did not reply.
    down: bool = False
    # Of every bot that was asked, best first.
    candidates: list[Candidate] = field(default_factory=list)


def weights_of(classes: Sequence[str], shares: Floats, ruling: Ruling) -> list[tuple[str, float]]:
    """The bots that may answer, likeliest first, each with the probability that the message is for it."""
    odds = {
        name: max(share, 1e-4) * ruling.boosts.get(name, 1)
        for name, share in zip(classes, shares.tolist(), strict=True)
        if ruling.allows(name)
    }
    total = sum(odds.values())
    return sorted(((name, value / total) for name, value in odds.items() if name), key=lambda pair: -pair[1])


def weighed(confidence: float, weight: float) -> float:
    """A bot's confidence takes it that the message is for that bot. The weight takes that back out of its odds."""
    return confidence * weight / (confidence * weight + 1 - confidence)


def is_stored(proposal: ProposeResponse) -> bool:
    """Whether the bot has the message among its questions, under one answer or several."""
    return sum(candidate.confidence for candidate in proposal.candidates) >= _STORED


def challenge(contest: Arbitration, name: str, proposal: ProposeResponse, weight: float, by_words: bool) -> Arbitration:
    """Sets a new entry's offer against the winner's. The classifier knows nothing of it, so its weight has a floor."""
    if not (stored := is_stored(proposal)):
        for candidate in proposal.candidates:
            candidate.confidence = weighed(candidate.confidence, max(weight, _NEW_BY_WORDS if by_words else _NEW))
    rival = contest.best if contest.best and contest.best.outcome != OUTCOME_DECLINED else None
    held = confidence_of(rival) if rival and contest.winner != name else 0
    gives_way = contest.down or (name == SMALL_TALK and held >= 0.5) or confidence_of(proposal) <= held
    if gives_way and not stored:
        return contest
    others = [candidate for candidate in contest.candidates if candidate.bot != name]
    candidates = sorted([*proposal.candidates, *others], key=lambda candidate: -candidate.confidence)
    if proposal.outcome == OUTCOME_DECLINED and contest.best and contest.winner != name:
        return Arbitration(contest.winner, contest.best, candidates=candidates[:MAX_CANDIDATES])
    return Arbitration(name, proposal, candidates=candidates[:MAX_CANDIDATES])


def _to_beat(contest: Arbitration) -> float:
    """Small talk gives way to any other bot that is more likely right than not."""
    confidence = confidence_of(contest.best) if contest.best else -1
    return min(confidence, 0.5) if contest.winner == SMALL_TALK else confidence


async def compete(weights: Sequence[tuple[str, float]], offers: Proposals, min_confidence: float) -> Arbitration:
    contest = Arbitration()
    for name, weight in weights:
        to_beat = _to_beat(contest)
        needed = weighed(max(to_beat, min_confidence), 1 / weight)
        if contest.best:
            answered = contest.best.outcome != OUTCOME_DECLINED and confidence_of(contest.best) >= min_confidence
            within_reach = needed < (_TO_OVERTURN if answered else _SUREST_RUNNER_UP)
            if to_beat >= _ENOUGH or weight < _ASKED_FROM or not within_reach:
                break
        if contest.best and name == SMALL_TALK and (to_beat >= 0.5 or weight < _SMALL_TALK_FROM):
            continue
        proposal = await offers.of(name, needed if contest.best else 0)
        if proposal is None:
            # A bot that is down has not declined. Its users are told, unless a likelier bot has an answer.
            if not contest.best or (to_beat < min_confidence and weight >= _TOLD_FROM):
                return Arbitration(name, down=True)
            continue
        surest = _SUREST_RUNNER_UP if contest.best else 1
        least = _LEAST if len(weights) > 1 else 0
        for place, candidate in enumerate(proposal.candidates):
            candidate.confidence = weighed(min(max(candidate.confidence, 0 if place else least), surest), weight)
        contest.candidates += proposal.candidates
        if confidence_of(proposal) > to_beat:
            contest.winner, contest.best = name, proposal
    contest.candidates = sorted(contest.candidates, key=lambda candidate: -candidate.confidence)[:MAX_CANDIDATES]
    return contest
