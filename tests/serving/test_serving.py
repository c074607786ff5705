import asyncio
import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase
from support import Talk, alike, botmux, hosting_bot, serving

from botmux.client import AsyncClient, Client, Outcome
from botmux.router.api.handlers import router_api
from botmux.runtime.bots import BUILT_IN, Bot
from botmux.runtime.release.store import ReleaseStore
from botmux.runtime.rpc.host import Listener, hosting
from botmux.runtime.wiring.assistant import open_assistant
from botmux.runtime.wiring.deployments import Layout
from botmux.search.models.encoder import Encoder

FOR_EACH_BOT = {
    "faq": "do i have to pay to return something",
    "kg": "How much is the Aurora Desk Lamp?",
    "task": "I want to cancel my order",
    "chitchat": "thanks very much",
    "reader": "How do I reset the Ember Smart Bulb?",
}
CONVERSATION = [
    *FOR_EACH_BOT.values(),
    "never mind",
    "what do otters eat",
    "refnd policy",
    "🥲",
    "Birch Floor Lamp weight",
    "and its price?",
]


@pytest.fixture(scope="module")
def single(shop_folder, tmp_path_factory):
    with serving(shop_folder, "--state", tmp_path_factory.mktemp("state")) as server:
        yield server


@pytest.fixture(scope="module")
def split(shop_folder, tmp_path_factory):
    with serving(shop_folder, "--split", "--state", tmp_path_factory.mktemp("state")) as server:
        yield server


def children(process):
    pids = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
    return {
        Path(f"/proc/{pid}/cmdline").read_text().partition("--only\0")[2].partition("\0")[0]: int(pid) for pid in pids
    }


def test_each_bot_answers_its_own(single):
    with Client(single.address) as client:
        assert {client.ask(text).candidates[0].bot: text for text in FOR_EACH_BOT.values()} == FOR_EACH_BOT


def test_one_process_and_six_give_the_same_replies(single, split):
    assert set(children(split)) == set(BUILT_IN)
    with Client(single.address) as one, Client(split.address) as six:
        for text in CONVERSATION:
            assert alike(one.ask(text, session_id="same")) == alike(six.ask(text, session_id="same"))


def test_a_reply_does_not_depend_on_who_else_is_asking(single):
    async def ask(at_once):
        async with AsyncClient(single.address) as client:
            calls = [client.ask(text) for text in CONVERSATION * 3]
            replies = await asyncio.gather(*calls) if at_once else [await call for call in calls]
        return [list(reply.candidates) for reply in replies]

    assert asyncio.run(ask(at_once=True)) == asyncio.run(ask(at_once=False))


def test_serving_never_loads_pytorch(single, split):
    with Client(single.address) as client:
        for text in CONVERSATION:
            client.ask(text)
    for pid in (single.pid, split.pid, *children(split).values()):
        loaded = Path(f"/proc/{pid}/maps").read_text()
        assert "onnxruntime" in loaded
        assert "libtorch" not in loaded


def test_with_one_bot_dead_its_users_are_told_the_others_answer_and_it_comes_back(split):
    os.kill(children(split)["kg"], signal.SIGKILL)
    with Client(split.address) as client:
        told = client.ask(FOR_EACH_BOT["kg"])
        assert (told.outcome, list(told.candidates)) == (Outcome.OUTCOME_UNAVAILABLE, [])
        assert "unavailable" in told.text
        assert client.ask(FOR_EACH_BOT["faq"]).outcome == Outcome.OUTCOME_ANSWERED
        for _ in range(600):
            if (reply := client.ask(FOR_EACH_BOT["kg"])).outcome != Outcome.OUTCOME_UNAVAILABLE:
                break
            time.sleep(0.2)
        assert reply.outcome == Outcome.OUTCOME_ANSWERED


def test_each_service_starts_alone_from_a_release_and_stops_cleanly(shop_folder, tmp_path):
    release = ReleaseStore(shop_folder).current().folder
    assert "--peer kg=HOST:PORT" in botmux("serve", release, "--only", "router", "--state", tmp_path).stderr
    with ExitStack() as stack:
        faq = stack.enter_context(serving(release, "--only", "faq"))
        peers = [
            f"--peer={name}={faq.address if name == 'faq' else tmp_path.as_uri().replace('file', 'unix', 1)}"
            for name in BUILT_IN
        ]
        router = stack.enter_context(serving(release, "--only", "router", "--state", tmp_path, *peers))
        assert "prepaid label" in botmux("ask", router.address, FOR_EACH_BOT["faq"]).stdout
        for process in (router, faq):
            process.terminate()
            assert process.wait(60) == 0


