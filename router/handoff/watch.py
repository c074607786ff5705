"""Lets any number of calls wait for a change to a hand-off, for the price of one query that each router repeats.

It polls, since SQLite cannot notify, and PostgreSQL's LISTEN does not pass through a pooler.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

from botmux.errors import BusyError, UnavailableError
from botmux.messages import tr
from botmux.runtime.stores.database import Database

Found = TypeVar("Found")

POLL_SECONDS = 0.2
# In the place of a session's id, for those who wait for a change to any.
ANY_SESSION = ""
MAX_WAITERS = 50_000


class Watch:
    def __init__(self, database: Database) -> None:
        self._database, self._stopped = database, False
        self._waiters: dict[str, set[asyncio.Event]] = {}
        self.waiting = 0
        # The last change that the waiters were woken for. None while there are none.
        self._seen: int | None = None

    async def version(self) -> int:
        """The number of the last change."""
        return int((await self._database.run("SELECT number FROM handoff_counter"))[0][0])

    async def until(self, session_id: str, look: Callable[[], Awaitable[Found]], seconds: float) -> Found:
        """Looks now and after each change to the session, until something is found or the time is up."""
        deadline = asyncio.get_running_loop().time() + seconds
        with self._waiting(session_id) as changed:
            while not (found := await look()) and seconds > 0:
                with suppress(TimeoutError):
                    async with asyncio.timeout_at(deadline):
                        await changed.wait()
                if self._stopped:
                    raise UnavailableError(tr("the router is stopping. Ask again"))
                if not changed.is_set():
                    break
                changed.clear()
        return found

    @contextmanager
    def _waiting(self, session_id: str) -> Iterator[asyncio.Event]:
        if self.waiting >= MAX_WAITERS:
            raise BusyError(tr("over the limit of {limit} calls that wait for messages", limit=MAX_WAITERS))
        events = self._waiters.setdefault(session_id, set())
        events.add(changed := asyncio.Event())
        if self._stopped:
            changed.set()
        self.waiting += 1
        try:
            yield changed
        finally:
            self.waiting -= 1
            events.remove(changed)
            if not events:
                del self._waiters[session_id]

    def wake(self, *session_ids: str) -> None:
        for session_id in (*session_ids, ANY_SESSION):
            for changed in self._waiters.get(session_id, ()):
                changed.set()

    async def poll(self) -> None:
        """Wakes those who wait for what other routers have changed."""
        if not self._waiters:
            self._seen = None
        elif self._seen is None:
            self._seen = await self.version()
            self.wake(*self._waiters)
        elif rows := await self._database.run(
            "SELECT session_id, version FROM handoffs WHERE version > $1", self._seen
        ):
            self._seen = max(version for _, version in rows)
            self.wake(*(session_id for session_id, _ in rows))

    def stop(self) -> None:
        """Sends those who wait to another router, so that they do not hold this one's stop up."""
        self._stopped = True
        self.wake(*self._waiters)
