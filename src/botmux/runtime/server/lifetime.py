"""A service from its start to its stop."""

import asyncio
import logging
import os
import signal
import threading
from argparse import Namespace
from contextlib import AsyncExitStack

from prometheus_client import REGISTRY, CollectorRegistry, multiprocess, start_http_server

from botmux.messages import tr
from botmux.runtime.release.manifest import UPGRADE
from botmux.runtime.rpc.access import Access
from botmux.runtime.rpc.gate import Gate
from botmux.runtime.rpc.host import Listener, cannot_listen
from botmux.runtime.telemetry.logs import log_to_stderr
from botmux.runtime.telemetry.traces import exporting_traces
from botmux.runtime.wiring.current import current_release, release_to_serve, upgrade_others
from botmux.runtime.wiring.loading import free_unused


def _stop_at_eof() -> None:
    while os.read(0, 4096):
        pass
    os.kill(os.getpid(), signal.SIGTERM)


def _serve_metrics(host: str, port: int) -> None:
    registry = REGISTRY
    if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
        multiprocess.MultiProcessCollector(registry := CollectorRegistry())  # type: ignore[no-untyped-call]
    try:
        start_http_server(port, host, registry)
    except OSError:
        raise cannot_listen(host, port) from None


async def serve(options: Namespace) -> None:
    service, access = options.only or "router", Access.configured()
    log_to_stderr(service, options.json_logs)
    access.check_host(options.host, "client" if service == "router" else "service")
    gate = Gate(access, options.rate_limit, options.max_in_flight)
    listener = Listener(options.host, options.port, gate, options.health_port, options.workers > 1 or options.as_worker)
    if options.no_build:
        release = current_release(options.folder)
    else:
        release = release_to_serve(options.folder, options.state)
        upgrade_others(options.folder)
    if not release.manifest.is_fresh:
        logging.getLogger(__name__).warning("other code built release %s, in the same formats. %s", release.id, UPGRADE)
    stop, loop = asyncio.Event(), asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        loop.add_signal_handler(number, stop.set)
    if options.until_eof:
        threading.Thread(target=_stop_at_eof, daemon=True).start()
    if options.metrics_port:
        _serve_metrics(options.host, options.metrics_port)
    async with AsyncExitStack() as stack:
        stack.enter_context(exporting_traces(service))
        # A bot's process has no use for the router's libraries.
        if service == "router":
            from botmux.runtime.server.router import start_router

            address, url, public_url = await start_router(options, release, listener, stack)
        else:
            from botmux.runtime.server.bot import start_bot

            address, url, public_url = await start_bot(options, release, listener, stack), "", ""
        free_unused()
        announce = logging.getLogger(__name__).info if options.json_logs and not options.until_eof else print
        announce(
            tr(
                "{only} is serving release {id} on {address}",
                only=options.only or "botmux",
                id=release.id,
                address=address,
            )
        )
        if url:
            announce(tr("The console and the HTTP API are at {url}", url=url))
        if public_url:
            announce(tr("The public endpoint is at {public_url}", public_url=public_url))
        await stop.wait()
