"""Long loops that share the event loop with turns."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterable
from typing import TypeVar

Item = TypeVar("Item")

_SLICE_SECONDS = 0.001


async def in_slices(items: Iterable[Item]) -> AsyncIterator[Item]:
    """Yields to the event loop every millisecond. A thread would hold the GIL for five at a time."""
    until = time.perf_counter() + _SLICE_SECONDS
    for item in items:
        yield item
        if time.perf_counter() > until:
            await asyncio.sleep(0)
            until = time.perf_counter() + _SLICE_SECONDS
