"""`make faults`. The load checks every reply, and what the backend saw: see `under_load`."""

import asyncio
import time
import uuid
from collections import Counter

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from support import TINY_FAQ, botmux, eventually, faq_sheet, write_files

from botmux.client import Client
from botmux.runtime.release.store import ReleaseStore
from botmux.v1.answer_pb2 import OUTCOME_ANSWERED
from botmux.v1.router_pb2 import AskRequest
from botmux.v1.router_pb2_grpc import RouterServiceStub

# Where an action was under way, nobody knows whether it ran. The user is told so, and may repeat it under its key.
IN_DOUBT = "asked to try again"
MORE_MEGABYTES = 40


@pytest.mark.parametrize(("service", "tolerated"), [("router", [IN_DOUBT]), ("faq", []), ("task", [IN_DOUBT])])
def test_kill_9_of_each_replica_in_turn(deployment, under_load, service, tolerated):
    with under_load(*tolerated) as load:
        for replica in deployment.routers if service == "router" else deployment.bots[service]:
            load.during_an_action()
            with replica.down():
                load.goes_on()
            eventually(lambda replica=replica: replica.metric("botmux_calls_total") > 20)
            eventually(lambda: not any(one.metric("botmux_peer_replicas", state="down") for one in deployment.routers))


@pytest.mark.parametrize("store", ["valkey", "postgres"])
@pytest.mark.parametrize("outage", ["down", "frozen"])
def test_a_store_that_is_killed_or_hangs(under_load, request, store, outage):
    with under_load("task could not go on", IN_DOUBT) as load:
        load.during_an_action()
        with getattr(request.getfixturevalue(store), outage)():
            load.until("task could not go on", 4)
            load.until("answered", 50)


def test_scaling_from_one_replica_to_three(deployment, under_load):
    with under_load() as load:
        deployment.scale("faq", 1)
        load.goes_on()
        deployment.scale("faq", 3)
        before = [replica.metric("botmux_calls_total") for replica in deployment.bots["faq"]]
        for replica, calls in zip(deployment.bots["faq"], before, strict=True):
            eventually(lambda replica=replica, calls=calls: replica.metric("botmux_calls_total") > calls + 50)
        deployment.scale("faq", 2)


@pytest.mark.parametrize(("service", "tolerated"), [("faq", []), ("task", [IN_DOUBT])])
def test_a_replica_that_hangs(deployment, under_load, service, tolerated):
    with under_load(*tolerated) as load, deployment.bots[service][0].frozen():
        for router in deployment.routers:
            eventually(lambda router=router: router.metric("botmux_peer_replicas", peer=service, state="down"))
        load.goes_on()


async def _flood(address):
    """Finds how many turns a second the router takes, then sends five times as many."""
    outcomes = Counter()
    async with grpc.aio.insecure_channel(address) as channel:
        router, health = RouterServiceStub(channel), health_pb2_grpc.HealthStub(channel)

        async def ask():
            # Long, so that a turn costs the bots far more than a refusal costs the caller.
            text = f"{' '.join(question for question, _ in TINY_FAQ.values()) * 4} {uuid.uuid4().int % 100}"
            try:
                await router.Ask(AskRequest(text=text), timeout=30)
                outcomes["OK"] += 1
            except grpc.RpcError as error:
                outcomes[error.code().name] += 1

        async def caller(end):
            while time.monotonic() < end:
                await ask()

        await asyncio.gather(*(caller(time.monotonic() + 3) for _ in range(16)))
        rate, started, calls = 5 * outcomes.pop("OK") / 3, time.monotonic(), []
        while (seconds := time.monotonic() - started) < 8:
            calls += [asyncio.create_task(ask()) for _ in range(int(rate * seconds) - len(calls))]
            assert (await health.Check(health_pb2.HealthCheckRequest(), timeout=10)).status == 1
        await asyncio.gather(*calls)
    print(f"\n  {rate:.0f} calls a second for 8 s: {dict(outcomes)}", end=" ")
    return outcomes


def test_five_times_capacity(deployment, under_load):
    services = [deployment.routers[0], *deployment.bots["faq"], *deployment.bots["task"]]
    before = [service.megabytes() for service in services]
    outcomes = asyncio.run(_flood(services[0].address))
    # CANCELLED is gRPC's own refusal, for when other programs leave the router no CPU.
    assert outcomes.keys() - {"CANCELLED"} == {"OK", "RESOURCE_EXHAUSTED"}
    assert outcomes["CANCELLED"] < outcomes["RESOURCE_EXHAUSTED"] / 10
    growth = [service.megabytes() - megabytes for service, megabytes in zip(services, before, strict=True)]
    print(f"\n  the largest growth of memory: {max(growth):.0f} MB", end=" ")
    assert max(growth) < MORE_MEGABYTES
    with under_load():
        pass


def test_a_bad_canary(deployment, under_load):
    store, (one, two) = ReleaseStore(deployment.folder), deployment.routers
    stable = store.current_id()
    write_files(deployment.folder, {"faq.csv": faq_sheet({name: (q, "No.") for name, (q, _) in TINY_FAQ.items()})})
    assert botmux("build", deployment.folder, "--candidate").returncode == 0
    [bad] = {release.id for release in store.all()} - {stable}
    with under_load("not answered") as load:
        assert botmux("canary", "start", one.address, "--release", bad, "--weight", 30).returncode == 0
        eventually(lambda: "rolled back" in botmux("canary", "show", two.address).stdout)
        eventually(lambda: not one.metric("botmux_canary_weight") + two.metric("botmux_canary_weight"))
        load.goes_on()
    assert 0 < load.seen["not answered"] < 300
    for router in (one, two):
        with Client(router.address) as client:
            replies = [client.ask(TINY_FAQ["postage"][0]) for _ in range(40)]
        assert {(reply.release, reply.outcome) for reply in replies} == {(stable, OUTCOME_ANSWERED)}


def test_5000_turns_of_one_session_do_not_grow_the_router(deployment):
    router = deployment.routers[1]
    with Client(router.address) as client:
        for turn in range(5000):
            if turn == 500:
                before = router.megabytes()
            assert client.ask(TINY_FAQ["postage"][0], session_id="long").outcome == OUTCOME_ANSWERED
    assert router.megabytes() - before < 10
