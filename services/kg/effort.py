"""Tells a quick turn from a slow one as it runs. Handing a turn to a thread costs a third as much as a quick turn."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

# In facts read from the store: a millisecond or two.
QUICK = 400
_left: ContextVar[int | None] = ContextVar("left", default=None)


class SlowTurnError(Exception):
    """The turn must be run again, off the event loop."""


@contextmanager
def quickly() -> Iterator[None]:
    token = _left.set(QUICK)
    try:
        yield
    finally:
        _left.reset(token)


def spend(facts: int) -> None:
    """Called before the work is done. Outside `quickly` there is no limit."""
    if (left := _left.get()) is not None:
        if facts > left:
            raise SlowTurnError
        _left.set(left - facts)
