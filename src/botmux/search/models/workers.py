"""Threads for slow steps, so that the event loop stays free for health checks and quick turns."""

import asyncio
import math
import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar, copy_context
from pathlib import Path
from typing import TypeVar, TypeVarTuple

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")

# Turns of the event loop for which brief work waits for more of its kind. gRPC takes about four to hand over a call.
_ROUNDS = 16
_MOST_TOGETHER = 16
# What brief work may spend on the event loop, in units of about 4 microseconds: reading one fact from the graph.
BUDGET = 400
_left: ContextVar[int | None] = ContextVar("left", default=None)


class SlowTurnError(Exception):
    """Work that began on the event loop went over budget, and must be run again on a thread."""


@contextmanager
def quickly() -> Iterator[None]:
    token = _left.set(BUDGET)
    try:
        yield
    finally:
        _left.reset(token)


def spend(cost: int) -> None:
    """Called before a step whose cost depends on the data. Only for work that is safe to run twice."""
    if (left := _left.get()) is not None:
        if cost > left:
            raise SlowTurnError
        _left.set(left - cost)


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
        self._gathering: asyncio.Task[None] | None = None
        self._gathered = self._rounds = 0

    async def run(
        self, function: Callable[[*Arguments], Result], *arguments: *Arguments, brief: bool = False
    ) -> Result:
        """`brief` work takes a few milliseconds, to which handing it to a thread would add a tenth or more.

        So it runs on the event loop, and goes to a thread only in a backlog or when it exceeds BUDGET. A model and
        the Python around it evict each other from the CPU's cache, so the brief work of concurrent turns is batched.
        """
        if brief and self._gathered < _MOST_TOGETHER:
            if self._gathering is None or self._gathering.done():
                self._gathering = asyncio.create_task(self._gather())
            self._gathered, self._rounds = self._gathered + 1, 0
            await asyncio.shield(self._gathering)
            with suppress(SlowTurnError):
                with quickly():
                    result = function(*arguments)
                await asyncio.sleep(0)
                return result
        return await asyncio.get_running_loop().run_in_executor(self._pool, copy_context().run, function, *arguments)

    async def _gather(self) -> None:
        try:
            while self._rounds < _ROUNDS and self._gathered < _MOST_TOGETHER:
                self._rounds += 1
                await asyncio.sleep(0)
        finally:
            self._gathered = 0
