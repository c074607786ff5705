"""Answers the question that came with an answer to an open task: "4th floor. Can I pay by card?"."""

from dataclasses import replace

from botmux.content.settings.base import worded
from botmux.router.policy.decision import answered
from botmux.router.policy.parts import Consult
from botmux.router.policy.proposals import Proposals
from botmux.router.policy.situation import Decision
from botmux.v1.answer_pb2 import OUTCOME_ANSWERED


async def with_remainder(decision: Decision, proposals: Proposals, consult: Consult) -> Decision:
    """Only the state of the bot that waits is stored, so only a plain answer of another bot can be added."""
    if not decision.proposal.remainder:
        return decision
    verdict = await consult(proposals.about(decision.proposal.remainder))
    if (winner := verdict.winner) and winner.option.bot != decision.bot:
        answer = (await answered(verdict, winner)).proposal
        if answer.outcome == OUTCOME_ANSWERED and not answer.HasField("action"):
            return replace(decision, preface=answer.text)
    return replace(decision, preface=worded(proposals.deployment.settings.task.replies.no_answer, decision.language))
