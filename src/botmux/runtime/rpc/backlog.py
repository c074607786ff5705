"""Brings the calls that wait inside gRPC into view, so that those past the limit can be refused.

gRPC hands over one call for each turn of the event loop. While turns keep the loop busy, the others queue where nothing
can count them, and only one seems to be under way. So a busy service now and then holds its calls for a moment, in
which the whole queue is handed over.
"""

import asyncio
import math
import time

_EVERY_SECONDS = 0.25
# Of the time since the last look, the share in which calls were under way.
_BUSY = 0.5
# The longer moment is for an overload, in which gRPC's thread may have to wait for a core.
_MOMENT_SECONDS, _LONG_MOMENT_SECONDS = 0.002, 0.02
# While calls are handed over this much faster than they come on average, they are from the queue.
_FASTER = 1.25


class Backlog:
    def __init__(self) -> None:
        self.arrivals, self.refused_at = 0, -math.inf
        self._looking: asyncio.Task[None] | None = None
        self._counted_from = self._looked = self._busy_since = time.monotonic()
        self._busy_seconds = self._rate = 0.0

    def busy(self) -> None:
        self._busy_since = time.monotonic()

    def idle(self) -> None:
        self._busy_seconds += time.monotonic() - self._busy_since

    def hold(self) -> "asyncio.Future[None] | None":
        """What a call that was just let in must wait for, if anything."""
        now = time.monotonic()
        if self._looking is None and (seconds := now - self._looked) > _EVERY_SECONDS:
            self._rate += (self.arrivals / (now - self._counted_from) - self._rate) / 4
            if self._busy_seconds + now - self._busy_since > _BUSY * seconds:
                self._looking = asyncio.create_task(self._look())
            self.arrivals, self._counted_from = 0, now
            self._start_over()
        return self._looking and asyncio.shield(self._looking)

    async def _look(self) -> None:
        slow = 0
        while (now := time.monotonic()) < self._looked + _EVERY_SECONDS:
            before, overloaded = self.arrivals, now - self.refused_at < 4 * _EVERY_SECONDS
            await asyncio.sleep(moment := _LONG_MOMENT_SECONDS if overloaded else _MOMENT_SECONDS)
            slow = 0 if self.arrivals - before > _FASTER * self._rate * moment else slow + 1
            if slow > overloaded:
                break
        self._looking = None
        self._start_over()

    def _start_over(self) -> None:
        self._looked = self._busy_since = time.monotonic()
        self._busy_seconds = 0
