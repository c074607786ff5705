"""A circuit breaker: stops calling what keeps failing, and tries it again now and then."""

import time
from collections.abc import Callable

_FAILURES_TO_OPEN = 3
_PAUSE_SECONDS = 1.0


class CircuitBreaker:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._failures = 0
        self._next_try = 0.0

    @property
    def is_open(self) -> bool:
        return self._failures >= _FAILURES_TO_OPEN

    def allows(self) -> bool:
        return not self.is_open or self._clock() >= self._next_try

    def calling(self, seconds: float) -> None:
        """Records the start of a call. While the breaker is open, no other probe is allowed for this long."""
        if self.is_open:
            self._next_try = self._clock() + seconds

    def succeeded(self) -> None:
        self._failures = 0

    def failed(self) -> None:
        self._failures += 1
        self._next_try = self._clock() + _PAUSE_SECONDS
