"""How much one visitor, and one address, may ask of one process."""

import time
from collections import Counter, OrderedDict
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from botmux.errors import BusyError
from botmux.messages import tr
from botmux.runtime.telemetry import metrics

_MINUTE = 60
_MOST_KEYS = 100_000
# An office or a mobile network puts many people behind one address.
MAX_WAITING, MAX_WAITING_AT_ADDRESS = 10_000, 200


class RateLimit:
    """The generic cell rate algorithm, for each key. A minute's calls may come at once."""

    def __init__(self, each_minute: int, clock: Callable[[], float]) -> None:
        self._each_minute, self._clock = each_minute, clock
        # Each key's theoretical arrival time, from the least recently admitted.
        self._due: OrderedDict[str, float] = OrderedDict()

    def admit(self, key: str) -> None:
        now, interval = self._clock(), _MINUTE / self._each_minute
        due = max(self._due.get(key, now), now)
        if due - now > _MINUTE - interval / 2:
            metrics.REFUSED.labels("rate").inc()
            raise BusyError(tr("over the limit of {count} a minute", count=self._each_minute))
        self._due[key] = due + interval
        self._due.move_to_end(key)
        while len(self._due) > _MOST_KEYS or next(iter(self._due.values())) <= now:
            self._due.popitem(last=False)


class Limits:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self.visitor_messages, self.visitor_calls = RateLimit(30, clock), RateLimit(300, clock)
        self.address_messages, self.address_calls = RateLimit(300, clock), RateLimit(3000, clock)
        self.address_sessions = RateLimit(60, clock)
        self._waiting: Counter[str] = Counter()
        self._all_waiting = 0

    @contextmanager
    def waiting(self, address: str) -> Iterator[None]:
        """Around a call that is held open."""
        if self._all_waiting >= MAX_WAITING or self._waiting[address] >= MAX_WAITING_AT_ADDRESS:
            metrics.REFUSED.labels("load").inc()
            raise BusyError(tr("too many visitors are waiting for messages"))
        self._waiting[address] += 1
        self._all_waiting += 1
        try:
            yield
        finally:
            self._waiting[address] -= 1
            self._all_waiting -= 1
            if not self._waiting[address]:
                del self._waiting[address]
