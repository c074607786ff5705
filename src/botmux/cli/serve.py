"""botmux serve"""

import asyncio
import gc
import os
import signal
import threading
from argparse import Namespace
from contextlib import AsyncExitStack

import uvloop

from botmux.app.assistant import Parts, assistant, bots_of
from botmux.app.current import current_release
from botmux.app.processes import bot_processes
from botmux.bots import load_bot
from botmux.errors import BotmuxError
from botmux.release.store import WORK_FOLDER, Release
from botmux.router.servicer import hosting_router
from botmux.rpc.bot_server import hosting_bot


async def _start_router(options: Namespace, release: Release, stack: AsyncExitStack) -> str:
    peers = dict(options.peer)
    if unknown := peers.keys() - {*bots_of(release), *release.manifest.settings.router.bots}:
        raise BotmuxError(f"--peer names {', '.join(sorted(unknown))}, which this release does not have.")
    missing = [name for name in bots_of(release) if name not in peers]
    if options.only and missing:
        raise BotmuxError(f"the router needs each bot's address. Add --peer {missing[0]}=HOST:PORT.")
    if not options.state and options.folder == release.folder:
        raise BotmuxError("a release's folder is never written to. Name one for the sessions with --state.")
    state = options.state or options.folder / WORK_FOLDER
    state.mkdir(parents=True, exist_ok=True)
    if options.split:
        peers |= await stack.enter_async_context(bot_processes(release, missing))
    conversations = await stack.enter_async_context(assistant(release, state, peers))
    return await stack.enter_async_context(hosting_router(conversations, options.host, options.port))


def _stop_at_eof() -> None:
    while os.read(0, 4096):
        pass
    os.kill(os.getpid(), signal.SIGTERM)


async def _serve(options: Namespace, release: Release) -> None:
    stop, loop = asyncio.Event(), asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        loop.add_signal_handler(number, stop.set)
    if options.until_eof:
        threading.Thread(target=_stop_at_eof, daemon=True).start()
    async with AsyncExitStack() as stack:
        stack.enter_context(release.held())
        if options.only in (None, "router"):
            address = await _start_router(options, release, stack)
        elif options.only in bots_of(release):
            bot = load_bot(options.only, Parts(release)[options.only])
            address = await stack.enter_async_context(hosting_bot(bot, options.host, options.port))
        else:
            raise BotmuxError(f"--only takes one of this release's services: router, {', '.join(bots_of(release))}.")
        gc.freeze()  # What was loaded stays, so the collector need not walk it in the middle of a turn.
        print(f"{options.only or 'botmux'} is serving release {release.id} on {address}")
        await stop.wait()


def run(options: Namespace) -> None:
    uvloop.run(_serve(options, current_release(options.folder)))
