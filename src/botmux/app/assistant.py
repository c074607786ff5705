"""Loads a release's router and bots."""

import time
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

from botmux.bots import BUILT_IN, Bot, Part, load_bot
from botmux.models.encoder import Encoder
from botmux.release.store import Release
from botmux.router.conversation import Conversations
from botmux.router.decider import Decider
from botmux.router.front import Front
from botmux.router.stores import open_stores
from botmux.rpc.remote_bot import RemoteBot


def bots_of(release: Release) -> list[str]:
    return [name for name in BUILT_IN if name in release.manifest.parts]


class Parts:
    """The parts of a release that one process loads. They share one encoder."""

    def __init__(self, release: Release) -> None:
        self._release = release
        self._encoder = Encoder(release.part("encoder"))

    def __getitem__(self, name: str) -> Part:
        return Part(self._release.part(name), self._release.manifest.settings, self._encoder)


@asynccontextmanager
async def assistant(
    release: Release,
    state: Path | None = None,
    peers: Mapping[str, str] | None = None,
    clock: Callable[[], float] = time.time,
) -> AsyncIterator[Conversations]:
    """A router with its bots: at their addresses where `peers` has one, else in this process.

    Sessions are kept in the `state` folder, or in memory if there is none.
    """
    settings, parts = release.manifest.settings, Parts(release)
    peers = {**settings.router.bots, **(peers or {})}
    async with AsyncExitStack() as stack:
        stack.enter_context(release.held())
        bots: dict[str, Bot] = {name: load_bot(name, parts[name]) for name in bots_of(release) if name not in peers}
        for name, address in peers.items():
            bots[name] = remote = RemoteBot(name, address)
            stack.push_async_callback(remote.close)
        stores = await stack.enter_async_context(open_stores(state, settings.router, clock))
        decider = Decider(settings, Front.load(parts["router"]), bots)
        conversations = Conversations(decider, bots, stores, settings, release.id)
        stack.push_async_callback(conversations.drain)
        yield conversations
