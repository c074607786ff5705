import asyncio
import gzip
import socket
import sqlite3
from contextlib import ExitStack, closing, contextmanager

import pytest

from botmux.content.settings.webhook import Webhook
from botmux.errors import InvalidRequestError, UnavailableError
from botmux.router.actions import execution
from botmux.router.policy.situation import Message
from botmux.runtime.bots import Bot
from botmux.runtime.rpc.webhooks import Delivery, call_webhook, mocked_webhooks, signature
from botmux.v1.answer_pb2 import OUTCOME_ANSWERED, OUTCOME_PROMPTED, OUTCOME_UNAVAILABLE

REDIRECT = "帮我把KD2048改寄到成都"
SLOTS = {"order": "KD2048", "city": "成都"}


async def until_called(backend):
    while not backend.calls:
        await asyncio.sleep(0.01)


def test_an_action_runs_after_the_confirmation_and_is_signed(desk, backend, monkeypatch):
    monkeypatch.setenv("BOTMUX_WEBHOOK_SECRET", "s3cret")
    assert "KD2048" in desk.say(REDIRECT).text
    assert not backend.calls
    reply = desk.say("确认")
    assert (reply.outcome, reply.text) == (OUTCOME_ANSWERED, "订单 KD2048 将寄往成都。")
    [call] = backend.calls
    assert (call.path, call.body["slots"], call.body["session_id"]) == ("/redirect", SLOTS, desk.session)
    assert call.headers["Botmux-Signature"] == signature(
        "s3cret", call.headers["Botmux-Timestamp"], *backend.keys, call.raw
    )
    assert [(entry.key, entry.status) for entry in desk.listed(True)] == [(*backend.keys, "done")]
    assert not desk.listed()


@pytest.mark.parametrize(
    "words", ["好吗？", "嗯", "不好", "对了，运费谁出", "ok?", "yes but wait", "not sure", "好像不对"]
)
def test_nothing_but_a_plain_yes_confirms(desk, backend, words):
    desk.say(REDIRECT, words)
    assert not backend.calls


@pytest.mark.parametrize(
    ("start", "aside", "acknowledgements", "yes"),
    [
        ("cancel order KD3001", "When are you open?", ("great, thanks", "ok", "perfect", "yes, thank you"), "yes"),
        ("cancel order KD3001", "hang on", ("ok", "right, thanks"), "yes, cancel it"),
        (REDIRECT, "运费谁出", ("好的，谢谢", "好的", "嗯嗯", "行"), "确认"),
        (REDIRECT, "为什么", ("好的",), "是的"),
    ],
)
def test_after_an_aside_only_an_outright_yes_confirms(desk, backend, start, aside, acknowledgements, yes):
    question = desk.say(start).text
    for words in acknowledgements:
        assert desk.say(aside, words).text.endswith(question), words
    assert not backend.calls
    desk.say(aside, yes)
    assert len(backend.calls) == 1


def test_thanks_for_an_answer_that_came_with_the_confirmation_confirm_nothing(desk, backend):
    assert "9 to 5" in desk.say("cancel my order", "KD3001. When are you open?").text
    assert desk.say("great, thanks").text.endswith("Shall I go ahead?")
    assert not backend.calls


def test_a_yes_after_two_questions_in_one_reply_confirms_nothing(desk, backend):
    desk.say(REDIRECT)
    assert desk.run(desk.router.take_turn(desk.request(""), Message([]))).response.text.startswith("您还在吗？")
    desk.say("是")
    assert not backend.calls
    assert desk.say("是").outcome == OUTCOME_ANSWERED


def test_the_button_of_an_earlier_confirmation_is_refused(desk, backend):
    earlier, present = desk.say(REDIRECT), desk.say("改成北京")
    for button in earlier.suggestions:
        refusal = desk.say(button, reply_to=earlier.turn_id).text
        assert refusal.startswith("这个按钮属于之前的问题")
        assert "北京" in refusal
    assert not backend.calls
    desk.say("运费谁出")
    assert desk.say(present.suggestions[0], reply_to=present.turn_id).text == "订单 KD2048 将寄往北京。"


def test_a_change_in_what_the_client_knows_is_confirmed_again(desk, backend):
    desk.say("I need 2 boxes for floor 1", known_slots={"customer": "anne"})
    assert "bob" in desk.say("yes", known_slots={"customer": "bob"}).text
    assert not backend.calls


def test_the_result_fills_the_reply_and_the_users_text_stays_text(desk, backend):
    reply = desk.say("I need 2 boxes for floor 1", "{ticket.id} & Co", "yes")
    assert reply.text == "2 boxes are coming for {ticket.id} & Co. Reference: T1."


def test_a_result_without_the_details_is_still_reported_as_done(desk, backend):
    backend.plan = [(200, b"OK")]
    assert "That is done" in desk.say("I need 2 boxes for floor 1", "Anne", "yes").text


