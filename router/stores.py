"""Opens the router's stores."""

import logging
import time
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, aclosing, asynccontextmanager, suppress
from dataclasses import dataclass

from botmux.content.editing.log import adopt_local_edits
from botmux.errors import UnavailableError
from botmux.router.actions import ledger
from botmux.router.actions.unsaved import UnsavedSessions
from botmux.router.canary import records as canaries
from botmux.router.forgetting import Forgetting
from botmux.router.handoff import tables as handoff_tables
from botmux.router.handoff.records import Handoffs
from botmux.router.handoff.watch import POLL_SECONDS
from botmux.router.judge import budget
from botmux.router.log import summaries
from botmux.router.log import turns as log
from botmux.router.log.pseudonyms import Pseudonyms
from botmux.router.sessions.sqlite import SqliteSessions
from botmux.router.sessions.store import SessionStore
from botmux.runtime.background import repeating
from botmux.runtime.stores.database import Database, migrate
from botmux.runtime.stores.location import Location, open_database

_FLUSH_SECONDS = 0.5
_SWEEP_SECONDS = 60
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Stores:
    sessions: SessionStore
    unsaved: UnsavedSessions
    database: Database
    ledger: ledger.Ledger
    log: log.ConversationLog
    canaries: canaries.Canaries
    handoffs: Handoffs
    forget: Forgetting
    pseudonyms: Pseudonyms
    # Seconds since 1970. Tests and scripted conversations set their own.
    clock: Callable[[], float]

    async def sweep(self) -> None:
        await self.sessions.sweep()
        await self.ledger.sweep()
        await self.log.sweep()
        await self.handoffs.sweep(self.log.policy.days)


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
        for schema in (
            ledger.SCHEMA,
            log.SCHEMA,
            summaries.SCHEMA,
            canaries.SCHEMA,
            handoff_tables.SCHEMA,
            budget.SCHEMA,
        ):
            await migrate(database, schema)
        await adopt_local_edits(location, database)
        pseudonyms = Pseudonyms(sessions)
        turns = log.ConversationLog(database, pseudonyms, policy or log.LogPolicy(days=0), clock)
        stores = Stores(
            sessions,
            UnsavedSessions(sessions),
            database,
            ledger.Ledger(database, pseudonyms, clock),
            turns,
            canaries.Canaries(database, clock),
            Handoffs(database, clock),
            Forgetting(sessions, database, turns),
            pseudonyms,
            clock,
        )
        await stack.enter_async_context(repeating("watching hand-offs", POLL_SECONDS, stores.handoffs.watch.poll))
        if policy:
            try:
                await pseudonyms.share_key()
            except UnavailableError as error:  # Questions can be answered without it, but its operator must hear why.
                _log.error("%s", error)
            await stack.enter_async_context(repeating("reaching the sessions", _SWEEP_SECONDS, pseudonyms.share_key))
            stack.push_async_callback(_flush_if_possible, stores)
            await stack.enter_async_context(repeating("writing the log", _FLUSH_SECONDS, stores.log.flush))
            await stack.enter_async_context(repeating("storing sessions", _FLUSH_SECONDS, stores.unsaved.flush))
            await stack.enter_async_context(repeating("recording outcomes", _FLUSH_SECONDS, stores.ledger.flush))
            await stack.enter_async_context(repeating("deleting old records", _SWEEP_SECONDS, stores.sweep))
        yield stores
