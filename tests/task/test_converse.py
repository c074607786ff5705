import asyncio

import pytest

from botmux.client import AsyncClient, Client
from botmux.router.api.handlers import router_api
from botmux.runtime.rpc.host import Listener, hosting
from botmux.v1.answer_pb2 import OUTCOME_ANSWERED, OUTCOME_HANDOFF, OUTCOME_PROMPTED


@pytest.fixture
def phone(desk):
    """Runs a function of a Call against a real server."""

    async def dial(talk, **options):
        async with (
            hosting([router_api(desk.router)], Listener()) as address,
            AsyncClient(address) as client,
            client.converse(**options) as call,
        ):
            await talk(call)

    return lambda talk, **options: desk.run(dial(talk, **options))


def test_the_alternative_that_makes_sense_is_taken(phone):
    async def talk(call):
        assert (await call.speak(("月亮真圆", 0.6), ("我要改寄", 0.5))).heard == "我要改寄"
        response = await call.speak(("k d 二零四", 0.7), ("k d 二零四八", 0.4), ("k d 二零四九", 0.2))
        assert response.reply.slots == {"order": "KD2048"}
        assert (await call.speak(("成都", 0), ("北京", 0))).reply.slots["city"] == "成都"

    phone(talk)


def test_doubtful_speech_confirms_nothing(phone, backend):
    async def talk(call):
        await call.type("帮我把KD2048改寄到成都")
        for alternatives in ([("好", 0.3)], [("毫升", 0.9), ("好的", 0.8)]):
            assert (await call.speak(*alternatives)).reply.text.endswith("确认办理吗？")
        assert not backend.calls
        assert (await call.speak(("好的", 0.9), ("不好", 0.1))).reply.outcome == OUTCOME_ANSWERED

    phone(talk)


def test_a_task_can_be_done_on_the_keypad(phone, backend):
    async def talk(call):
        await call.type("我要改寄")
        for keys in ("2048#", "2", "1"):
            await call.press(keys)

    phone(talk)
    assert [call.body["slots"] for call in backend.calls] == [{"order": "KD2048", "city": "北京"}]


def test_silence_asks_again_and_is_counted(phone):
    async def talk(call):
        await call.type("我要改寄")
        for count in range(1, 6):
            response = await call.silence()
            assert (response.silences, response.reply.outcome) == (count, OUTCOME_PROMPTED)
            assert response.reply.text == "您还在吗？\n订单号是多少？"
        assert (await call.type("KD2048")).silences == 0

    phone(talk)


def test_a_bad_event_gets_an_error_and_the_stream_goes_on(phone):
    async def talk(call):
        assert "digits" in (await call.press("12a")).error
        assert "score" in (await call.speak(("hello", float("nan")))).error
        assert "limit" in (await call.type("x" * 2001)).error
        assert (await call.type("我要改寄")).reply.session_id == call.session_id

    phone(talk)


def test_replies_can_come_without_markup(phone, desk):
    async def talk(call):
        reply = (await call.type("When are you open?")).reply
        assert reply.text == "We open 9 to 5. See our page (https://example.com/hours)."

    phone(talk, plain_text=True)
    assert "**" in desk.say("When are you open?").text


def test_the_blocking_client_converses_and_releases(desk):
    def talk(address):
        with Client(address) as client, client.converse(known_slots={"customer": "anne"}) as call:
            assert call.type("what is my balance").reply.text == "You have $5."
            assert call.type("let me talk to a person").reply.outcome == OUTCOME_HANDOFF
            assert call.silence().reply.text == ""
            assert client.release(call.session_id)
            assert call.type("what is my balance").reply.outcome == OUTCOME_ANSWERED

    async def serve():
        async with hosting([router_api(desk.router)], Listener()) as address:
            await asyncio.to_thread(talk, address)

    desk.run(serve())
