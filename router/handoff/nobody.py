"""What becomes of a hand-off when no person can come. The user is told so, and the assistant goes on answering."""

from copy import copy
from dataclasses import replace

from botmux.content.settings.base import worded
from botmux.content.settings.bot import Settings
from botmux.router.policy.situation import Decision
from botmux.v1.answer_pb2 import OUTCOME_DECLINED, OUTCOME_HANDOFF
from botmux.v1.router_pb2 import HANDOFF_MODE_MESSAGE_ONLY, HANDOFF_MODE_OWN, AskRequest


def client_can_hand_off(request: AskRequest, settings: Settings) -> bool | None:
    """None where the client leaves it to the bot's settings."""
    if request.handoff_mode == HANDOFF_MODE_MESSAGE_ONLY:
        return settings.router.inbox is not None
    return True if request.handoff_mode == HANDOFF_MODE_OWN else None


def in_place_of_promise(decision: Decision, settings: Settings, *lines: str) -> Decision:
    """Replaces the promise of a person with these lines, and keeps whatever the bot said before it."""
    failed = copy(decision.proposal)
    promise = next(filter(failed.text.endswith, settings.replies.handoff.values()), failed.text)
    before = failed.text.removesuffix(promise).strip()
    failed.outcome, failed.text = OUTCOME_DECLINED, "\n".join(filter(None, (before, *lines)))
    return replace(decision, proposal=failed)


def without_person(decision: Decision, settings: Settings, for_client: bool | None = None) -> Decision:
    replies = settings.replies
    apology = replies.handoff_failed if settings.router.hands_off(for_client) else replies.no_person
    return in_place_of_promise(decision, settings, worded(apology, decision.language), decision.proposal.awaiting)


def unless_nobody_can_come(decision: Decision, settings: Settings, for_client: bool | None) -> Decision:
    is_empty_promise = decision.proposal.outcome == OUTCOME_HANDOFF and not settings.router.hands_off(for_client)
    return without_person(decision, settings, for_client) if is_empty_promise else decision
