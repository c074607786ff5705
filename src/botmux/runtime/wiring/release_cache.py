"""A bot service that answers from whichever release a request names, so that it and the router never disagree."""

import asyncio
import logging
import time
from contextlib import suppress
from dataclasses import dataclass

from botmux.errors import BotmuxError, NotFoundError
from botmux.messages import tr
from botmux.runtime.release.store import Release, ReleaseStore
from botmux.runtime.rpc.api import Repeated
from botmux.runtime.rpc.bot_server import BotHandlers
from botmux.runtime.telemetry import metrics
from botmux.runtime.wiring.loading import Loader, free_unused, warm_up
from botmux.v1.bot_pb2 import (
    CommitRequest,
    CommitResponse,
    CompleteRequest,
    CompleteResponse,
    DescribeRequest,
    DescribeResponse,
    ProposeRequest,
    ProposeResponse,
)

# The stable release, a canary, and one that is taking over from either.
_MOST_LOADED = 3
_IDLE_SECONDS = 120
_RETRY_SECONDS = 5
_log = logging.getLogger(__name__)


@dataclass
class _Slot:
    handlers: asyncio.Task[BotHandlers]
    used: float


class ReleaseCache:
    """With no store it has the one release, whatever is asked for."""

    def __init__(self, name: str, first: Release, store: ReleaseStore | None, loader: Loader) -> None:
        self._name, self._first, self._store, self._loader = name, first, store, loader
        self._slots: dict[str, _Slot] = {}

    async def describe(self, request: DescribeRequest) -> DescribeResponse:
        return await (await self.of(request.release)).describe(request)

    async def propose(self, request: ProposeRequest) -> ProposeResponse:
        return await (await self.of(request.release)).propose(request)

    def propose_each(self) -> Repeated:
        return Repeated(self.propose)

    async def commit(self, request: CommitRequest) -> CommitResponse:
        return await (await self.of(request.release)).commit(request)

    async def complete(self, request: CompleteRequest) -> CompleteResponse:
        return await (await self.of(request.release)).complete(request)

    async def of(self, release_id: str) -> BotHandlers:
        if release_id not in self._slots:
            release_id = self._own_id(release_id)
        if release_id not in self._slots:
            self._slots[release_id] = _Slot(asyncio.create_task(self._load(release_id)), 0)
        slot = self._slots[release_id]
        slot.used = time.monotonic()
        return slot.handlers.result() if slot.handlers.done() else await asyncio.shield(slot.handlers)

    async def tidy(self) -> None:
        """Drops the releases that nobody asks for, but for the last one used."""
        by_use = sorted(self._slots, key=lambda release_id: -self._slots[release_id].used)
        idle = [old for old in by_use[1:] if self._slots[old].used < time.monotonic() - _IDLE_SECONDS]
        if dropped := {*idle, *by_use[_MOST_LOADED:]}:
            self._slots = {release_id: slot for release_id, slot in self._slots.items() if release_id not in dropped}
            free_unused()

    def _own_id(self, wanted: str) -> str:
        if self._store is None:
            return self._first.id
        with suppress(NotFoundError):
            return self._store.folder_of(wanted).name
        return self._store.current_id() or self._first.id

    async def _load(self, release_id: str) -> BotHandlers:
        try:
            release = self._store.named(release_id) if self._store else self._first
            bot = await self._loader.bot(release, self._name)
            await warm_up(bot, release.manifest.settings.languages)
        except Exception as error:
            known = isinstance(error, BotmuxError)
            _log.error("cannot load release %s: %s", release_id, error if known else "a fault", exc_info=not known)
            metrics.RELOADS.labels("failed").inc()
            asyncio.get_running_loop().call_later(_RETRY_SECONDS, lambda: self._slots.pop(release_id, None))
            raise BotmuxError(
                str(error) if known else tr("release {release_id} cannot be loaded", release_id=release_id)
            ) from None
        await self.tidy()
        return BotHandlers(bot, release_id)
