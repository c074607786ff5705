"""Starts one bot as a service."""

from argparse import Namespace
from contextlib import AsyncExitStack

from botmux.content.editing.entries import EDITABLE
from botmux.errors import BotmuxError
from botmux.messages import tr
from botmux.runtime.background import repeating
from botmux.runtime.release.store import Release
from botmux.runtime.rpc.bot_server import bot_api
from botmux.runtime.rpc.host import Listener, hosting
from botmux.runtime.stores.location import open_database
from botmux.runtime.wiring.current import location_of, store_of
from botmux.runtime.wiring.loading import bots_of, open_loader
from botmux.runtime.wiring.release_cache import ReleaseCache

_TIDY_SECONDS = 10


async def start_bot(options: Namespace, release: Release, listener: Listener, stack: AsyncExitStack) -> str:
    """A bot with no content in the current release waits for one that has some."""
    name, store, database = options.only, store_of(options.folder), None
    if store is None and name not in bots_of(release):
        raise BotmuxError(
            tr("--only takes one of this release's services: router, {names}.", names=list(bots_of(release)))
        )
    if name in EDITABLE:  # Only these need the database, to follow the live edits.
        database = await stack.enter_async_context(open_database(location_of(options.folder, options.state)))
    cache = ReleaseCache(name, release, store, await stack.enter_async_context(open_loader(database)))
    if name in bots_of(release):
        await cache.of(release.id)
    await stack.enter_async_context(repeating("freeing releases", _TIDY_SECONDS, cache.tidy))
    return await stack.enter_async_context(hosting([bot_api(cache)], listener))
