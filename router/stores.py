"""Opens the router's stores."""

import time
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, aclosing, asynccontextmanager, suppress
from dataclasses import dataclass

from botmux.errors import UnavailableError
from botmux.router.actions import ledger
from botmux.router.actions.unsaved import UnsavedSessions
from botmux.router.canary import records as canaries
from botmux.router.log import turns as log
from botmux.router.sessions.owner import Owner
from botmux.router.sessions.sqlite import SqliteSessions
from botmux.router.sessions.store import SessionStore
from botmux.runtime.background import repeating
from botmux.runtime.stores.database import Database, migrate
from botmux.runtime.stores.location import Location, open_database

_FLUSH_SECONDS = 0.5
_SWEEP_SECONDS = 60


@dataclass(frozen=True)
class Stores:
    sessions: SessionStore
    unsaved: UnsavedSessions
    database: Database
    ledger: ledger.Ledger
    log: log.ConversationLog
    canaries: canaries.Canaries
    # Seconds since 1970. Tests and scripted conversations set their own.
    clock: Callable[[], float]

    async def forget(self, session_id: str, owner: Owner | None) -> None:
        """Deletes all that a session left. With no owner, whoever's it is."""
        if owner:
            owner.check((await self.sessions.load(session_id)).session)
        await self.log.forget(session_id, owner)
        await self.sessions.delete(session_id)

    async def sweep(self) -> None:
        await self.sessions.sweep()
        await self.ledger.sweep()
        await self.log.sweep()


async def _flush_if_possible(stores: Stores) -> None:
    for flush in (stores.unsaved.flush, stores.ledger.flush, stores.log.flush):
        with suppress(UnavailableError):
            await flush()


@asynccontextmanager
async def open_stores(
    location: Location, policy: log.LogPolicy | None = None, clock: Callable[[], float] = time.time
) -> AsyncIterator[Stores]:
    """Only a server has a policy. Without one nothing is logged, and nothing is deleted for its age."""
    async with AsyncExitStack() as stack:
        sessions: SessionStore
        if location.sessions_url:
            from botmux.router.sessions.valkey import RedisSessions

            sessions = await stack.enter_async_context(aclosing(RedisSessions(location.sessions_url, clock)))
        else:
            sessions = await stack.enter_async_context(aclosing(SqliteSessions(location.file("sessions.db"), clock)))
        database = await stack.enter_async_context(open_database(location))
        for schema in (ledger.SCHEMA, log.SCHEMA, canaries.SCHEMA):
            await migrate(database, schema)
        stores = Stores(
            sessions,
            UnsavedSessions(sessions),
            database,
            ledger.Ledger(database, clock),
            log.ConversationLog(database, policy or log.LogPolicy(days=0), clock),
            canaries.Canaries(database, clock),
            clock,
        )
        if policy:
            stack.push_async_callback(_flush_if_possible, stores)
            await stack.enter_async_context(repeating("writing the log", _FLUSH_SECONDS, stores.log.flush))
            await stack.enter_async_context(repeating("storing sessions", _FLUSH_SECONDS, stores.unsaved.flush))
            await stack.enter_async_context(repeating("recording outcomes", _FLUSH_SECONDS, stores.ledger.flush))
            await stack.enter_async_context(repeating("deleting old records", _SWEEP_SECONDS, stores.sweep))
        yield stores
