"""Takes a message for staff when no person can come. The assistant goes on answering meanwhile.

The message is stored as soon as there is a way to reply, so a user who leaves halfway is not lost.
"""

import asyncio
from dataclasses import replace

from botmux.content.settings.base import Wording
from botmux.content.settings.bot import Settings
from botmux.errors import NotFoundError, UnavailableError
from botmux.language.folding import fold
from botmux.language.lexicon.questions import is_question
from botmux.language.lexicon.yes_no import yes_or_no
from botmux.router.actions.execution import in_time
from botmux.router.handoff.contacts import Contact, contact_in, names_contact
from botmux.router.handoff.events import event_of, handoff_json
from botmux.router.handoff.inbox import LEFT_SECONDS
from botmux.router.policy.choices import SMALL_TALK, rejects_choices
from botmux.router.policy.situation import Decision, said
from botmux.router.sessions.memory import TURNS_TO_LEAVE_MESSAGE, set_task_aside
from botmux.router.stores import Stores
from botmux.router.turn import Turn
from botmux.runtime.stores.database import storable
from botmux.v1.answer_pb2 import (
    OUTCOME_ANSWERED,
    OUTCOME_DECLINED,
    OUTCOME_HANDOFF,
    OUTCOME_PROMPTED,
    OUTCOME_UNAVAILABLE,
    Outcome,
)
from botmux.v1.session_pb2 import LeftMessage, Session

_MAX_LINES = 10


async def _store(turn: Turn, message: LeftMessage, settings: Settings, stores: Stores) -> None:
    """A turn that is taken again stores the same, and so changes nothing."""
    text, contact = storable("\n".join(message.lines)), message.contact
    async with in_time(), stores.handoffs.changing(message.key) as change:
        record = change.record
        if (record.text, record.contact) == (text, contact):
            return
        left_at = record.left_at or change.now
        await change.update(
            text=text, contact=contact, left_at=left_at, done_at=None, agent=None, due_at=left_at + LEFT_SECONDS
        )
        if (hook := turn.handoff_hook(settings)) and hook.later_events:
            event = event_of("left_message", turn, record.key, record.language)
            before = handoff_json((await change.details()).handoff)
            await change.queue_event(event | before | {"text": text, "contact": contact})


def _instead(decision: Decision, outcome: "Outcome.ValueType", wording: Wording, language: str) -> Decision:
    return replace(said(outcome, wording, language), heard=decision.heard)


def _is_for_staff(decision: Decision, session: Session, settings: Settings) -> bool:
    """Whether a message with no contact in it is the one to pass on, rather than a need that the assistant meets."""
    folded, proposal = fold(decision.heard), decision.proposal
    if is_question(folded) or (session.choices and (decision.bot or rejects_choices(folded, settings.replies))):
        return False
    if decision.bot and decision.bot == session.awaiting_bot:
        return not session.leaving.lines  # The message is likely to name a value that the open task could take.
    if decision.bot == "task" or proposal.awaiting or proposal.HasField("action"):
        return False
    is_asked_for = bool(session.leaving.contact) and not session.leaving.lines
    return is_asked_for or not decision.bot or (decision.bot != SMALL_TALK and not session.leaving.contact)


def _is_for_task(contact: Contact, decision: Decision, session: Session) -> bool:
    """Whether the task asked for an address or a number, or took this one as it stands."""
    values = decision.proposal.slots.values()
    return names_contact(fold(session.awaiting)) or any(contact.addresses in value for value in values)


def _acknowledged(decision: Decision, message: LeftMessage, settings: Settings, language: str) -> Decision:
    """Says what is still missing, after the assistant's own answer if it has one."""
    replies = settings.replies
    if not message.contact:
        reply = _instead(decision, OUTCOME_PROMPTED, replies.ask_contact, language)
    elif not message.lines:
        reply = _instead(decision, OUTCOME_PROMPTED, replies.ask_message, language)
    else:
        reply = _instead(decision, OUTCOME_ANSWERED, replies.message_taken, language)
    reply.proposal.text = reply.proposal.text.replace("{contact}", message.contact)
    has_answer = decision.proposal.outcome == OUTCOME_ANSWERED and decision.bot not in ("", "task", SMALL_TALK)
    return replace(reply, preface=decision.text) if has_answer and not decision.proposal.HasField("action") else reply


async def _take(
    turn: Turn, session: Session, decision: Decision, contact: Contact | None, settings: Settings, stores: Stores
) -> Decision:
    message, language = session.leaving, decision.language
    if contact:
        message.contact = contact.addresses
    if contact and contact.is_alone:  # An address is in no language, and asks nothing.
        decision, language = replace(decision, bot=""), session.language
    else:
        message.lines.append(decision.heard)
        del message.lines[:-_MAX_LINES]
    # Once it is whole, one more turn may correct it.
    message.turns_left = 1 if message.contact and message.lines else TURNS_TO_LEAVE_MESSAGE
    if message.contact:
        try:
            await _store(turn, message, settings, stores)
        except UnavailableError:
            return _instead(decision, OUTCOME_UNAVAILABLE, settings.replies.cannot_go_on, language)
        except NotFoundError:  # Its hand-off has been deleted.
            message.turns_left = 0
            return _instead(decision, OUTCOME_DECLINED, settings.replies.handoff_failed, language)
    return _acknowledged(decision, message, settings, language)


async def with_left_message(
    turn: Turn, session: Session, decision: Decision, settings: Settings, stores: Stores
) -> Decision:
    """The decision, or an acknowledgement in its place if the turn adds to the message for staff.

    It changes `session`, which the turn then stores.
    """
    message, replies, folded = session.leaving, settings.replies, fold(decision.heard)
    if not message.turns_left:
        session.ClearField("leaving")
        return decision
    if not folded:
        return decision
    contact = await asyncio.to_thread(contact_in, decision.heard)
    if session.awaiting and not session.unprompted:  # A task that began after the offer waits for an answer.
        if not contact or _is_for_task(contact, decision, session):
            return decision
        set_task_aside(session)
    message.turns_left -= 1
    reply = "" if session.choices else yes_or_no(folded)
    if not contact and decision.proposal.outcome == OUTCOME_HANDOFF:
        return decision
    if reply == "no":
        message.turns_left = 0
        return _instead(decision, OUTCOME_ANSWERED, replies.no_message, session.language)
    if reply and not message.contact:
        return _instead(decision, OUTCOME_PROMPTED, replies.leave_message, session.language)
    is_whole = bool(message.contact and message.lines)
    is_unanswered = not decision.bot and is_question(folded) and not is_whole
    if contact or (is_unanswered and message.contact) or (not reply and _is_for_staff(decision, session, settings)):
        return await _take(turn, session, decision, contact, settings, stores)
    # "My order never came" begins a task, and is also what staff should hear of. So is a question with no answer.
    if is_unanswered or (decision.bot == "task" and not is_whole):
        noted = await _take(turn, session, decision, None, settings, stores)
        return noted if noted.proposal.outcome == OUTCOME_UNAVAILABLE else decision
    return decision
