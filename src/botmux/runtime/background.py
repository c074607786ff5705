"""Work that a service repeats for as long as it runs."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from contextvars import Context

from botmux.errors import BotmuxError

_log = logging.getLogger(__name__)


@asynccontextmanager
async def repeating(what: str, seconds: float, work: Callable[[], Awaitable[object]]) -> AsyncIterator[None]:
    """Runs `work` periodically while the block runs. It goes on after failures, and logs a streak of them once."""

    async def repeat() -> None:
        failing = False
        while True:
            await asyncio.sleep(seconds)
            try:
                await work()
            except Exception as error:
                if not failing:
                    known = isinstance(error, BotmuxError)
                    _log.error("%s failed: %s", what, error if known else "a fault", exc_info=not known)
                failing = True
            else:
                if failing:
                    _log.warning("%s works again", what)
                failing = False

    # An empty context, so that it does not inherit the deadline of the call that started it.
    task = asyncio.create_task(repeat(), context=Context())
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])
