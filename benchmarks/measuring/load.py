"""The one way that every server is loaded and timed."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack
from dataclasses import dataclass

import uvloop

from botmux.v1.router_pb2 import AskResponse

from .processes import Server

CALLERS = 16
_MOST_ALONE = 500
# botmux writes its log twice a second, and that work belongs to the turns.
_SETTLE_SECONDS = 0.6

Ask = Callable[[str], Awaitable[AskResponse]]
# Opens a connection of its own for one caller.
Connect = Callable[[], AbstractAsyncContextManager[Ask]]


@dataclass(frozen=True)
class Speed:
    p50_ms: float
    p99_ms: float
    cpu_ms: float
    turns_a_second: float
    memory_mb: float
    start_seconds: float


@dataclass(frozen=True)
class Load:
    speed: Speed
    # One for each message, in order.
    replies: list[AskResponse]
    # Of the first messages, which were sent one at a time.
    latencies_ms: list[float]


def percentile(values: Sequence[float], percent: float) -> float:
    """By nearest rank, so it is always a value that was seen."""
    return sorted(values)[max(0, math.ceil(len(values) * percent / 100) - 1)]


async def _load(server: Server, connect: Connect, messages: Sequence[str]) -> Load:
    # Joined messages are none of the measured ones, and no stored question, so they take a server's longest path.
    warm_ups = [f"{messages[number % len(messages)]} {messages[-1]}" for number in range(CALLERS)]
    alone = min(math.ceil(len(messages) / 3), _MOST_ALONE)
    replies, latencies, waiting = [AskResponse()] * len(messages), [], iter(range(alone, len(messages)))

    async def keep_asking(ask: Ask) -> None:
        for number in waiting:
            replies[number] = await ask(messages[number])

    async with AsyncExitStack() as stack:
        callers = [await stack.enter_async_context(connect())]
        await callers[0](warm_ups[0])
        start_seconds = time.perf_counter() - server.launched
        callers += [await stack.enter_async_context(connect()) for _ in range(CALLERS - 1)]
        await asyncio.gather(*(ask(text) for ask, text in zip(callers, warm_ups, strict=True)))
        for number in range(alone):
            sent = time.perf_counter()
            replies[number] = await callers[0](messages[number])
            latencies.append(1e3 * (time.perf_counter() - sent))
        await asyncio.sleep(_SETTLE_SECONDS)
        cpu_before, began = server.cpu_seconds(), time.perf_counter()
        await asyncio.gather(*map(keep_asking, callers))
        seconds, count = time.perf_counter() - began, len(messages) - alone
        await asyncio.sleep(_SETTLE_SECONDS)
        cpu_ms = 1e3 * (server.cpu_seconds() - cpu_before) / count
    p50, p99 = percentile(latencies, 50), percentile(latencies, 99)
    return Load(Speed(p50, p99, cpu_ms, count / seconds, server.memory_mb(), start_seconds), replies, latencies)


def load(server: Server, connect: Connect, messages: Sequence[str]) -> Load:
    """Sends each message once: the first ones alone, for the latency, and the rest from all callers, for the CPU."""
    if len(messages) < 2:
        raise ValueError("a measurement needs two messages or more")
    return uvloop.run(_load(server, connect, messages))
