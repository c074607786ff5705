"""What becomes of a hand-off when no person can come. The user is told so, and the assistant goes on answering."""

from copy import copy
from dataclasses import replace

from botmux.content.settings.base import worded
from botmux.content.settings.bot import Settings
from botmux.router.policy.situation import Decision
from botmux.v1.answer_pb2 import OUTCOME_DECLINED, OUTCOME_HANDOFF


def without_person(decision: Decision, settings: Settings) -> Decision:
    """What the bot said before the promise stands."""
    replies, failed = settings.replies, copy(decision.proposal)
    promise = next(filter(failed.text.endswith, replies.handoff.values()), failed.text)
    apology = replies.handoff_failed if settings.router.can_hand_off else replies.no_person
    lines = failed.text.removesuffix(promise).strip(), worded(apology, decision.language), failed.awaiting
    failed.outcome, failed.text = OUTCOME_DECLINED, "\n".join(filter(None, lines))
    return replace(decision, proposal=failed)


def unless_nobody_can_come(decision: Decision, settings: Settings) -> Decision:
    is_empty_promise = decision.proposal.outcome == OUTCOME_HANDOFF and not settings.router.can_hand_off
    return without_person(decision, settings) if is_empty_promise else decision
