"""Runs `botmux serve` in other processes, and starts one again if it dies."""

import asyncio
import logging
import os
import secrets
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import Mapping, Sequence
from contextlib import suppress

from botmux.errors import BotmuxError
from botmux.messages import tr
from botmux.runtime.rpc.host import GRACE_SECONDS
from botmux.runtime.rpc.replicas import Dialing

_RESTART_SECONDS = 2
_log = logging.getLogger(__name__)


class _Child:
    def __init__(self, name: str, arguments: Sequence[str], environment: Mapping[str, str], port: int) -> None:
        self._name, self._arguments, self._environment = name, arguments, environment
        self._process: Process | None = None
        self._keeper: asyncio.Task[None] | None = None
        self.address = f":{port}"

    async def start(self) -> None:
        if not await self._spawn():
            raise BotmuxError(tr("{name} did not start.", name=self._name))
        self._keeper = asyncio.create_task(self._keep_running())

    async def _spawn(self) -> bool:
        """Whether it came up. It stops by itself when its standard input closes, so it never outlives its parent."""
        self._process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "botmux", "serve", "--no-build", "--until-eof"),
            *("--port", self.address.rpartition(":")[2], *self._arguments),
            stdin=PIPE,
            stdout=PIPE,
            env=dict(self._environment),
            # Ctrl-C reaches the parent alone, which finishes its calls before the bots stop.
            start_new_session=True,
        )
        assert self._process.stdout
        announced = (await self._process.stdout.readline()).decode().split()
        if announced:  # In every language, the first line ends with the address.
            self.address = announced[-1]
        return bool(announced)

    async def _keep_running(self) -> None:
        while self._process:
            _log.error("%s stopped with status %s; starting it again", self._name, await self._process.wait())
            await asyncio.sleep(_RESTART_SECONDS)
            await self._spawn()

    async def stop(self) -> None:
        if self._keeper:
            self._keeper.cancel()
        if self._process and self._process.returncode is None:
            with suppress(ProcessLookupError):
                self._process.terminate()
            try:
                await asyncio.wait_for(self._process.wait(), GRACE_SECONDS + 2)
            except TimeoutError:
                self._process.kill()


class Children:
    """`arguments` are those that every child gets, the folder last."""

    def __init__(self, arguments: Sequence[str]) -> None:
        self._arguments = arguments
        self._all: list[_Child] = []
        self._bots: dict[str, _Child] = {}
        # Any user of this machine can reach loopback, and a bot's Commit runs actions.
        self._dialing = Dialing(secrets.token_hex(24))

    async def bot(self, name: str) -> tuple[str, Dialing]:
        if name not in self._bots:
            own = ("BOTMUX_TLS_", "BOTMUX_API_KEYS", "BOTMUX_ADMIN_KEY", "PROMETHEUS_MULTIPROC_DIR")
            environment = {variable: value for variable, value in os.environ.items() if not variable.startswith(own)}
            environment["BOTMUX_SERVICE_KEY"] = self._dialing.key
            self._bots[name] = await self._start(tr("the {name} bot", name=name), ("--only", name), environment, 0)
        return self._bots[name].address, self._dialing

    async def worker(self, arguments: Sequence[str], port: int) -> None:
        await self._start(tr("a worker"), arguments, os.environ, port)

    async def _start(self, name: str, arguments: Sequence[str], environment: Mapping[str, str], port: int) -> _Child:
        self._all.append(child := _Child(name, (*arguments, *self._arguments), environment, port))
        await child.start()
        return child

    async def aclose(self) -> None:
        await asyncio.gather(*(child.stop() for child in self._all))
