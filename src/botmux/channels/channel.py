"""What a channel is, and what it is given."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Iterator, Mapping
from contextlib import AsyncExitStack, contextmanager
from dataclasses import dataclass, field
from typing import Protocol

from aiohttp import web

from botmux.content.settings.bot import Settings
from botmux.errors import BotmuxError
from botmux.router.api.conversations import Conversations
from botmux.router.stores import Stores
from botmux.runtime.rpc.access import Caller
from botmux.runtime.rpc.api import CALLER
from botmux.runtime.rpc.gate import Gate
from botmux.runtime.rpc.host import GRACE_SECONDS
from botmux.v1.router_pb2 import AskRequest, AskResponse

_log = logging.getLogger(__name__)


class Channel(Protocol):
    def routes(self) -> Iterable[web.AbstractRouteDef]:
        """Anyone can reach these, so each handler checks who calls. A BotmuxError becomes its HTTP status."""


@dataclass(frozen=True)
class ChannelContext:
    """One channel's view of the router."""

    name: str
    conversations: Conversations
    gate: Gate
    # Where a channel's secrets come from.
    environment: Mapping[str, str]
    # For what lasts as long as the channel, such as an HTTP client or `repeating` work.
    stack: AsyncExitStack
    # Set when the server begins to stop, so that responses that wait can end.
    stopping: asyncio.Event
    _tasks: set[asyncio.Task[None]] = field(default_factory=set, init=False)

    @property
    def stores(self) -> Stores:
        return self.conversations.stores

    @property
    def settings(self) -> Settings:
        """Those of the release that is live now."""
        return self.conversations.traffic.stable.settings

    @property
    def caller(self) -> str:
        """It owns the channel's sessions. No API key's name can hold a colon."""
        return f"channel:{self.name}"

    async def session_id(self, conversation: str) -> str:
        """For another product's id of a conversation: the same on every router, and not guessable."""
        return await self.stores.pseudonyms.of(f"{self.caller}\0{conversation}")

    @contextmanager
    def admitted(self, caller: Caller | None = None) -> Iterator[None]:
        """Runs the block as a call by this channel, under the same rate limit and load shedding as an API key's."""
        CALLER.set(caller := caller or Caller(self.caller))
        self.gate.enter(caller)
        try:
            yield
        finally:
            self.gate.leave()

    async def ask(self, request: AskRequest, caller: Caller | None = None, early: bool = False) -> AskResponse:
        """`caller` is for a channel that takes API keys, which then own the sessions."""
        request.metadata["channel"] = self.name
        with self.admitted(caller):
            return await self.conversations.ask(request, CALLER.get().name, early=early)

    def spawn(self, work: Coroutine[object, object, object]) -> asyncio.Task[None]:
        """For work that outlives its request. A failure is logged."""

        async def logged() -> None:
            try:
                await work
            except Exception as error:
                _log.error("the %s channel failed: %s", self.name, error, exc_info=not isinstance(error, BotmuxError))

        self._tasks.add(task := asyncio.create_task(logged()))
        task.add_done_callback(self._tasks.discard)
        return task

    async def drain(self) -> None:
        """Gives spawned work time to finish, and cancels the rest."""
        if self._tasks:
            _, late = await asyncio.wait(self._tasks, timeout=GRACE_SECONDS)
            for task in late:
                task.cancel()
            await asyncio.gather(*late, return_exceptions=True)


# Gives None if the operator has not turned the channel on, and raises BotmuxError if it is set up wrongly.
Opener = Callable[[ChannelContext], Awaitable[Channel | None]]
