"""Which of another product's messages have arrived, so that all routers take each one once and in order.

A receipt holds a keyed hash of the conversation and the message's number, and nothing that was said.
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass

from botmux.channels.channel import ChannelContext
from botmux.errors import BusyError, UnavailableError
from botmux.messages import tr
from botmux.router.stores import Stores
from botmux.runtime.background import repeating
from botmux.runtime.stores.database import Schema, migrate

SCHEMA = Schema(
    "receipts",
    [
        """
        CREATE TABLE receipts (
            conversation TEXT NOT NULL, message TEXT NOT NULL, position BIGINT NOT NULL,
            arrived DOUBLE PRECISION NOT NULL, tries BIGINT NOT NULL DEFAULT 1, done BIGINT NOT NULL DEFAULT 0,
            deferred BIGINT NOT NULL DEFAULT 0, handed_off_at BIGINT NOT NULL DEFAULT 0,
            PRIMARY KEY (conversation, message)
        );
        CREATE INDEX receipts_by_age ON receipts (arrived)
        """
    ],
)
MAX_QUEUED = 16
_KEPT_SECONDS = 7 * 86_400
# A message that is not done after this long is taken to have died with its router, and holds up no other.
_LEASE_SECONDS = 60
_POLL_SECONDS = 0.05
_SWEEP_SECONDS = 60
_THIS = "conversation = $1 AND message = $2"


@dataclass(frozen=True, slots=True)
class Receipt:
    conversation: str
    message: str
    # Its place in the conversation.
    position: int
    # How often it has been delivered.
    tries: int = 1
    # Whether a router has undertaken to send the reply later.
    deferred: bool = False


class Receipts:
    def __init__(self, stores: Stores) -> None:
        self._database, self._pseudonyms, self._clock = stores.database, stores.pseudonyms, stores.clock

    @classmethod
    async def open(cls, context: ChannelContext) -> "Receipts":
        await migrate(context.stores.database, SCHEMA)
        receipts = cls(context.stores)
        await context.stack.enter_async_context(repeating("deleting old receipts", _SWEEP_SECONDS, receipts.sweep))
        return receipts

    async def arrive(self, session_id: str, message: str, position: int) -> Receipt:
        conversation = await self._pseudonyms.of(session_id)
        [(position, tries, deferred)] = await self._database.run(
            "INSERT INTO receipts (conversation, message, position, arrived) VALUES ($1, $2, $3, $4)"
            " ON CONFLICT (conversation, message) DO UPDATE SET tries = receipts.tries + 1"
            " RETURNING position, tries, deferred",
            conversation,
            message,
            position,
            self._clock(),
        )
        return Receipt(conversation, message, position, tries, bool(deferred))

    @asynccontextmanager
    async def in_order(self, receipt: Receipt, settle_seconds: float = 0) -> AsyncIterator[bool]:
        """Waits until the conversation's earlier messages are done. Yields whether there were any to wait for."""
        try:
            waited = False
            with suppress(UnavailableError):
                await asyncio.sleep(settle_seconds)
                while ahead := await self._ahead_of(receipt):
                    if ahead > MAX_QUEUED:
                        raise BusyError(tr("too many messages of this session arrived at once"))
                    waited = True
                    await asyncio.sleep(_POLL_SECONDS)
            yield waited
        finally:
            with suppress(UnavailableError):
                await self._set("done = 1", receipt)

    async def latest(self, session_id: str, before: int) -> str:
        """The last message ahead of that position. Empty if there is none."""
        rows = await self._database.run(
            "SELECT message FROM receipts WHERE conversation = $1 AND position < $2 ORDER BY position DESC LIMIT 1",
            await self._pseudonyms.of(session_id),
            before,
        )
        return str(rows[0][0]) if rows else ""

    async def defer(self, receipt: Receipt) -> bool:
        """True for just one caller, who must then send the reply."""
        statement = f"UPDATE receipts SET deferred = 1 WHERE {_THIS} AND deferred = 0 RETURNING 1"
        return bool(await self._database.run(statement, receipt.conversation, receipt.message))

    async def hand_off(self, receipt: Receipt, position: int) -> None:
        """Leaves the messages up to that position to a person."""
        await self._set("handed_off_at = $3", receipt, position)

    async def is_handed_off(self, receipt: Receipt) -> bool:
        statement = "SELECT 1 FROM receipts WHERE conversation = $1 AND handed_off_at > $2 LIMIT 1"
        return bool(await self._database.run(statement, receipt.conversation, receipt.position))

    async def sweep(self) -> None:
        await self._database.run("DELETE FROM receipts WHERE arrived < $1", self._clock() - _KEPT_SECONDS)

    async def _ahead_of(self, receipt: Receipt) -> int:
        [(count,)] = await self._database.run(
            "SELECT count(*) FROM receipts WHERE conversation = $1 AND position < $2 AND done = 0 AND arrived > $3",
            receipt.conversation,
            receipt.position,
            self._clock() - _LEASE_SECONDS,
        )
        return int(count)

    async def _set(self, change: str, receipt: Receipt, *values: object) -> None:
        statement = f"UPDATE receipts SET {change} WHERE {_THIS}"
        await self._database.run(statement, receipt.conversation, receipt.message, *values)