def test_a_response_that_cannot_be_read_as_success_is_not_success(desk, backend):
    shipped, zipped = b'{"reject": {"message": "Shipped."}', ("Content-Encoding", "gzip")
    outcomes = {
        "rejected": [(b'{"reject": "Shipped."}',), (gzip.compress(shipped + b"}"), zipped), ({"reject": True},)],
        "unknown": [
            (shipped + b', "more": "%s"}' % (b"x" * 2**20),),
            (gzip.compress(b" " * 2**24 + b"{}"), zipped),
            (gzip.compress(b"{}")[:-9], zipped),
            (b"{}", ("Content-Encoding", "br")),
            (b"<html>Please sign in</html>",),
            (b"Error: no such order",),
            (shipped,),
            (False,),
            ({"error": "no such order"},),
            ({"errors": [{"code": 3}]},),
            ({"success": False},),
            ({"status": "FAILED"},),
            ({"errcode": 40001},),
            ({"code": 500, "msg": "系统繁忙"},),
        ],
        "done": [(b"",), (b"OK\n",), (None,), ([],), ({"error": None, "errors": [], "reject": False, "code": 0},)],
    }
    for status, responses in outcomes.items():
        for response in responses:
            desk.session, backend.plan = f"session {len(backend.calls)}", [(200, *response)]
            text = desk.say("cancel order KD3001", "yes").text
            assert [entry.status for entry in desk.listed(True) if entry.session_id == desk.session] == [status]
            assert (text == "Cancelled.", "can't tell" in text) == (status == "done", status == "unknown")


@contextmanager
def full_disk(desk, monkeypatch):
    """Both stores can be read, and neither takes a write."""

    async def refuse(*_):
        raise UnavailableError("database or disk is full")

    with monkeypatch.context() as patch:
        patch.setattr(desk.stores.sessions, "save", refuse)
        patch.setattr(desk.stores.database, "run", refuse)
        yield


@pytest.mark.parametrize("next_router", ["same", "other"])
def test_a_disk_that_fills_during_the_call_leaves_one_story_and_one_call(desk, monkeypatch, next_router):
    calls, stores = [], desk.stores
    with ExitStack() as outage:

        async def backend(hook, key, body):
            calls.append(key)
            outage.enter_context(full_disk(desk, monkeypatch))
            return Delivery("done")

        async def confirm():
            with mocked_webhooks(backend):
                return await desk.router.ask(desk.request("yes", request_id="r"))

        desk.say("cancel order KD3001")
        done = desk.run(confirm())
        assert done.text == "Cancelled."
        assert desk.say("yes", request_id="r") == done
        assert "can't tell" not in desk.say("When are you open?").text
    desk.now += 60
    desk.run(stores.ledger.flush())
    if next_router == "other":
        desk.run(stores.unsaved.flush())
        desk.router = desk.new_router()
    assert not any("can't tell" in desk.say(text).text for text in ("When are you open?", "yes", "yes"))
    assert [(entry.key, entry.status) for entry in desk.listed(True)] == [(*calls, "done")]


def test_an_action_that_a_locked_database_turned_away_is_not_listed(desk, backend, monkeypatch):
    desk.say(REDIRECT)
    with closing(sqlite3.connect(desk.location.file("botmux.db"))) as other, monkeypatch.context() as patch:
        patch.setattr(execution, "_RECORD_SECONDS", 0.05)
        other.execute("BEGIN IMMEDIATE")
        assert desk.say("确认").outcome == OUTCOME_UNAVAILABLE
    desk.restart()  # Waits for the statement that was waiting for the lock.
    assert not desk.listed(True)
    assert not backend.calls
    assert desk.say("确认").outcome == OUTCOME_ANSWERED


def test_the_user_is_told_which_task_a_fifth_one_closes(desk):
    desk.say("我要改寄", "取消订单", "I want to buy boxes", "I need a courier")
    assert desk.say("预约上门取件").text.startswith("同时办理的事项太多，“改寄”已关闭")


@pytest.mark.parametrize("code", [200, 422])
def test_the_backend_can_reject_a_slot(desk, backend, code):
    backend.plan = [(code, {"reject": {"slot": "order", "message": "没有这个单号。"}})]
    reply = desk.say(REDIRECT, "好")
    assert (reply.text, reply.slots) == ("没有这个单号。订单号是多少？", {"city": "成都"})
    desk.say("KD2049")
    assert len(backend.calls) == 1
    desk.say("好")
    assert len(set(backend.keys)) == 2


@pytest.mark.parametrize(
    ("step", "status", "words"),
    [
        ((503, {}), "failed", "没有办成"),
        ((307, {}), "failed", "没有办成"),
        ((500, {}), "unknown", "无法确定"),
        ("drop", "unknown", "无法确定"),
        ("hang", "unknown", "无法确定"),
    ],
)
def test_a_failure_is_said_and_listed_and_a_retry_has_the_same_key(desk, backend, step, status, words):
    backend.plan = [step]
    reply = desk.say(REDIRECT, "好")
    assert words in reply.text
    assert (reply.outcome, reply.slots) == (OUTCOME_PROMPTED, SLOTS)
    assert [(entry.status, entry.slots) for entry in desk.listed()] == [(status, SLOTS)]
    assert desk.say("再试一次").outcome == OUTCOME_ANSWERED
    assert backend.keys == 2 * backend.keys[:1]
    assert not desk.listed()


