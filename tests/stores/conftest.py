import asyncio
from contextlib import AsyncExitStack

import pytest

from botmux.router.log.turns import LogPolicy
from botmux.router.stores import open_stores
from botmux.runtime.stores.location import Location


class Opened:
    """Any number of routers' stores at one location, under a clock that the test sets."""

    def __init__(self, location):
        self.location, self.now = location, 1_800_000_000.0
        self._runner, self._stack = asyncio.Runner(), AsyncExitStack()
        self.run = self._runner.run

    def stores(self, days=30, mask=True):
        opening = open_stores(self.location, LogPolicy(days, mask), lambda: self.now)
        return self.run(self._stack.enter_async_context(opening))

    def together(self, *calls):
        async def all_of_them():
            return await asyncio.gather(*calls)

        return self.run(all_of_them())

    def close(self):
        self.run(self._stack.aclose())
        self._runner.close()


@pytest.fixture
def opened(location):
    yield (opened := Opened(location))
    opened.close()


@pytest.fixture
def elsewhere(tmp_path):
    """Another installation, in SQLite."""
    yield (opened := Opened(Location(tmp_path / "elsewhere")))
    opened.close()


@pytest.fixture
def opened_real(real_location):
    yield (opened := Opened(real_location))
    opened.close()
