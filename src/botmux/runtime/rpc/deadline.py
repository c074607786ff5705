"""Passes a caller's deadline on to the calls made on its behalf."""

import time
from contextvars import ContextVar

_DEADLINE: ContextVar[float | None] = ContextVar("deadline", default=None)
# The share of the deadline that is passed on. The rest leaves the router time to reply "unavailable".
_SHARE = 0.9


def set_time_left(seconds: float | None) -> None:
    _DEADLINE.set(None if seconds is None else time.monotonic() + seconds)


def timeout(at_most: float) -> float:
    deadline = _DEADLINE.get()
    return at_most if deadline is None else max(0.0, min(at_most, _SHARE * (deadline - time.monotonic())))
