"""The one place that decides: answer, offer choices, or decline."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from botmux.content.settings.base import worded
from botmux.router.policy.choices import MAX_ASKED_CHOICES, SMALL_TALK, offer, worth_offering
from botmux.router.policy.proposals import Proposals
from botmux.router.policy.situation import Decision, said
from botmux.router.policy.verifier import Verified
from botmux.v1.answer_pb2 import OUTCOME_ANSWERED, OUTCOME_CLARIFY, OUTCOME_DECLINED, OUTCOME_UNAVAILABLE, Candidate
from botmux.v1.bot_pb2 import ProposeResponse

MAX_CANDIDATES = 5
# An entry that is marked urgent is given from this confidence, since missing a safety warning costs more than a
# needless one.
_URGENT_FROM = 0.25


@dataclass(frozen=True, slots=True)
class Verdict:
    """What the verifier made of one text: the message, a part of it, or it and the last question together."""

    proposals: Proposals
    ranked: Sequence[Verified]
    # Whether a bot that the text is probably for did not reply.
    incomplete: bool = False

    @property
    def confidence(self) -> float:
        return self.ranked[0].probability if self.ranked else 0

    @property
    def winner(self) -> Verified | None:
        """The candidate to answer with, if any is safe."""
        urgent = (one for one in self.ranked if one.option.evidence.urgent and one.probability >= _URGENT_FROM)
        safe = self.confidence >= 1 - self.proposals.deployment.settings.max_risk
        return next(urgent, self.ranked[0] if safe and not self.ranked[0].option.evidence.offer_only else None)

    def candidates(self, first: Verified | None = None) -> list[Candidate]:
        ordered = sorted(self.ranked, key=lambda one: one is not first)
        return [one.candidate() for one in ordered[:MAX_CANDIDATES]]


def adopted(name: str, proposal: ProposeResponse | None, proposals: Proposals) -> Decision:
    """A bot's proposal as the turn's decision."""
    replies, language = proposals.deployment.settings.replies, proposals.analysis.language
    if proposal is None:
        return said(OUTCOME_UNAVAILABLE, replies.unavailable, language)
    choices = [candidate for candidate in proposal.candidates if candidate.question][:MAX_ASKED_CHOICES]
    if proposal.outcome == OUTCOME_CLARIFY and choices:
        asking = offer(choices, proposal.text or worded(replies.clarify, language), replies, language, proposal)
        return Decision(name, asking, language, choices)
    if not proposal.text:
        return said(OUTCOME_DECLINED, replies.declined, language, proposal.candidates)
    return Decision(name, proposal, language, question=proposals.analysis.text)


async def answered(verdict: Verdict, winner: Verified) -> Decision:
    """The decision to answer with this candidate.

    A proposal has the reply for its first candidate only, so for any other the bot is asked again.
    """
    proposals, name, candidates = verdict.proposals, winner.option.bot, verdict.candidates(winner)
    proposal = await proposals.of(name)
    if proposal and (proposal.outcome == OUTCOME_DECLINED or proposal.candidates[0] != winner.option.candidate):
        proposal = await proposals.ask(name, chosen=candidates[0].id)
    if proposal is None or proposal.outcome == OUTCOME_CLARIFY:
        return adopted(name, proposal, proposals)
    reply = ProposeResponse()
    reply.CopyFrom(proposal)
    del reply.candidates[:], reply.evidence[:]
    reply.candidates.extend(candidates)
    if name == SMALL_TALK and reply.suggestions:
        reply.suggestions[:] = await proposals.follow_ups(reply.suggestions)
    return adopted(name, reply, proposals)


async def decided(verdicts: Sequence[Verdict]) -> Decision:
    """Answers, offers choices or declines.

    There is a verdict for each of the message's questions, and the last has a winner if any has.
    """
    *others, verdict = verdicts
    replies, language = verdict.proposals.deployment.settings.replies, verdict.proposals.analysis.language
    if winner := verdict.winner:
        decision = await answered(verdict, winner)
        earlier = [(await answered(other, other.winner)).proposal for other in others if other.winner]
        earlier = [proposal for proposal in earlier if proposal.outcome == OUTCOME_ANSWERED]
        for place, proposal in enumerate(earlier):
            decision.proposal.candidates.insert(place + 1, proposal.candidates[0])
        partly = [worded(replies.partly, language)] if len(earlier) < len(others) else []
        return replace(decision, preface="\n\n".join([*partly, *(proposal.text for proposal in earlier)]))
    if verdict.incomplete:
        return said(OUTCOME_UNAVAILABLE, replies.unavailable, language)
    candidates = verdict.candidates()
    if choices := worth_offering(candidates):
        asking = offer(choices, worded(replies.clarify, language), replies, language)
        asking.candidates.extend(candidates)
        for choice in filter(lambda choice: choice.bot == "task", choices):
            choice.values[:] = [verdict.proposals.analysis.text]  # See `meant_by`.
        return Decision("", asking, language, choices)
    return said(OUTCOME_DECLINED, replies.declined, language, candidates)
