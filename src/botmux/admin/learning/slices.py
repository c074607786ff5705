"""Long loops that share the event loop with turns."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterable
from typing import TypeVar

Item = TypeVar("Item")

_SLICE_SECONDS = 0.001


async def in_slices(items: Iterable[Item]) -> AsyncIterator[Item]:
    """Lets turns run after each millisecond. On a thread the loop would keep the GIL from them for five."""
    until = time.perf_counter() + _SLICE_SECONDS
    for item in items:
        yield item
        if time.perf_counter() > until:
            await asyncio.sleep(0)
            until = time.perf_counter() + _SLICE_SECONDS
