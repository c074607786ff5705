"""A lock with a bounded queue, so that calls waiting for it cannot use up a service's limit on calls in flight."""

import asyncio

from botmux.errors import BusyError
from botmux.messages import Lazy, tr

MAX_WAITING = 64


class Lane:
    def __init__(self, what: str | Lazy) -> None:
        """`what` names the calls, for the refusal."""
        self._what, self._lock = what, asyncio.Lock()
        # The number of waiting calls, plus the one that holds the lock.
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
