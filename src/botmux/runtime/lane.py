"""A lock with a short queue, so that the calls waiting for one thing cannot take all of a service's places."""

import asyncio

from botmux.errors import BusyError
from botmux.messages import Lazy, tr

MAX_WAITING = 64


class Lane:
    def __init__(self, what: str | Lazy) -> None:
        """`what` names the calls, for the refusal."""
        self._what, self._lock = what, asyncio.Lock()
        # Those that wait, and the one that has the lock.
        self.calls = 0

    async def __aenter__(self) -> None:
        if self.calls > MAX_WAITING:
            raise BusyError(tr("too many {what} are under way. Try again shortly", what=self._what))
        self.calls += 1
        try:
            await self._lock.acquire()
        except asyncio.CancelledError:
            self.calls -= 1
            raise

    async def __aexit__(self, *_: object) -> None:
        self.calls -= 1
        self._lock.release()
