"""Decides a message of any kind: typed, keyed, spoken with several readings, or silence."""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from botmux.content.settings.base import worded
from botmux.content.settings.bot import Settings
from botmux.router.policy.choices import offer
from botmux.router.policy.situation import Decision, Situation, said
from botmux.v1.answer_pb2 import OUTCOME_CLARIFY, OUTCOME_DECLINED, OUTCOME_PROMPTED, OUTCOME_UNAVAILABLE

# Speech that the recogniser is less sure of than this confirms nothing.
_SURE_ENOUGH = 0.5


def _merit(decision: Decision) -> float:
    """How much sense a reading makes, from 0 to 1, going by the decision that it leads to."""
    proposal = decision.proposal
    if proposal.outcome == OUTCOME_DECLINED or proposal.not_understood:
        return 0.01 if decision.bot else 0
    if proposal.outcome == OUTCOME_CLARIFY:
        return 0.1
    return proposal.candidates[0].confidence if proposal.candidates else 1


def _after_silence(situation: Situation, settings: Settings, language: str) -> Decision:
    session, replies = situation.session, settings.replies
    if session.choices and session.choices[0].bot:
        above = f"{worded(replies.silence, language)}\n{worded(replies.clarify, language)}"
        return Decision("", offer(session.choices, above, replies, language), language, list(session.choices))
    return said(OUTCOME_PROMPTED if session.awaiting else OUTCOME_DECLINED, replies.silence, language)


async def best_reading(
    situation: Situation, settings: Settings, decide: Callable[[str], Awaitable[Decision]]
) -> Decision:
    """The decision on the reading that makes most sense."""
    readings, language = situation.message.readings, situation.session.language or settings.languages[0]
    if not readings:
        return _after_silence(situation, settings, language)
    tried: list[tuple[float, Decision]] = []
    for place, (text, score) in enumerate(readings):
        if tried and score <= max(merit for merit, _ in tried):
            break
        decision = replace(await decide(text), heard=text)
        proposal = decision.proposal
        if proposal.outcome == OUTCOME_UNAVAILABLE:
            return decision
        if proposal.HasField("action") and not proposal.action.read_only and (place or score < _SURE_ENOUGH):
            tried.append((0.02, replace(said(OUTCOME_DECLINED, settings.replies.misheard, language), heard=text)))
        else:
            tried.append((score * _merit(decision), decision))
    return max(tried, key=lambda attempt: attempt[0])[1]
