"""How a router calls a bot's replicas, with real servers whose bots do as the test says."""

import asyncio
import random
import socket
from contextlib import AsyncExitStack, asynccontextmanager, suppress

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from support import free_port, hosting_bot

from botmux.errors import BotmuxError, UnavailableError
from botmux.runtime.bots import Bot
from botmux.runtime.rpc import host, remote_bot, replicas
from botmux.runtime.rpc.breaker import CircuitBreaker
from botmux.runtime.rpc.gate import Gate
from botmux.runtime.rpc.host import Listener
from botmux.runtime.rpc.remote_bot import RemoteBot
from botmux.runtime.rpc.replicas import Dialing, replicas_at
from botmux.v1.bot_pb2 import CommitRequest, ProposeRequest, ProposeResponse
from botmux.v1.bot_pb2_grpc import BotServiceServicer, add_BotServiceServicer_to_server


class Scripted(Bot):
    def __init__(self, fault=None):
        self.calls, self.fault, self.go_on = 0, fault, asyncio.Event()

    async def propose(self, request):
        self.calls += 1
        if self.fault == "hang":
            await self.go_on.wait()
        elif self.fault:
            raise self.fault
        return ProposeResponse(text="fine")

    commit = propose


@asynccontextmanager
async def remote(*bots, gate=None):
    async with AsyncExitStack() as stack:
        addresses = [await stack.enter_async_context(hosting_bot(b, Listener(gate=gate or Gate()))) for b in bots]
        yield RemoteBot(await stack.enter_async_context(replicas_at("faq", ",".join(addresses), Dialing()))), addresses


async def ask(bot, times):
    return [(await bot.propose(ProposeRequest())).text for _ in range(times)]


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(replicas, "_FAILOVER_SECONDS", 0.2)
    monkeypatch.setattr(replicas, "_FAIR_TIMEOUT_SECONDS", 0.1)
    monkeypatch.setattr(replicas, "_LOOKUP_SECONDS", 0.02)
    monkeypatch.setattr(replicas, "CircuitBreaker", lambda: CircuitBreaker(clock=lambda: 0))


@pytest.mark.parametrize("fault", ["hang", UnavailableError("down")])
def test_a_proposal_goes_on_to_another_replica_and_the_bad_one_is_left_alone(fault):
    async def scenario():
        async with remote(bad := Scripted(fault), Scripted()) as (bot, _):
            await bot.warm_up()
            assert await ask(bot, 20) == ["fine"] * 20
        assert bad.calls == 3

    asyncio.run(scenario())


def test_a_commit_is_never_sent_twice():
    async def scenario():
        bots = [Scripted(UnavailableError("down")) for _ in range(3)]
        async with remote(*bots) as (bot, _):
            with pytest.raises(UnavailableError):
                await bot.commit(CommitRequest())
        assert sum(one.calls for one in bots) == 1

    asyncio.run(scenario())


@pytest.mark.parametrize(("fault", "calls"), [("hang", 3), (KeyError("a bad message"), 6)])
def test_the_breaker_opens_for_a_bot_that_hangs_and_not_for_a_message_that_breaks_it(monkeypatch, fault, calls):
    monkeypatch.setattr(remote_bot, "PROPOSE_SECONDS", 0.5)

    async def scenario():
        async with remote(only := Scripted(fault)) as (bot, _):
            await bot.warm_up()
            for _ in range(6):
                with pytest.raises(UnavailableError):
                    await ask(bot, 1)
        assert only.calls == calls

    asyncio.run(scenario())


def test_an_open_breaker_lets_one_call_through_after_a_pause_and_closes_if_it_succeeds():
    now = [0]
    breaker = CircuitBreaker(lambda: now[0])
    for _ in range(3):
        assert breaker.allows()
        breaker.failed()
    assert not breaker.allows()
    now[0] += 1
    assert breaker.allows()
    breaker.calling(10)
    assert not breaker.allows()
    breaker.succeeded()
    assert breaker.allows()


