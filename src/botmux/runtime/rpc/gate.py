"""Admission control: rate limiting for each caller, and load shedding for the service."""

import math
import time
from collections.abc import Callable

from botmux.errors import BusyError
from botmux.messages import tr
from botmux.runtime.rpc.access import Access, Caller, Staff
from botmux.runtime.rpc.backlog import Backlog
from botmux.runtime.rpc.roles import STAFF_ROLES
from botmux.runtime.telemetry import metrics

DEFAULT_RATE = 1000


class Gate:
    """One for each process, shared by gRPC and HTTP. Health checks do not pass through it."""

    def __init__(
        self,
        access: Access | None = None,
        rate: float | None = None,
        max_in_flight: float = math.inf,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        """`rate` is calls a second for each client. Left out, it applies only to callers with a key or certificate."""
        self.access = access or Access()
        # A router sets it once its database is open.
        self.staff: Staff | None = None
        self._rate, self._max_in_flight, self._clock = rate, max_in_flight, clock
        self._in_flight, self.backlog = 0, Backlog()
        # Each caller's theoretical arrival time, as in the generic cell rate algorithm.
        self._due: dict[str, float] = {}

    def enter(self, caller: Caller) -> None:
        """Admits or refuses a call. Staff are never shed, so that they can fix an overload."""
        self.backlog.arrivals += 1
        if self._in_flight >= self._max_in_flight and caller.role not in STAFF_ROLES:
            self.backlog.refused_at = time.monotonic()
            metrics.REFUSED.labels("load").inc()
            raise BusyError(tr("the service is overloaded. Try again shortly"))
        if caller.role == "client" and (rate := self._rate or (caller.name and DEFAULT_RATE)):
            now = self._clock()
            due = max(self._due.get(caller.name, now), now)
            # A burst of one second's calls is let through.
            if due - now >= 1:
                metrics.REFUSED.labels("rate").inc()
                raise BusyError(tr("over the limit of {rate:g} calls a second", rate=rate))
            self._due[caller.name] = due + 1 / rate
        if not self._in_flight:
            self.backlog.busy()
        self._in_flight += 1
        metrics.IN_FLIGHT.set(self._in_flight)

    def leave(self) -> None:
        self._in_flight -= 1
        if not self._in_flight:
            self.backlog.idle()
        metrics.IN_FLIGHT.set(self._in_flight)
