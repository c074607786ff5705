"""Puts a release's router and bots together."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping
from contextlib import AbstractAsyncContextManager, AsyncExitStack, aclosing
from dataclasses import dataclass, field, replace

from botmux.content.editing.entries import EDITABLE
from botmux.content.editing.release_entries import EMPTY_BOT
from botmux.content.settings.llm import LlmSettings
from botmux.errors import BotmuxError
from botmux.messages import tr
from botmux.router.deployment import Deployment, Judge
from botmux.router.judge.budget import DailyBudget
from botmux.router.policy.models import RouterModels
from botmux.router.policy.overlay import EditOverlay
from botmux.router.stores import Stores
from botmux.runtime.bots import Bot, load_bot
from botmux.runtime.release.store import Release
from botmux.runtime.rpc.remote_bot import RemoteBot
from botmux.runtime.rpc.replicas import Dialing, Replicas, replicas_at
from botmux.runtime.wiring.loading import Loader, bots_of, holding, warm_up

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Layout:
    """Where the bots run. One that has no address and is not started elsewhere is loaded into this process."""

    peers: Mapping[str, str] = field(default_factory=dict)
    dialing: Dialing = field(default_factory=Dialing)
    # Starts a bot in a process of its own, and gives its address and how to call it.
    start: Callable[[str], Awaitable[tuple[str, Dialing]]] | None = None
    router_alone: bool = False


class DeploymentLoader:
    """The connections that it opens serve every later release too, and close with the stack."""

    def __init__(self, loader: Loader, layout: Layout, stack: AsyncExitStack, stores: Stores) -> None:
        self._loader, self.layout, self._stack, self._stores = loader, layout, stack, stores
        self._judges: dict[LlmSettings, Judge] = {}
        self._replicas: dict[tuple[str, str], Replicas] = {}

    async def load(self, release: Release) -> Deployment:
        settings = release.servable().manifest.settings
        own = settings.router.addresses
        peers, names = {**own, **self.layout.peers}, [*bots_of(release), *own]
        if self.layout.router_alone and (missing := [name for name in names if name not in peers]):
            raise BotmuxError(
                tr("the router needs each bot's address. Add --peer {missing}=HOST:PORT.", missing=missing[0])
            )
        with release.held():
            models, bots = await asyncio.gather(
                self._models(release),
                asyncio.gather(*(self._bot(release, name, peers.get(name)) for name in names)),
            )
            judge = await self._judge(settings.judge) if settings.judge else None
            named = dict(zip(names, bots, strict=True))
            return Deployment(release.id, settings, holding(release, models), named, judge=judge)

    async def _judge(self, settings: LlmSettings) -> Judge | None:
        """Releases with the same settings share one, with its cache and its breaker."""

        def load() -> AbstractAsyncContextManager[Judge]:
            from botmux.router.judge.judge import LlmJudge  # Imports `openai`, which only the judge needs.

            budget = DailyBudget(self._stores.database, settings.judge_calls_per_day, self._stores.clock)
            return aclosing(LlmJudge(settings, budget))

        if settings not in self._judges:
            try:
                self._judges[settings] = await self._stack.enter_async_context(await self._loader.thread.run(load))
            except BotmuxError as error:
                _log.error("turns go on without the judge: %s", error)
        return self._judges.get(settings)

    async def _models(self, release: Release) -> RouterModels:
        def load() -> RouterModels:
            part = self._loader.part(release, "router")
            missing = [name for name in EDITABLE if name not in release.manifest.parts]
            empty_bots = {name: load_bot(name, replace(part, folder=part.folder / EMPTY_BOT)) for name in missing}
            return RouterModels(part, EditOverlay(release, empty_bots))

        models = await self._loader.thread.run(load)
        for follower in (*models.overlay.empty_bots.values(), models.overlay):
            await self._loader.following(follower)
        return models

    async def _bot(self, release: Release, name: str, address: str | None) -> Bot:
        dialing = self.layout.dialing
        if address is None:
            if self.layout.start is None:
                return await self._loader.bot(release, name)
            address, dialing = await self.layout.start(name)
        if (name, address) not in self._replicas:
            self._replicas[name, address] = await self._stack.enter_async_context(replicas_at(name, address, dialing))
        return RemoteBot(self._replicas[name, address], release.id)


async def warm_up_here(deployment: Deployment) -> None:
    for bot in deployment.bots.values():
        if not isinstance(bot, RemoteBot):
            await warm_up(bot, deployment.settings.languages)
