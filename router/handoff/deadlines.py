"""What happens to a hand-off when its time is up. Every router looks, and the first to change the row acts."""

from contextlib import suppress

from botmux.errors import NotFoundError
from botmux.router.handoff.change import Change
from botmux.router.handoff.resuming import hand_back
from botmux.router.handoff.tables import Record, records_where
from botmux.router.stores import Stores
from botmux.v1.router_pb2 import MESSAGE_KIND_AGENT_LEFT

_AT_ONCE = 50
# How often to see whether the session of a hand-off outside the inbox is still there.
_LOOK_AGAIN_SECONDS = 86_400


async def _erase(change: Change) -> None:
    """Deletes all that the user said. The rest of the row stays, for reports."""
    await change.sql.run("DELETE FROM handoff_messages WHERE key = $1", change.record.key)
    await change.sql.run("UPDATE handoffs SET details = NULL WHERE key = $1", change.record.key)
    done_at = change.record.done_at or (change.record.left_at and change.now)
    await change.update(user_id="", text="", contact="", done_at=done_at, due_at=None)


async def _act(change: Change, has_session: bool) -> None:
    record = change.record
    if record.ending:
        await _erase(change)
    elif not has_session:
        await change.end("expired")
    elif not record.in_inbox:
        await change.update(due_at=change.now + _LOOK_AGAIN_SECONDS)
    elif record.agent is None:
        await change.end("nobody_came")
    else:
        due_at = change.now + (await change.details()).wait_seconds
        await change.notify(MESSAGE_KIND_AGENT_LEFT, agent=None, due_at=due_at)


async def _meet(stores: Stores, due: Record) -> None:
    has_session = not due.ending and (await stores.sessions.load(due.session_id)).session.handoff_key == due.key
    async with stores.handoffs.changing(due.key) as change:
        if change.record.due_at != due.due_at:  # Another router has acted, or an agent has.
            return
        await _act(change, has_session)
    if has_session and change.record.ending:
        await hand_back(stores, change.record)


async def meet_deadlines(stores: Stores) -> None:
    while due := await records_where(stores.database, f"due_at <= $1 ORDER BY due_at LIMIT {_AT_ONCE}", stores.clock()):
        for record in due:
            with suppress(NotFoundError):  # It was forgotten meanwhile.
                await _meet(stores, record)
