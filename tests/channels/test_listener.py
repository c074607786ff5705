"""The public port, with a channel of the test's own."""

import asyncio

import httpx
import psutil
import pytest
from aiohttp import web
from support import free_port, serving

from botmux.channels.listener import hosting_channels
from botmux.errors import ForbiddenError
from botmux.router.sessions.guessable import is_guessable
from botmux.runtime.release.store import ReleaseStore
from botmux.runtime.rpc.host import Listener
from botmux.runtime.wiring.assistant import open_assistant
from botmux.v1.router_pb2 import AskRequest


class Relay:
    """Answers POST /NAME/SESSION, and goes on working after it has replied."""

    def __init__(self, context, finished):
        self.context, self.finished = context, finished

    def routes(self):
        return [web.post(f"/{self.context.name}/{{session}}", self.ask)]

    async def ask(self, request):
        reply = await self.context.ask(AskRequest(text=await request.text(), session_id=request.match_info["session"]))
        self.context.spawn(self.later())
        return web.Response(text=reply.text)

    async def later(self):
        await self.context.stopping.wait()
        self.finished.append(await self.context.session_id("7"))


def test_channels_are_served_alone_and_keep_their_sessions_apart(tiny_folder):
    finished = []

    async def open_relay(context):
        return Relay(context, finished)

    async def check():
        async with (
            open_assistant(ReleaseStore(tiny_folder).current()) as assistant,
            hosting_channels(assistant.conversations, Listener(), {}, {"one": open_relay, "two": open_relay}) as url,
            httpx.AsyncClient(base_url=url) as client,
        ):
            assert (await client.post("/one/a", content="When is the shop open?")).text == "Nine to five."
            assert (await client.post("/two/a", content="Hello")).status_code == 403
            assert (await client.post("/two/b", content="x" * 2001)).status_code == 400
            assert (await client.post("/two/b", content="Hello")).status_code == 200
            with pytest.raises(ForbiddenError):
                await assistant.conversations.ask(AskRequest(text="Hello", session_id="a"), "one")
            assert (await client.post("/v1/ask", json={"text": "Hello"})).status_code == 404
            assert (await client.get("/")).status_code == 404

    asyncio.run(check())
    assert len(set(finished)) == 2
    assert not any(map(is_guessable, finished))


def test_the_port_stays_closed_until_a_channel_is_set_up(tiny_folder):
    async def check(port):
        async with (
            open_assistant(ReleaseStore(tiny_folder).current()) as assistant,
            hosting_channels(assistant.conversations, Listener(port=port), {}) as url,
        ):
            assert url == ""
            with pytest.raises(ConnectionRefusedError):
                await asyncio.open_connection("127.0.0.1", port)

    asyncio.run(check(free_port()))


def test_workers_share_the_public_port_and_each_other_s_sessions(tiny_folder, tmp_path):
    origin = "https://shop.example.com"
    options = "--no-build", "--workers=2", f"--state={tmp_path}"
    with serving(tiny_folder, *options, env={"BOTMUX_WIDGET_ORIGINS": origin}) as server:
        url, main = server.stdout.readline().split()[-1], psutil.Process(server.pid)
        port = int(url.rpartition(":")[2])
        for process in (main, *main.children()):
            assert port in {connection.laddr.port for connection in process.net_connections()}
        # Each call has a connection of its own, which the system gives to either worker.
        with httpx.Client(base_url=url, headers={"Origin": origin, "Connection": "close"}) as client:
            message = {"text": "When is the shop open?", **client.post("/widget/session", json={}).json()}
            assert {client.post("/widget/ask", json=message).json()["outcome"] for _ in range(12)} == {"answered"}
            assert client.post("/v1/get_overview", json={}).status_code == 404