@pytest.mark.parametrize("listed_in", ["a name", "a file"])
def test_from_one_replica_to_three_and_back_all_get_calls_and_none_fails(monkeypatch, tmp_path, listed_in):
    hosts, real = [], socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda _, *rest: [row for host in hosts for row in real(host, *rest)])
    if listed_in == "a file":
        monkeypatch.setattr(socket, "getaddrinfo", real)

    async def scenario():
        bots, port = [Scripted() for _ in range(3)], 0

        def announce(*numbers):
            hosts[:] = [f"127.0.0.{number}" for number in numbers]
            (tmp_path / "faq").write_text("".join(f"{host}:{port}\n" for host in hosts))

        async with AsyncExitStack() as stack:
            for number, one in enumerate(bots, 1):
                address = await stack.enter_async_context(hosting_bot(one, Listener(f"127.0.0.{number}", port)))
                port = int(address.rpartition(":")[2])
            announce(1)
            address = f"faq.test:{port}" if listed_in == "a name" else f"file:{tmp_path / 'faq'}"
            bot = RemoteBot(await stack.enter_async_context(replicas_at("faq", address, Dialing())))
            await ask(bot, 5)
            assert [one.calls for one in bots] == [5, 0, 0]
            announce(1, 2, 3)
            while min(one.calls for one in bots) < 10:
                await ask(bot, 1)
            announce(3)
            before = None
            while before != (before := bots[0].calls):
                await asyncio.gather(*(ask(bot, 5) for _ in range(4)))
            announce()
            await asyncio.sleep(0.1)
            assert await ask(bot, 1) == ["fine"]

    asyncio.run(asyncio.wait_for(scenario(), 60))


def test_a_full_service_refuses_at_once_and_still_answers_health_checks():
    async def scenario():
        async with remote(slow := Scripted("hang"), gate=Gate(max_in_flight=2)) as (bot, [address]):
            waiting = asyncio.gather(ask(bot, 1), ask(bot, 1))
            while slow.calls < 2:
                await asyncio.sleep(0.01)
            with pytest.raises(UnavailableError, match="RESOURCE_EXHAUSTED"):
                await ask(bot, 1)
            async with grpc.aio.insecure_channel(address) as channel:
                check = await health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest())
            assert check.status == check.SERVING
            slow.go_on.set()
            assert [*await waiting, await ask(bot, 1)] == [["fine"]] * 3

    asyncio.run(scenario())


def test_a_late_or_abandoned_response_never_answers_another_request():
    class Echo(Bot):
        async def propose(self, request):
            await asyncio.sleep(request.now)
            return ProposeResponse(text=request.subject)

    async def one(bot, number, chance):
        request = ProposeRequest(subject=str(number), now=chance.random() / 100)
        await asyncio.sleep(chance.random() / 4)
        with suppress(TimeoutError):
            async with asyncio.timeout(chance.choice((chance.random() / 100, None))):
                return (await bot.propose(request)).text == str(number)

    async def scenario():
        async with remote(Echo()) as (bot, _):
            return set(await asyncio.gather(*(one(bot, number, random.Random(number)) for number in range(300))))

    assert asyncio.run(scenario()) == {True, None}


def test_a_bot_that_has_only_unary_calls_is_asked_that_way():
    class Unary(BotServiceServicer):
        async def Propose(self, request, context):
            return ProposeResponse(text="fine")

    async def scenario():
        add_BotServiceServicer_to_server(Unary(), server := grpc.aio.server())
        port = server.add_insecure_port("127.0.0.1:0")
        await server.start()
        async with replicas_at("own", f"127.0.0.1:{port}", Dialing()) as found:
            assert await ask(RemoteBot(found), 3) == ["fine"] * 3
        await server.stop(0)

    asyncio.run(scenario())


def test_a_stopping_bot_is_not_held_up_by_open_streams_and_is_used_at_once_when_it_is_back(monkeypatch):
    monkeypatch.setattr(host, "GRACE_SECONDS", 600)

    async def scenario():
        port = free_port()
        async with replicas_at("faq", f"127.0.0.1:{port}", Dialing()) as found:
            for _ in range(2):
                async with hosting_bot(Scripted(), Listener(port=port)):
                    while not await (bot := RemoteBot(found)).warm_up():
                        await asyncio.sleep(0.05)
                    assert await asyncio.gather(ask(bot, 2), ask(bot, 2)) == [["fine"] * 2] * 2

    asyncio.run(asyncio.wait_for(scenario(), 60))


def test_an_address_without_a_port_is_named():
    with pytest.raises(BotmuxError, match="svc is not HOST:PORT"):
        replicas.Replicas("faq", "faq.svc", Dialing())
