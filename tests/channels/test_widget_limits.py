from contextlib import ExitStack

import pytest

from botmux.channels.widget.limits import MAX_WAITING_AT_ADDRESS, Limits, RateLimit
from botmux.errors import BusyError


def test_an_allowance_comes_back_evenly_and_idle_keys_are_forgotten():
    now = [0.0]
    limit = RateLimit(6, lambda: now[0])
    for _ in range(6):
        limit.admit("a")
    for now[0] in (10, 20):
        limit.admit("a")
        with pytest.raises(BusyError):
            limit.admit("a")
    now[0] = 80
    limit.admit("b")
    assert list(limit._due) == ["b"]


def test_one_address_holds_only_so_many_calls_open():
    limits = Limits()
    for _ in range(2):
        with ExitStack() as held:
            for _ in range(MAX_WAITING_AT_ADDRESS):
                held.enter_context(limits.waiting("a"))
            with pytest.raises(BusyError):
                held.enter_context(limits.waiting("a"))
            held.enter_context(limits.waiting("b"))