def test_it_listens_on_loopback_with_health_and_reflection_and_keeps_its_port(single, shop_folder, tmp_path):
    assert single.address.startswith("127.0.0.1:")
    with grpc.insecure_channel(single.address) as channel:
        check = health_pb2_grpc.HealthStub(channel).Check(
            health_pb2.HealthCheckRequest(service="botmux.v1.RouterService")
        )
        assert check.status == check.SERVING
        assert "botmux.v1.RouterService" in ProtoReflectionDescriptorDatabase(channel).get_services()
    second = botmux("serve", shop_folder, "--state", tmp_path, "--port", single.address.partition(":")[2])
    assert "cannot listen" in second.stderr


@pytest.mark.parametrize(
    "fields",
    [{"text": "a" * 2001}, {"text": "a", "session_id": "s" * 129}, {"text": "a", "metadata": {"k": "v" * 257}}],
)
def test_an_over_long_field_is_an_invalid_argument(single, fields):
    with Client(single.address) as client, pytest.raises(grpc.RpcError) as refused:
        client.ask(**fields)
    assert refused.value.code() == grpc.StatusCode.INVALID_ARGUMENT


def test_a_repeated_request_gets_the_first_reply(single):
    with Client(single.address) as client:
        first, again, later = (client.ask("hello", session_id="retry", request_id=name) for name in "aab")
    assert first == again
    assert later.text != first.text


def test_chat_keeps_one_session(single):
    assert len(set(botmux("chat", single.address, stdin="hello\nhello\n").stdout.splitlines())) == 2


def test_the_encoder_runs_at_most_once_a_turn_even_across_processes(shop_folder, split, monkeypatch):
    with Client(split.address) as client:
        steps = client.ask("is there anything about otters in the river", explain=True).steps
    assert len({step.service for step in steps}) > 2
    encoded, encode = [], Encoder.encode
    monkeypatch.setattr("botmux.search.models.encoder._CACHED_QUERIES", 0)
    monkeypatch.setattr(Encoder, "encode", lambda self, text: encoded.append(text) or encode(self, text))
    talk = Talk(ReleaseStore(shop_folder).current())
    talk(*CONVERSATION)
    talk.close()
    messages = list(filter(None, encoded))  # Each bot encodes an empty text to load the model.
    assert 0 < len(messages) == len(set(messages))


def test_health_is_answered_while_the_encoder_is_busy_and_a_stop_lets_the_turn_finish(shop_folder, monkeypatch):
    started, release, encode = threading.Event(), threading.Event(), Encoder.encode

    def held(self, text):
        if "otters" in text:
            started.set()
            release.wait(60)
        return encode(self, text)

    async def scenario():
        monkeypatch.setattr(Encoder, "encode", held)
        async with open_assistant(ReleaseStore(shop_folder).current()) as assistant:
            async with hosting([router_api(assistant.conversations)], Listener()) as address:
                client = AsyncClient(address)
                turn = asyncio.create_task(client.ask("is there anything about otters in the river " * 10))
                assert await asyncio.to_thread(started.wait, 60)
                async with grpc.aio.insecure_channel(address) as channel:
                    check = await health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest(), timeout=30)
                assert (check.status, turn.done()) == (check.SERVING, False)
                asyncio.get_running_loop().call_later(0.3, release.set)
            assert (await turn).outcome == Outcome.OUTCOME_DECLINED
            await client.close()

    asyncio.run(scenario())


def test_at_the_caller_s_deadline_the_bot_is_stopped_and_the_caller_is_told(shop_folder):
    stopped = asyncio.Event()

    class Hanging(Bot):
        async def propose(self, request):
            try:
                await asyncio.Event().wait()
            finally:
                stopped.set()

    async def scenario():
        async with (
            hosting_bot(Hanging()) as bot,
            open_assistant(
                ReleaseStore(shop_folder).current(), None, Layout(dict.fromkeys(BUILT_IN, bot))
            ) as assistant,
            hosting([router_api(assistant.conversations)], Listener()) as address,
            AsyncClient(address, timeout=4) as client,
        ):
            assert (await client.ask(FOR_EACH_BOT["faq"])).outcome == Outcome.OUTCOME_UNAVAILABLE
            await asyncio.wait_for(stopped.wait(), 60)

    asyncio.run(scenario())


def test_the_client_retries_with_the_same_ids():
    requests = []

    def ask(request, context):
        requests.append(request)
        if len(requests) < 3:
            context.abort(grpc.StatusCode.UNAVAILABLE, "not yet")
        return b""

    handler = grpc.method_handlers_generic_handler(
        "botmux.v1.RouterService", {"Ask": grpc.unary_unary_rpc_method_handler(ask)}
    )
    server = grpc.server(ThreadPoolExecutor(1), [handler])
    port = server.add_insecure_port("127.0.0.1:0")
    server.start()
    with Client(f"127.0.0.1:{port}") as client:
        client.ask("hello")
    server.stop(0)
    assert len(requests) == 3
    assert len(set(requests)) == 1
