"""Opens the router's stores."""

import time
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from botmux.router.ledger import Ledger, SqliteLedger
from botmux.router.sessions import SessionStore, SqliteSessions
from botmux.settings.router import RouterSettings


@dataclass(frozen=True)
class Stores:
    sessions: SessionStore
    ledger: Ledger
    # Seconds since 1970. Tests and scripted conversations set their own.
    clock: Callable[[], float] = time.time


@asynccontextmanager
async def open_stores(
    folder: Path | None, settings: RouterSettings, clock: Callable[[], float] = time.time
) -> AsyncIterator[Stores]:
    """In the folder, or in memory if there is none."""
    async with AsyncExitStack() as stack:
        sessions = SqliteSessions(
            folder / "sessions.db" if folder else ":memory:", 60 * settings.session_minutes, clock
        )
        stack.callback(sessions.close)
        ledger = SqliteLedger(folder / "actions.db" if folder else ":memory:", clock)
        stack.push_async_callback(ledger.close)
        yield Stores(sessions, ledger, clock)
