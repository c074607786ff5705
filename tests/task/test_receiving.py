"""Receive over real servers, with the Python clients."""

import asyncio
from contextlib import aclosing

import httpx
import pytest
from prometheus_client import REGISTRY
from support import free_port

from botmux.client import AsyncClient, Client
from botmux.errors import UnavailableError
from botmux.router.api.handlers import router_api
from botmux.router.handoff import inbox as steps
from botmux.router.handoff.outbox import receive
from botmux.router.sessions.owner import Owner
from botmux.runtime.rpc.gate import Gate
from botmux.runtime.rpc.host import Listener, hosting
from botmux.runtime.rpc.http import hosting_http


async def until_waiting(router, count):
    while router.stores.handoffs.watch.waiting < count:
        await asyncio.sleep(0.01)


@pytest.mark.parametrize("kind", [Client, AsyncClient])
def test_a_client_gets_each_message_once_across_a_restart(inbox, kind):
    key, listener, staff = inbox.hand_off(), Listener(port=free_port()), inbox.other.stores

    async def play():
        client = kind(f"127.0.0.1:{listener.port}")
        messages = client.receive(inbox.session, plain_text=True)

        async def text():
            return (await (asyncio.to_thread(next, messages) if kind is Client else anext(messages))).text

        await steps.take(staff, key, "ann")
        async with hosting([router_api(inbox.router)], listener):
            texts, waiting = [await text()], asyncio.create_task(text())
            await until_waiting(inbox.router, 1)
            inbox.stores.handoffs.watch.stop()
        for reply in ("**one**", "two"):
            await steps.reply(staff, key, "ann", reply)
        async with hosting([router_api(inbox.other)], listener):
            texts += await waiting, await text()
            if kind is Client:
                client.close()
            else:
                async with aclosing(messages):
                    await client.close()
        return texts

    assert inbox.run(play()) == ["人工客服已接入。", "one", "two"]


def test_calls_that_wait_take_no_place_at_the_gate_and_are_not_timed(inbox):
    key, listener = inbox.hand_off(), Listener(gate=Gate(max_in_flight=1))

    async def play():
        async with (
            hosting_http([router_api(inbox.router)], listener, 0) as url,
            httpx.AsyncClient(base_url=url) as http,
        ):
            body = {"session_id": inbox.session, "wait_seconds": 60}
            waits = [asyncio.create_task(http.post("/v1/receive", json=body, timeout=60)) for _ in range(3)]
            await until_waiting(inbox.router, 3)
            assert (await http.post("/v1/ask", json={"text": "运费谁出"})).status_code == 200
            assert (await http.post("/v1/receive", json=body | {"wait_seconds": "NaN"})).status_code == 400
            await steps.take(inbox.other.stores, key, "ann")
            return [response.json()["messages"][0]["kind"] for response in await asyncio.gather(*waits)]

    assert inbox.run(play()) == ["MESSAGE_KIND_JOINED"] * 3
    assert REGISTRY.get_sample_value("botmux_call_seconds_count", {"method": "Receive"}) == 0


def test_a_thousand_idle_waiters_share_one_query(inbox, monkeypatch):
    stores, statements = inbox.stores, []
    watch, run = stores.handoffs.watch, stores.database.run

    async def counted(statement, *values):
        rows = await run(statement, *values)
        statements.append(statement)
        return rows

    async def play():
        waits = [asyncio.create_task(receive(stores, f"s{n}", Owner(), wait_seconds=60)) for n in range(1000)]
        while len(statements) < 3 or any("handoff_messages" in statement for statement in statements[-3:]):
            await asyncio.sleep(0.05)
        statements.clear()
        await watch.poll()
        await asyncio.sleep(0.05)
        watch.stop()
        return await asyncio.gather(*waits, return_exceptions=True)

    monkeypatch.setattr(stores.database, "run", counted)
    assert {type(result) for result in inbox.run(play())} == {UnavailableError}
    assert not any("handoff_messages" in statement for statement in statements)