def test_what_may_have_run_cannot_be_changed_and_keeps_its_key(desk, backend):
    backend.plan = ["drop", (503, {})]
    assert desk.say(REDIRECT, "好", "改成北京").slots == SLOTS
    assert "无法确定" in desk.say("好").text
    assert "可能已经生效" in desk.say("算了").text
    desk.say(REDIRECT, "好")
    assert backend.keys == 3 * backend.keys[:1]


def test_the_same_request_after_a_success_is_a_new_action(desk, backend):
    desk.say(REDIRECT, "好", REDIRECT, "好")
    assert len(set(backend.keys)) == 2


def test_a_backend_that_keeps_failing_leads_to_a_person(desk, backend):
    backend.plan = 3 * [(503, {})]
    assert desk.say(REDIRECT, "好", "好", "好").text == "抱歉，还是没有办成。需要为您转接人工客服吗？"


def test_an_action_is_recorded_before_it_is_called_and_outlives_its_caller(desk, backend):
    backend.plan = ["hang"]
    desk.say(REDIRECT)

    async def hang_up():
        call = asyncio.create_task(desk.router.ask(desk.request("好", request_id="r")))
        await until_called(backend)
        recorded = await desk.stores.ledger.entries(True)
        call.cancel()
        backend.unhang.set()
        return recorded

    assert [entry.key for entry in desk.run(hang_up())] == backend.keys
    assert desk.say("好", request_id="r").outcome == OUTCOME_ANSWERED
    assert len(backend.calls) == 1


def test_a_bot_that_dies_during_its_action_leaves_the_outcome_unknown(desk, parcels):
    class Dying(Bot):
        propose = parcels.bots["task"].propose

        async def commit(self, request):
            raise UnavailableError("gone")

    desk.restart(task=Dying())
    reply = desk.say(REDIRECT, "好")
    assert "无法确定" in reply.text
    assert reply.slots == SLOTS
    assert [entry.status for entry in desk.listed()] == ["unknown"]


@pytest.mark.parametrize("ids", [("a", "a"), ("a", "b"), ("", "")], ids=["retry", "double click", "no ids"])
def test_a_confirmation_that_reaches_two_routers_at_once_runs_once(desk, backend, ids):
    desk.say(REDIRECT)
    routers = desk.router, desk.new_router()
    replies = desk.at_once(
        *((router, desk.request("好", request_id=id_)) for router, id_ in zip(routers, ids, strict=True))
    )
    assert len(backend.calls) == 1
    assert sum("将寄往" in reply.text for reply in replies) == (2 if ids == ("a", "a") else 1)


def test_a_double_click_does_not_confirm_the_task_that_resumes(desk, backend):
    desk.say(REDIRECT, "取消订单KD1111")
    desk.say("好", "好")
    assert [call.path for call in backend.calls] == ["/cancel"]


def test_two_messages_that_reach_two_routers_at_once_are_both_kept(desk):
    desk.say("我要改寄")
    first, second = desk.router, desk.new_router()
    desk.at_once((first, desk.request("KD2048")), (second, desk.request("寄到成都")))
    assert desk.say("再说一遍").slots == SLOTS


def test_many_messages_at_once_are_taken_in_order(desk):
    desk.say("buy 1 boxes")
    replies = desk.at_once(*((desk.router, desk.request(f"change the quantity to {n % 10 + 1}")) for n in range(40)))
    assert [reply.slots["quantity"] for reply in replies] == [str(n % 10 + 1) for n in range(40)]


def test_a_repeated_request_gets_its_stored_reply_however_old(desk, backend):
    desk.say(REDIRECT)
    first = desk.say("好", request_id="old")
    for number in range(30):
        desk.say("取消订单KD1111", request_id=str(number))
    assert desk.say("好", request_id="old") == first
    assert len(backend.calls) == 1
    with pytest.raises(InvalidRequestError, match="another text"):
        desk.say("不好", request_id="old")


def test_an_open_task_survives_a_restart(desk):
    desk.say("帮我改寄到成都")
    desk.restart()
    assert desk.say("KD2048").slots == SLOTS


def test_a_session_expires_with_its_replies(desk, backend):
    desk.say(REDIRECT, request_id="r")
    desk.now += 3601
    assert not desk.say("好").slots
    assert not backend.calls
    assert "寄件人" in desk.say("运费谁出", request_id="r").text


def test_a_backend_that_is_not_running_has_certainly_done_nothing():
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        hook = Webhook(url=f"http://127.0.0.1:{unheard.getsockname()[1]}/")
        assert asyncio.run(call_webhook(hook, "key", {})).status == "failed"


def test_without_a_secret_only_the_usual_loopback_names_are_called(backend, monkeypatch):
    monkeypatch.delenv("BOTMUX_WEBHOOK_SECRET", raising=False)
    delivery = asyncio.run(call_webhook(Webhook(url=backend.url.replace("127.0.0.1", "127.1")), "key", {}))
    assert "BOTMUX_WEBHOOK_SECRET is not set" in delivery.detail
    assert not backend.calls
