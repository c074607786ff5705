"""Passes on what a user says while a person has the conversation: to the inbox, and to the hand-off webhook."""

from contextlib import suppress
from dataclasses import replace

from botmux.content.settings.bot import Settings
from botmux.errors import BusyError, NotFoundError, UnavailableError
from botmux.messages import tr
from botmux.router.actions.execution import in_time
from botmux.router.handoff.events import event_of
from botmux.router.handoff.resuming import resume
from botmux.router.handoff.tables import Ending
from botmux.router.policy.situation import Decision, said
from botmux.router.stores import Stores
from botmux.router.turn import Turn
from botmux.runtime.stores.database import storable
from botmux.v1.answer_pb2 import OUTCOME_UNAVAILABLE
from botmux.v1.router_pb2 import MESSAGE_KIND_USER
from botmux.v1.session_pb2 import Session

MAX_USER_MESSAGES = 1000


async def _pass_on(turn: Turn, key: str, to_webhook: bool, stores: Stores) -> Ending | None:
    """Adds the user's message to the hand-off. If that has ended, it returns the ending instead."""
    text = turn.message.text
    async with in_time(), stores.handoffs.changing(key) as change:
        record = change.record
        if record.ending or not text.strip() or await change.earlier(MESSAGE_KIND_USER, turn.id):
            return record.ending
        if (count := record.user_messages + 1) > MAX_USER_MESSAGES:
            raise BusyError(tr("over the limit of {limit} messages in one hand-off", limit=MAX_USER_MESSAGES))
        if record.in_inbox:
            await change.say(MESSAGE_KIND_USER, text, turn.id, user_messages=count, unanswered=1, text=storable(text))
        else:
            await change.update(user_messages=count)
        if to_webhook:
            await change.queue_event(event_of("message", turn, key, record.language) | {"text": text})
    return None


async def _to_inbox(turn: Turn, session: Session, to_webhook: bool, stores: Stores) -> None:
    try:
        ending = await _pass_on(turn, session.handoff_key, to_webhook, stores)
    except NotFoundError:  # One that was cut short is completed by this turn.
        ending = None if session.busy_until else "expired"
    if ending:
        await resume(stores, session, ending)


async def relay(turn: Turn, session: Session, settings: Settings, stores: Stores) -> Decision | None:
    """Gives a refusal if the message cannot reach the inbox.

    If a hand-off there turns out to have ended, the session is the assistant's again from this turn on.
    """
    hook, key = turn.handoff_hook(settings), session.handoff_key
    to_webhook = bool(hook and hook.later_events)
    if key and session.in_inbox:
        try:
            await _to_inbox(turn, session, to_webhook, stores)
        except UnavailableError:
            refusal = said(OUTCOME_UNAVAILABLE, settings.replies.cannot_go_on, session.language)
            return replace(refusal, heard=turn.message.text)
    elif key and to_webhook and not session.busy_until:
        # Whoever has the conversation has their own line to the user, and the session keeps the text too.
        with suppress(NotFoundError, UnavailableError, BusyError):
            await _pass_on(turn, key, to_webhook, stores)
    return None
