"""Drains gRPC's hidden queue of calls, so that load shedding can count them.

gRPC delivers one call per iteration of the event loop, so on a busy loop the others wait uncounted. A busy service
therefore pauses its admitted calls briefly now and then, which lets the whole queue arrive.
"""

import asyncio
import math
import time

_EVERY_SECONDS = 0.25
# The utilisation since the last drain above which the service counts as busy.
_BUSY = 0.5
# The lengths of a pause. The longer is for overload, when gRPC's thread may have to wait for a core.
_PAUSE_SECONDS, _LONG_PAUSE_SECONDS = 0.002, 0.02
# Calls that arrive this much faster than the average rate are taken to come from the queue.
_FASTER = 1.25


class Backlog:
    def __init__(self) -> None:
        self.arrivals, self.refused_at = 0, -math.inf
        self._draining: asyncio.Task[None] | None = None
        self._counted_from = self._last_drain = self._busy_since = time.monotonic()
        self._busy_seconds = self._rate = 0.0

    def busy(self) -> None:
        self._busy_since = time.monotonic()

    def idle(self) -> None:
        self._busy_seconds += time.monotonic() - self._busy_since

    def hold(self) -> "asyncio.Future[None] | None":
        """The pause that a newly admitted call must await, if any."""
        now = time.monotonic()
        if self._draining is None and (seconds := now - self._last_drain) > _EVERY_SECONDS:
            self._rate += (self.arrivals / (now - self._counted_from) - self._rate) / 4
            if self._busy_seconds + now - self._busy_since > _BUSY * seconds:
                self._draining = asyncio.create_task(self._drain())
            self.arrivals, self._counted_from = 0, now
            self._start_over()
        return self._draining and asyncio.shield(self._draining)

    async def _drain(self) -> None:
        slow = 0
        while (now := time.monotonic()) < self._last_drain + _EVERY_SECONDS:
            before, overloaded = self.arrivals, now - self.refused_at < 4 * _EVERY_SECONDS
            await asyncio.sleep(pause := _LONG_PAUSE_SECONDS if overloaded else _PAUSE_SECONDS)
            slow = 0 if self.arrivals - before > _FASTER * self._rate * pause else slow + 1
            if slow > overloaded:
                break
        self._draining = None
        self._start_over()

    def _start_over(self) -> None:
        self._last_drain = self._busy_since = time.monotonic()
        self._busy_seconds = 0
