"""Passes on what a user says while a person has the conversation."""

from botmux.errors import BusyError, NotFoundError
from botmux.messages import tr
from botmux.router.handoff.resuming import resume
from botmux.router.handoff.tables import Ending
from botmux.router.stores import Stores
from botmux.router.turn import Turn
from botmux.runtime.stores.database import storable
from botmux.v1.router_pb2 import MESSAGE_KIND_USER
from botmux.v1.session_pb2 import Session

MAX_USER_MESSAGES = 1000


async def _to_inbox(turn: Turn, key: str, stores: Stores) -> Ending | None:
    text, request_id = turn.message.text, turn.id
    async with stores.handoffs.changing(key) as change:
        record = change.record
        if not record.ending and text.strip() and not await change.earlier(MESSAGE_KIND_USER, request_id):
            if record.user_messages >= MAX_USER_MESSAGES:
                raise BusyError(tr("over the limit of {limit} messages in one hand-off", limit=MAX_USER_MESSAGES))
            columns = {"user_messages": record.user_messages + 1, "unanswered": 1, "text": storable(text)}
            await change.say(MESSAGE_KIND_USER, text, request_id, **columns)
    return record.ending


async def relay(turn: Turn, session: Session, stores: Stores) -> None:
    """If the hand-off turns out to have ended, the session is the assistant's again, from this turn on."""
    if session.in_inbox:
        try:
            ending = await _to_inbox(turn, session.handoff_key, stores)
        except NotFoundError:  # One that was cut short is completed by this turn.
            ending = None if session.busy_until else "expired"
        if ending:
            await resume(stores, session, ending)
