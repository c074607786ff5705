"""The public port. It serves the channels' routes and nothing else, in plain HTTP, for a proxy that ends TLS."""

import asyncio
import os
import resource
from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager

from aiohttp import web
from aiohttp.typedefs import Handler

from botmux.channels.channel import ChannelContext, Opener
from botmux.channels.registry import CHANNELS
from botmux.router.api.conversations import Conversations
from botmux.runtime.rpc.api import call_error
from botmux.runtime.rpc.deadline import set_time_left
from botmux.runtime.rpc.host import GRACE_SECONDS, MAX_REQUEST_BYTES, Listener, address_of, cannot_listen, check_free
from botmux.runtime.rpc.http import error_response
from botmux.runtime.telemetry import metrics

DEFAULT_PUBLIC_PORT = 8052
# After a restart, every open widget connects again within a few seconds.
_BACKLOG = 2048


@web.middleware
async def _errors_as_statuses(request: web.Request, handler: Handler) -> web.StreamResponse:
    set_time_left(None)
    route = request.match_info.route.resource
    if route is None:
        return await handler(request)
    try:
        response = await handler(request)
    except (web.HTTPException, ConnectionError):
        raise
    except Exception as error:
        refusal = error_response(call_error(route.canonical, error))
        # It holds no data, and a page on any site must be able to read why it was refused.
        refusal.headers["Access-Control-Allow-Origin"] = "*"
        return refusal
    metrics.CALLS.labels(route.canonical, "OK").inc()
    return response


@asynccontextmanager
async def hosting_channels(
    conversations: Conversations,
    listener: Listener,
    environment: Mapping[str, str] = os.environ,
    channels: Mapping[str, Opener] = CHANNELS,
    first: bool = False,
) -> AsyncIterator[str]:
    """Yields the URL. If no channel is turned on it yields "", and the port stays closed.

    `first` is for the first of several workers, which must find the port free.
    """
    app = web.Application(middlewares=[_errors_as_statuses], client_max_size=MAX_REQUEST_BYTES)
    stopping = asyncio.Event()
    async with AsyncExitStack() as stack:
        for name, open_channel in channels.items():
            context = ChannelContext(name, conversations, listener.gate, environment, stack, stopping)
            if channel := await open_channel(context):
                app.add_routes(channel.routes())
                stack.push_async_callback(context.drain)
        if not app.router.routes():
            yield ""
            return
        if first:
            check_free(listener.host, listener.port)
        # Each waiting visitor takes a descriptor, and many systems start a program with 1,024.
        _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
        runner = web.AppRunner(app, access_log=None, shutdown_timeout=GRACE_SECONDS, auto_decompress=False)
        await runner.setup()
        stack.push_async_callback(runner.cleanup)
        stack.callback(stopping.set)
        try:
            site = web.TCPSite(runner, listener.host, listener.port, reuse_port=listener.shared, backlog=_BACKLOG)
            await site.start()
        except OSError:
            raise cannot_listen(listener.host, listener.port) from None
        yield f"http://{address_of(listener.host, runner.addresses[0][1])}"
