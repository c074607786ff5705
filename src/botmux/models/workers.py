"""Threads for slow steps, so that the event loop stays free for health checks and quick turns."""

import asyncio
import math
import os
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import TypeVar, TypeVarTuple

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")

# Seconds for which brief work of one kind may keep the event loop from its sockets.
_MOST_HELD = 0.05


def usable_cores() -> int:
    """The cores that this process may use, which in a container is the cgroup's quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        return min(cores, math.ceil(int(quota) / int(period)))
    return cores


class Workers:
    """A queue of its own for one kind of work, so that slow work never delays quick work."""

    def __init__(self, name: str, threads: int | None = None) -> None:
        self._pool = ThreadPoolExecutor(threads or usable_cores(), name)
        self._held = 0.0

    async def run(
        self, function: Callable[[*Arguments], Result], *arguments: *Arguments, brief: bool = False
    ) -> Result:
        """`brief` work takes a few milliseconds, to which handing it to a thread would add a tenth or more.

        So it runs on the event loop, and only a backlog goes to the threads.
        """
        loop = asyncio.get_running_loop()
        loop.call_soon(self._release)
        if not brief or self._held >= _MOST_HELD:
            return await loop.run_in_executor(self._pool, function, *arguments)
        started = time.monotonic()
        try:
            return function(*arguments)
        finally:
            self._held += time.monotonic() - started

    def _release(self) -> None:
        self._held = 0.0
