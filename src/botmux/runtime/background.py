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
    """Does the work after each pause while the block runs. A run of failures is logged once, and ends nothing."""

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

    # Not the context of whichever call happened to start it, with that call's deadline.
    task = asyncio.create_task(repeat(), context=Context())
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])
