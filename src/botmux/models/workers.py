"""Threads for slow steps, so that the event loop stays free for health checks and quick turns."""

import asyncio
import math
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import TypeVar, TypeVarTuple

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")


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

    async def run(self, function: Callable[[*Arguments], Result], *arguments: *Arguments) -> Result:
        return await asyncio.get_running_loop().run_in_executor(self._pool, function, *arguments)
