"""Starts the router, with its APIs, its console, and any processes that it runs."""

import asyncio
from argparse import Namespace
from contextlib import AsyncExitStack, aclosing
from dataclasses import replace

from botmux.admin.api.accounts import with_accounts
from botmux.admin.api.console import console_api
from botmux.admin.api.content import content_api
from botmux.admin.api.inbox import inbox_api
from botmux.admin.api.learning import learning_api
from botmux.admin.api.reports import report_apis
from botmux.admin.api.rollout import rollout_api
from botmux.admin.api.router import Router
from botmux.admin.api.widget import widget_api
from botmux.admin.console.pages import pages
from botmux.channels.listener import DEFAULT_PUBLIC_PORT, hosting_channels
from botmux.errors import BotmuxError
from botmux.messages import tr
from botmux.router.api.handlers import router_api
from botmux.router.api.staff import staff_api
from botmux.router.canary.rpc import decision_api
from botmux.router.log.turns import LogPolicy
from botmux.runtime.bots import BUILT_IN
from botmux.runtime.release.store import Release
from botmux.runtime.rpc.host import Listener, check_free, hosting
from botmux.runtime.rpc.http import hosting_http
from botmux.runtime.rpc.replicas import Dialing
from botmux.runtime.wiring.assistant import open_assistant
from botmux.runtime.wiring.current import location_of, store_of
from botmux.runtime.wiring.deployments import Layout, warm_up_here
from botmux.runtime.wiring.processes import Children
from botmux.runtime.wiring.rollout import following


def _layout(options: Namespace, release: Release, children: Children) -> Layout:
    peers = dict(options.peer)
    if unknown := peers.keys() - {*BUILT_IN, *release.manifest.settings.router.addresses}:
        raise BotmuxError(tr("--peer names {names}, which this release does not have.", names=sorted(unknown)))
    return Layout(peers, Dialing.configured(), children.bot if options.split else None, bool(options.only))


def _shared_arguments(options: Namespace) -> list[str]:
    state = [f"--state={options.state}"] if options.state else []
    limits = [f"--max-in-flight={options.max_in_flight}", *["--json-logs"] * options.json_logs]
    return [*state, *limits, "--", str(options.folder)]


def _worker_arguments(options: Namespace, url: str, public_url: str) -> list[str]:
    passed_on = "host", "public-host", "only", "rate-limit", "log-days"
    given = {name: getattr(options, name.replace("-", "_")) for name in passed_on}
    given["public-port"] = public_url.rpartition(":")[2] or None
    return [
        *("--as-worker", f"--http-port={url.rpartition(':')[2]}", *["--log-unmasked"] * options.log_unmasked),
        *(f"--{name}={value}" for name, value in given.items() if value is not None),
        *(f"--peer={name}={address}" for name, address in options.peer),
    ]


def _public_listener(options: Namespace, listener: Listener) -> Listener:
    default = DEFAULT_PUBLIC_PORT if options.port else 0
    port = default if options.public_port is None else options.public_port
    return replace(listener, host=options.public_host or options.host, port=port)


async def start_router(
    options: Namespace, release: Release, listener: Listener, stack: AsyncExitStack
) -> tuple[str, str, str]:
    """Gives the gRPC address, the console's URL, and the public endpoint's if a channel is on."""
    location, policy = location_of(options.folder, options.state), LogPolicy(options.log_days, not options.log_unmasked)
    children = await stack.enter_async_context(aclosing(Children(_shared_arguments(options))))
    layout = _layout(options, release, children)
    if location.folder is None and not (location.sessions_url and location.database_url):
        raise BotmuxError(tr("a release's folder is never written to. Name one for the sessions with --state."))
    assistant = await stack.enter_async_context(open_assistant(release, location, layout, policy))
    rollout = await stack.enter_async_context(following(assistant, store_of(options.folder)))
    await warm_up_here(assistant.conversations.traffic.stable)
    router = Router(options.folder, location, assistant, rollout)
    apis = [router_api(assistant.conversations), staff_api(router.stores), rollout_api(router)]
    apis.append(inbox_api(assistant.conversations))
    apis += [await api(router) for api in (content_api, console_api)]
    apis.append(await stack.enter_async_context(learning_api(router)))
    apis += await stack.enter_async_context(report_apis(router))
    public = _public_listener(options, listener)
    public_url = await stack.enter_async_context(
        hosting_channels(assistant.conversations, public, first=options.workers > 1)
    )
    apis.append(widget_api(assistant.conversations, public_url))
    apis = await stack.enter_async_context(with_accounts(apis, location, router.stores, listener.gate))
    http_port = options.http_port
    if http_port is None and (options.port == 0 or options.workers > 1):
        http_port = 0
    if options.workers > 1:
        for port in filter(None, (options.port, http_port)):
            check_free(options.host, port)
    url = await stack.enter_async_context(hosting_http(apis, listener, http_port, pages()))
    address = await stack.enter_async_context(hosting([*apis, decision_api(router.traffic)], listener))
    stack.callback(router.stores.handoffs.watch.stop)
    port = int(address.rpartition(":")[2])
    arguments = _worker_arguments(options, url, public_url)
    await asyncio.gather(*(children.worker(arguments, port) for _ in range(options.workers - 1)))
    return address, url, public_url
