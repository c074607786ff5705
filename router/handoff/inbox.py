"""What an agent does with a hand-off. Each step is one transaction, so of two agents only one succeeds."""

from contextlib import suppress

from botmux.errors import BotmuxError, InvalidRequestError, NotFoundError, UnavailableError
from botmux.messages import tr
from botmux.router.handoff.change import KEPT_SECONDS
from botmux.router.handoff.resuming import hand_back
from botmux.router.handoff.tables import IS_OPEN, Ending, Record
from botmux.router.stores import Stores
from botmux.runtime.stores.database import storable
from botmux.v1.router_pb2 import MESSAGE_KIND_JOINED, MESSAGE_KIND_REPLY

# An agent whose inbox has made no call for this long has gone.
GONE_SECONDS = 120
# How long a left message waits for staff.
LEFT_SECONDS = 90 * 86_400


def check_in_inbox(record: Record) -> None:
    if not record.in_inbox:
        raise NotFoundError(tr("there is no such hand-off"))


def _check_free(record: Record, *agents: str | None) -> None:
    """Raises unless the hand-off is open, and is either free or held by one of these agents."""
    check_in_inbox(record)
    if record.ending:
        raise BotmuxError(tr("this conversation is back with the assistant"))
    if record.agent not in (None, *agents):
        raise BotmuxError(tr("{agent} has this conversation", agent=record.agent))


async def take(stores: Stores, key: str, agent: str, from_agent: str | None = None) -> None:
    async with stores.handoffs.changing(key) as change:
        _check_free(record := change.record, agent, from_agent)
        if record.agent != agent:
            first = {} if record.taken_at else {"taken_at": change.now, "taken_by": agent}
            await change.notify(MESSAGE_KIND_JOINED, agent=agent, due_at=change.now + GONE_SECONDS, **first)


async def stay(stores: Stores, agent: str) -> None:
    """Renews the lease on the agent's hand-offs. It writes only if some lease is old enough to need that."""
    now, stale = stores.clock(), f"{IS_OPEN} AND agent = $1 AND due_at < $2"
    values = agent, now + 0.9 * GONE_SECONDS
    if await stores.database.run(f"SELECT key FROM handoffs WHERE {stale} LIMIT 1", *values):
        await stores.database.run(f"UPDATE handoffs SET due_at = $3 WHERE {stale}", *values, now + GONE_SECONDS)


async def reply(stores: Stores, key: str, agent: str, text: str, request_id: str = "") -> int:
    """Gives the message's number."""
    async with stores.handoffs.changing(key) as change:
        if earlier := await change.earlier(MESSAGE_KIND_REPLY, request_id):
            if earlier[1] != storable(text):
                raise InvalidRequestError(tr("this request_id was used in this session with another text"))
            return earlier[0]
        _check_free(change.record, agent)
        if change.record.agent is None:
            raise BotmuxError(tr("take this conversation before you reply"))
        return await change.say(MESSAGE_KIND_REPLY, text, request_id, unanswered=0, due_at=change.now + GONE_SECONDS)


async def end(stores: Stores, key: str, agent: str, ending: Ending) -> None:
    async with stores.handoffs.changing(key) as change:
        if (change.record.ending, change.record.agent) != (ending, agent):
            _check_free(change.record, agent)
            await change.end(ending, agent=agent)
    with suppress(UnavailableError):  # The user's next turn makes up for it.
        await hand_back(stores, change.record)


async def mark_left_message(stores: Stores, key: str, agent: str, done: bool) -> None:
    async with stores.handoffs.changing(key) as change:
        if not (change.record.left_at and change.record.contact):
            raise NotFoundError(tr("there is no such left message"))
        if not done:
            await change.update(done_at=None, agent=None, due_at=change.record.left_at + LEFT_SECONDS)
        elif not change.record.done_at:
            await change.update(done_at=change.now, agent=agent, due_at=change.now + KEPT_SECONDS)
