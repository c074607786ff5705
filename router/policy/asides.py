"""Lets the other bots answer during a task, when the task's proposal leaves part or all of the message to them."""

from dataclasses import replace

from botmux.content.settings.base import worded
from botmux.router.policy.choices import SMALL_TALK
from botmux.router.policy.decision import answered
from botmux.router.policy.parts import Consult
from botmux.router.policy.proposals import Proposals
from botmux.router.policy.situation import Decision
from botmux.v1.answer_pb2 import OUTCOME_ANSWERED


async def _other_answer(proposals: Proposals, consult: Consult, *excluded: str) -> Decision | None:
    """Only a plain answer: choices, or a question of another bot's own, would displace the open one."""
    ruling = replace(proposals.ruling, forbidden=proposals.ruling.forbidden.union(excluded))
    verdict = await consult(
        Proposals(proposals.deployment, proposals.situation, proposals.analysis, ruling, proposals.trace)
    )
    decision = await answered(verdict, verdict.winner) if verdict.winner else None
    is_plain = decision and decision.proposal.outcome == OUTCOME_ANSWERED and not decision.proposal.HasField("action")
    return decision if is_plain else None


async def with_asides(decision: Decision, proposals: Proposals, consult: Consult) -> Decision:
    """Answers the question in "4th floor. Can I pay by card?", and "forgot password" where a name was asked for."""
    proposal = decision.proposal
    if proposal.remainder:
        answer = await _other_answer(proposals.about(proposal.remainder), consult, decision.bot)
        declined = worded(proposals.deployment.settings.task.replies.no_answer, decision.language)
        return replace(decision, preface=answer.text if answer else declined)
    if proposal.yields:
        return await _other_answer(proposals, consult, decision.bot, SMALL_TALK) or decision
    return decision
