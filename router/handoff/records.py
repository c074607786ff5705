"""Keeps the hand-offs in the database, where all routers see them."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import astuple

from botmux.errors import NotFoundError
from botmux.messages import tr
from botmux.router.handoff.change import LAST_MESSAGES, Change
from botmux.router.handoff.tables import COLUMNS, LOCK, Ending, Record, records_where
from botmux.router.handoff.watch import Watch
from botmux.runtime.stores.database import Database, Row, Sql
from botmux.v1.inbox_pb2 import InboxMessage
from botmux.v1.router_pb2 import HandoffMessage
from botmux.v1.session_pb2 import HandoffDetails

MESSAGE_COLUMNS = "number, kind, text, at"
# How long an event for the webhook is tried.
_EVENT_SECONDS = 86_400
_INSERT = (
    f"INSERT INTO handoffs ({', '.join(COLUMNS)}, details)"
    f" VALUES ({', '.join(f'${place + 1}' for place in range(len(COLUMNS) + 1))})"
    " ON CONFLICT (key) DO NOTHING RETURNING key"
)


def message_of(row: Row) -> HandoffMessage:
    number, kind, text, at = row
    return HandoffMessage(number=number, kind=kind, text=text, time=int(at), last=kind in LAST_MESSAGES.values())


async def _one(sql: Sql, key: str) -> Record:
    if records := await records_where(sql, "key = $1", key):
        return records[0]
    raise NotFoundError(tr("there is no such hand-off"))


class Handoffs:
    """Raises UnavailableError where the database is down, and NotFoundError for a key that it does not have."""

    def __init__(self, database: Database, clock: Callable[[], float]) -> None:
        self._database, self._clock, self.watch = database, clock, Watch(database)

    @asynccontextmanager
    async def opening(self, record: Record, details: HandoffDetails | None) -> AsyncIterator[Change | None]:
        """Adds the row, together with what the block changes. Gives None if it was there already."""
        async with self._database.transaction(LOCK) as sql:
            added = await sql.run(_INSERT, *astuple(record), details and details.SerializeToString())
            yield Change(sql, record, self._clock()) if added else None
        self.watch.wake()

    @asynccontextmanager
    async def changing(self, key: str) -> AsyncIterator[Change]:
        """No other router changes the hand-off between the block's reading it and its end."""
        async with self._database.transaction(LOCK) as sql:
            record = await _one(sql, key)
            yield (change := Change(sql, record, self._clock()))
        if change.record.version != record.version:
            self.watch.wake(record.session_id)

    async def get(self, key: str) -> Record:
        return await _one(self._database, key)

    async def end(self, key: str, ending: Ending) -> None:
        """Does nothing if it has ended already, or has no row, as one that an earlier botmux began has not."""
        with suppress(NotFoundError):
            async with self.changing(key) as change:
                await change.end(ending)

    async def sweep(self, log_days: float) -> None:
        """A row that nothing more will happen to is kept for reports, as long as the log."""
        now, run = self._clock(), self._database.run
        await run("DELETE FROM handoffs WHERE asked_at < $1 AND due_at IS NULL", now - 86_400 * log_days)
        await run("DELETE FROM handoff_events WHERE at < $1", now - _EVENT_SECONDS)

    async def messages(self, key: str, after: int = 0) -> list[InboxMessage]:
        rows = await self._database.run(
            f"SELECT agent, {MESSAGE_COLUMNS} FROM handoff_messages WHERE key = $1 AND number > $2 ORDER BY number",
            key,
            after,
        )
        return [InboxMessage(agent=agent, message=message_of(row)) for agent, *row in rows]
