"""Tasks on the real stores, and what users hear while one of those is down."""

import pytest
from support import eventually

from botmux.router.log.turns import LogPolicy
from botmux.v1.answer_pb2 import OUTCOME_ANSWERED, OUTCOME_PROMPTED, OUTCOME_UNAVAILABLE

REDIRECT = "帮我把KD2048改寄到成都"


@pytest.fixture
def desk(new_desk, real_location, backend):
    yield (desk := new_desk(real_location))
    desk.close()


def once_it_is_taken(desk, text, **fields):
    return eventually(lambda: (reply := desk.say(text, **fields)).outcome != OUTCOME_UNAVAILABLE and reply)


def test_two_routers_keep_both_messages_and_run_a_doubled_confirmation_once(desk, backend):
    routers = desk.router, desk.new_router()
    desk.say("我要改寄")
    desk.at_once(*zip(routers, map(desk.request, ("KD2048", "成都")), strict=True))
    desk.say("嗯？")
    replies = desk.at_once(*((router, desk.request("确认", request_id="yes")) for router in routers))
    assert [reply.text for reply in replies] == ["订单 KD2048 将寄往成都。"] * 2
    assert len(backend.calls) == 1


def test_without_the_session_store_questions_are_answered_and_tasks_say_that_they_cannot_go_on(desk, backend, valkey):
    desk.say(REDIRECT)
    with valkey.down():
        assert desk.say("运费谁出").text == "运费由寄件人承担。"
        for text in ("确认", "KD1111", "我要改寄", "what is my balance", "转人工"):
            reply = desk.say(text, request_id=text, known_slots={"customer": "anne"})
            assert reply.outcome == OUTCOME_UNAVAILABLE, text
            assert "无法继续" in reply.text or "can't go on" in reply.text
    assert not backend.calls
    assert once_it_is_taken(desk, "确认", request_id="确认").text == "订单 KD2048 将寄往成都。"


def test_a_session_store_that_takes_no_writes_loses_no_turn_silently(desk, valkey):
    desk.say("我要改寄")
    valkey.ask("config", "set", "maxmemory", "1")
    try:
        assert desk.say("KD2048").outcome == OUTCOME_UNAVAILABLE
        assert desk.say("运费谁出").outcome == OUTCOME_ANSWERED
    finally:
        valkey.ask("config", "set", "maxmemory", "0")
    assert once_it_is_taken(desk, "KD2048").slots == {"order": "KD2048"}


@pytest.mark.parametrize("outage", ["down", "frozen"])
def test_without_postgres_a_task_goes_on_but_no_action_runs(desk, backend, postgres, outage):
    with getattr(postgres, outage)():
        assert desk.say(REDIRECT).outcome == OUTCOME_PROMPTED
        assert desk.say("确认", request_id="yes").outcome == OUTCOME_UNAVAILABLE
        assert not backend.calls
    assert once_it_is_taken(desk, "确认", request_id="yes").text == "订单 KD2048 将寄往成都。"
    assert len(backend.calls) == 1


def test_the_log_holds_no_slot_value_and_nothing_that_a_task_or_a_person_was_told(desk):
    desk.stores.log.policy = LogPolicy(days=1)
    said = [
        "周五上午十点上门取件",
        "青羊区草堂路37号",
        "运费谁出",
        "很贵的翡翠",
        "算了",
        REDIRECT,
        "确认",
        "转人工",
        "我叫韩梅梅",
    ]
    for text in said:
        desk.now += 1
        desk.say(text, request_id=text)
    desk.say(REDIRECT, request_id=REDIRECT)
    desk.run(desk.stores.log.flush())
    rows = desk.run(desk.stores.database.run("SELECT text, reply FROM turns ORDER BY at"))
    assert len(rows) == len(said)
    assert {"运费谁出", "帮我把[slot]改寄到[slot]"} <= {text for text, _ in rows}
    for private in ("周五", "草堂", "翡翠", "KD2048", "成都", "韩梅梅", "2027"):
        assert private not in str(rows)
