"""Opens a router: its stores, and one release with its bots."""

import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from functools import partial

from botmux.router.api.conversations import Conversations
from botmux.router.canary.traffic import Traffic
from botmux.router.handoff.deadlines import meet_deadlines
from botmux.router.handoff.events import send_events
from botmux.router.log.turns import LogPolicy
from botmux.router.stores import open_stores
from botmux.runtime.background import repeating
from botmux.runtime.release.store import Release
from botmux.runtime.rpc.replicas import Dialing
from botmux.runtime.stores.location import Location
from botmux.runtime.wiring.deployments import DeploymentLoader, Layout
from botmux.runtime.wiring.loading import Loader, open_loader
from botmux.v1.content_pb2 import Edit

_TEND_SECONDS = 1


@dataclass(frozen=True)
class Assistant:
    conversations: Conversations
    loader: Loader
    deployments: DeploymentLoader


async def _send_events(conversations: Conversations) -> None:
    await send_events(conversations.stores, conversations.traffic.stable.settings.router.handoff)


@asynccontextmanager
async def open_assistant(
    release: Release,
    location: Location | None = None,
    layout: Layout | None = None,
    policy: LogPolicy | None = None,
    clock: Callable[[], float] = time.time,
    edits: Sequence[Edit] | None = None,
) -> AsyncIterator[Assistant]:
    """By default the stores are in memory, the built-in bots are in this process, and nothing is logged.

    `edits` take the place of those in the stores, for a trial that must leave the real stores alone.
    """
    async with AsyncExitStack() as stack:
        stores = await stack.enter_async_context(open_stores(location or Location(), policy, clock))
        loader = await stack.enter_async_context(open_loader(stores.database, edits))
        connections = await stack.enter_async_context(AsyncExitStack())
        deployments = DeploymentLoader(loader, layout or Layout(dialing=Dialing.configured()), connections, stores)
        conversations = Conversations(Traffic(await deployments.load(release)), stores)
        stack.push_async_callback(conversations.drain)
        if policy:
            timing, sending = partial(meet_deadlines, stores), partial(_send_events, conversations)
            await stack.enter_async_context(repeating("timing hand-offs", _TEND_SECONDS, timing))
            await stack.enter_async_context(repeating("sending hand-off events", _TEND_SECONDS, sending))
        yield Assistant(conversations, loader, deployments)
