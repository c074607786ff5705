"""Runs each bot in a process of its own, and starts it again if it dies."""

import asyncio
import logging
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress

from botmux.errors import BotmuxError
from botmux.release.store import Release
from botmux.rpc.host import GRACE_SECONDS

_RESTART_SECONDS = 2
_log = logging.getLogger(__name__)


class _BotProcess:
    def __init__(self, release: Release, name: str) -> None:
        self._release, self.name = release, name
        self._process: Process | None = None
        self.address = "127.0.0.1:0"

    async def start(self) -> bool:
        """Whether it came up. It stops by itself when its standard input closes, so it never outlives the router."""
        self._process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "botmux", "serve", "--only", self.name, "--until-eof"),
            *("--port", self.address.rpartition(":")[2], "--", str(self._release.folder)),
            stdin=PIPE,
            stdout=PIPE,
            # Ctrl-C reaches the router alone, which finishes its calls before the bots stop.
            start_new_session=True,
        )
        assert self._process.stdout
        announced = (await self._process.stdout.readline()).decode().split()
        if announced:
            self.address = announced[-1]
        return bool(announced)

    async def keep_running(self) -> None:
        while self._process:
            _log.error("the %s bot stopped with status %s; starting it again", self.name, await self._process.wait())
            await asyncio.sleep(_RESTART_SECONDS)
            await self.start()

    async def stop(self) -> None:
        if self._process and self._process.returncode is None:
            with suppress(ProcessLookupError):
                self._process.terminate()
            try:
                await asyncio.wait_for(self._process.wait(), GRACE_SECONDS + 2)
            except TimeoutError:
                self._process.kill()


@asynccontextmanager
async def bot_processes(release: Release, names: Sequence[str]) -> AsyncIterator[dict[str, str]]:
    """Yields each bot's address, once all are listening."""
    bots = [_BotProcess(release, name) for name in names]
    keepers: list[asyncio.Task[None]] = []
    try:
        for bot, started in zip(bots, await asyncio.gather(*(bot.start() for bot in bots)), strict=True):
            if not started:
                raise BotmuxError(f"the {bot.name} bot did not start.")
        keepers = [asyncio.create_task(bot.keep_running()) for bot in bots]
        yield {bot.name: bot.address for bot in bots}
    finally:
        for keeper in keepers:
            keeper.cancel()
        await asyncio.gather(*(bot.stop() for bot in bots))
