"""Brings the calls that wait inside gRPC into view, so that those past the limit can be refused.

gRPC hands over one call for each turn of the event loop. While turns keep the loop busy, the others queue where nothing
can count them, and only one seems to be under way. So a busy service now and then holds its calls for a moment, in
which the whole queue is handed over.
"""

import asyncio
import time

_EVERY_SECONDS = 0.25
# Of the time since the last look, the share in which calls were under way.
_BUSY = 0.5
_MOMENT_SECONDS = 0.002
# While calls arrive this much faster than they were being served, they come from the queue.
_FASTER = 1.5


class Backlog:
    def __init__(self) -> None:
        self.arrivals = 0
        self._looking: asyncio.Task[None] | None = None
        self._start_over()

    def busy(self) -> None:
        self._busy_since = time.monotonic()

    def idle(self) -> None:
        self._busy_seconds += time.monotonic() - self._busy_since

    def hold(self) -> "asyncio.Future[None] | None":
        """What a call that was just let in must wait for, if anything."""
        now = time.monotonic()
        if self._looking is None and (seconds := now - self._looked) > _EVERY_SECONDS:
            if self._busy_seconds + now - self._busy_since > _BUSY * seconds:
                self._looking = asyncio.create_task(self._look(self.arrivals / seconds))
            self._start_over()
        return self._looking and asyncio.shield(self._looking)

    async def _look(self, usual_rate: float) -> None:
        while time.monotonic() < self._looked + _EVERY_SECONDS:
            self.arrivals = 0
            await asyncio.sleep(_MOMENT_SECONDS)
            if self.arrivals <= _FASTER * usual_rate * _MOMENT_SECONDS:
                break
        self._looking = None
        self._start_over()

    def _start_over(self) -> None:
        self._looked = self._busy_since = time.monotonic()
        self._busy_seconds, self.arrivals = 0.0, 0
