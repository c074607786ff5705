import asyncio
import uuid

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from servers import all_bytes

from botmux.errors import BotmuxError, ForbiddenError, InvalidRequestError, NotFoundError, UnavailableError
from botmux.router.handoff import inbox as steps
from botmux.router.handoff.change import KEPT_SECONDS
from botmux.router.handoff.inbox import GONE_SECONDS
from botmux.router.handoff.outbox import receive
from botmux.router.handoff.transfer import release, waiting
from botmux.router.sessions.owner import Owner
from botmux.v1.answer_pb2 import OUTCOME_DECLINED, OUTCOME_HANDOFF, OUTCOME_UNAVAILABLE
from botmux.v1.inbox_pb2 import HANDOFF_STATE_TAKEN, HANDOFF_STATE_WAITING
from botmux.v1.router_pb2 import HANDOFF_MODE_OWN, MessageKind

WAIT = 180


def kinds(messages):
    return [MessageKind.Name(message.kind).removeprefix("MESSAGE_KIND_").lower() for message in messages]


def test_an_agent_on_another_router_reads_replies_and_hands_back(new_inbox, location):
    desk, ann = new_inbox(location), {"user_id": "u1"}
    asked_at, key = desk.now, desk.hand_off("帮我改寄到成都", "转人工", metadata={"channel": "app"}, **ann)
    [item] = desk.staff("list_inbox").open
    assert (item.state, item.user_id, item.text) == (HANDOFF_STATE_WAITING, "u1", "帮我改寄到成都")
    desk.wait(40)
    desk.staff("take_handoff", key=key)
    desk.staff("reply_to_handoff", key=key, text="您好")
    assert (desk.say("很急\0", **ann).outcome, desk.staff("list_inbox").open[0].unanswered) == (OUTCOME_HANDOFF, True)
    full = desk.staff("get_handoff", key=key)
    assert (full.item.mine, full.handoff.slots, full.metadata) == (True, {"city": "成都"}, {"channel": "app"})
    assert [one.message.text for one in full.messages] == ["人工客服已接入。", "您好", "很急\ufffd"]
    desk.staff("end_handoff", key=key)
    messages = desk.received(**ann)
    assert (kinds(messages), [one.last for one in messages]) == (["joined", "reply", "handed_back"], [0, 0, 1])
    assert (desk.run(waiting(desk.stores)), desk.staff("list_inbox").open_count) == ([], 0)
    assert desk.say("继续改寄", "KD2048", **ann).slots == {"order": "KD2048", "city": "成都"}
    [row] = desk.rows()
    assert (row.channel, row.taken_at - asked_at, row.taken_by, row.ending) == ("app", 40, "ann", "handed_back")
    assert ("agent", "您好") in [(line.speaker, line.text) for line in desk.say("转人工", **ann).handoff.transcript]


def test_closing_drops_the_open_task(inbox):
    key = inbox.hand_off("帮我改寄到成都", "转人工")
    for _ in range(2):
        inbox.staff("end_handoff", key=key, close=True)
    assert kinds(inbox.received()) == ["closed"]
    assert not inbox.say("运费谁出").slots


def test_of_agents_who_take_it_together_one_has_it(new_inbox, location):
    desk = new_inbox(location)
    key, stores = desk.hand_off(), (desk.router.stores, desk.other.stores)

    async def race():
        takes = (steps.take(stores[n % 2], key, f"agent{n}") for n in range(6))
        return await asyncio.gather(*takes, return_exceptions=True)

    winner = f"agent{(results := desk.run(race())).index(None)}"
    assert [str(error) for error in results if error] == [f"{winner} has this conversation"] * 5
    for call, fields in (
        ("reply_to_handoff", {"text": "hi"}),
        ("end_handoff", {}),
        ("take_handoff", {"from_agent": ""}),
    ):
        with pytest.raises(BotmuxError, match=winner):
            desk.staff(call, key=key, **fields)
    desk.staff("take_handoff", key=key, from_agent=winner)
    assert (desk.staff("list_inbox").open[0].agent, desk.rows()[0].taken_by) == ("ann", winner)


def test_a_reply_needs_the_conversation_and_is_sent_once(inbox):
    key = inbox.hand_off()
    reply = {"key": key, "text": "您好", "request_id": "r"}
    with pytest.raises(BotmuxError, match="take this"):
        inbox.staff("reply_to_handoff", **reply)
    inbox.staff("take_handoff", key=key)
    first = inbox.staff("reply_to_handoff", **reply)
    for text in ("another", " ", "x" * 8001):
        with pytest.raises(InvalidRequestError):
            inbox.staff("reply_to_handoff", **reply | {"text": text})
    inbox.staff("end_handoff", key=key)
    assert inbox.staff("reply_to_handoff", **reply) == first
    with pytest.raises(BotmuxError, match="back with the assistant"):
        inbox.staff("reply_to_handoff", key=key, text="late")
    assert kinds(inbox.received()) == ["joined", "reply", "handed_back"]


def test_an_agent_keeps_a_conversation_while_their_inbox_is_open_and_loses_it_when_gone(inbox):
    inbox.staff("take_handoff", key=inbox.hand_off())
    for _ in range(5):
        inbox.wait(GONE_SECONDS - 1)
        assert inbox.staff("list_inbox").open[0].state == HANDOFF_STATE_TAKEN
    inbox.wait(GONE_SECONDS)
    assert inbox.staff("list_inbox", "bob").open[0].state == HANDOFF_STATE_WAITING
    inbox.wait(WAIT)
    assert kinds(inbox.received()) == ["joined", "agent_left", "nobody_came"]


def test_the_wait_runs_out_once_in_the_users_language_and_the_bot_answers_again(new_inbox, location):
    desk = new_inbox(location)
    key = desk.hand_off("let me talk to a person")
    desk.wait(WAIT - 1)
    assert not desk.received()
    desk.wait(1)
    [message] = desk.received()
    assert message.text.startswith("Sorry, nobody is free just now.\nLeave a message")
    with pytest.raises(BotmuxError):
        desk.staff("take_handoff", key=key)
    assert "9 to 5" in desk.say("When are you open?").text


def test_a_session_that_missed_the_ending_finds_it_on_its_next_turn(inbox):
    inbox.run(inbox.stores.handoffs.end(inbox.hand_off(), "handed_back"))
    assert "寄件人" in inbox.say("运费谁出").text


def test_a_release_tells_the_user_and_empties_the_inbox(inbox):
    inbox.hand_off()
    assert inbox.run(release(inbox.stores, inbox.session))
    assert (kinds(inbox.received()), inbox.rows()[0].ending) == (["handed_back"], "released")


@pytest.mark.parametrize(
    ("router", "fields"), [({"offer_person": True}, {}), ({"inbox": {"hours": {}}}, {"handoff_mode": HANDOFF_MODE_OWN})]
)
def test_a_hand_off_that_others_take_has_a_row_but_no_words_and_no_time_limit(new_inbox, router, fields):
    desk = new_inbox(**router)
    desk.say("转人工", **fields)
    desk.wait(3 * 86_400)
    assert (desk.say("我的秘密", **fields).outcome, desk.received()) == (OUTCOME_HANDOFF, [])
    [row] = desk.rows()
    assert (desk.staff("list_inbox").open_count, row.ending, row.text) == (0, None, "")
    with pytest.raises(NotFoundError):
        desk.staff("take_handoff", key=row.key)
    desk.wait(5 * 86_400)
    assert desk.rows()[0].ending is None
    desk.wait(3 * 86_400)
    assert desk.rows()[0].ending == "expired"


def test_suggestions_are_the_bots_answers_and_change_nothing(inbox, backend):
    key = inbox.hand_off("转人工", "运费由谁承担啊", "在吗")
    before = inbox.run(inbox.stores.sessions.load(inbox.session)), inbox.rows()
    assert inbox.staff("suggest_replies", key=key).candidates[0].text == "运费由寄件人承担。"
    assert "9 to 5" in inbox.staff("suggest_replies", key=key, text="opening hours").candidates[0].text
    assert "task" not in [one.bot for one in inbox.staff("suggest_replies", key=key, text="取消KD2048").candidates]
    assert (inbox.run(inbox.stores.sessions.load(inbox.session)), inbox.rows(), backend.calls) == (*before, [])


def test_only_its_owner_receives_a_sessions_messages(inbox):
    inbox.staff("end_handoff", key=inbox.hand_off(user_id="u1"))
    with pytest.raises(ForbiddenError):
        inbox.received(user_id="u2")
    inbox.now += 86_400
    assert (len(inbox.received(user_id="u1")), inbox.received(user_id="u2"), inbox.received()) == (1, [], [])
    with pytest.raises(InvalidRequestError, match="guess"):
        inbox.run(receive(inbox.stores, "s1", Owner("web")))


def test_no_person_is_promised_to_a_session_that_could_not_receive_them(inbox):
    reply = inbox.run(inbox.router.ask(inbox.request("转人工", session_id="s1"), "web"))
    assert (reply.outcome, "留言" in reply.text) == (OUTCOME_DECLINED, True)


def test_while_the_database_is_down_the_user_is_told_that_nothing_was_passed_on(inbox, monkeypatch):
    def down(_):
        raise UnavailableError("down")

    key = inbox.hand_off()
    with monkeypatch.context() as patch:
        patch.setattr(inbox.stores.database, "transaction", down)
        assert inbox.say("很急", request_id="r").outcome == OUTCOME_UNAVAILABLE
        assert "联系不上" in inbox.say("转人工", session_id=uuid.uuid4().hex).text
    inbox.say("很急", "很急", request_id="r")
    assert [one.message.text for one in inbox.staff("get_handoff", key=key).messages] == ["很急"]


def test_forgetting_a_user_leaves_nothing_of_their_hand_offs(new_inbox, backend):
    desk = new_inbox(inbox=True, handoff={"url": backend.url})
    key = desk.hand_off("转人工", "secret-question", user_id="secret-user")
    desk.staff("take_handoff", key=key)
    desk.staff("reply_to_handoff", key=key, text="secret-reply")
    assert b"secret-reply" in all_bytes(desk.folder)
    desk.run(desk.stores.forget.user("secret-user", None))
    assert (desk.rows(), b"secret-" in all_bytes(desk.folder)) == ([], False)


def test_the_words_go_after_a_week_and_the_row_with_the_log(inbox):
    key = inbox.hand_off("运费谁出", "转人工", "很急", user_id="u1")
    inbox.staff("end_handoff", key=key)
    inbox.wait(KEPT_SECONDS)
    full = inbox.staff("get_handoff", key=key)
    assert not any((full.messages, full.handoff.transcript, full.item.text, full.item.user_id))
    for days, rows in ((30, 1), (7, 0)):
        inbox.run(inbox.stores.handoffs.sweep(days - 0.1))
        assert len(inbox.rows()) == rows


def test_the_webhook_gets_the_user_the_metadata_and_later_messages_in_order(new_inbox, backend, location):
    desk = new_inbox(location, handoff={"url": backend.url})
    desk.say("转人工", "一", "二", user_id="u1", metadata={"channel": "app"})
    backend.plan = [(500, {})]
    for seconds in (0, 1, 4, 60):
        desk.wait(seconds)
    bodies = [call.body for call in backend.calls]
    assert [body.get("text", body["event"]) for body in bodies] == ["handoff", "一", "一", "二"]
    assert {(body["user_id"], body["metadata"]["channel"], body["handoff_id"]) for body in bodies} == {
        ("u1", "app", backend.keys[0])
    }
    assert (backend.keys[1] == backend.keys[2], len(set(backend.keys))) == (True, 3)


def test_a_webhook_can_do_without_later_events(new_inbox, backend):
    desk = new_inbox(handoff={"url": backend.url, "later_events": False})
    desk.say("转人工", "在吗")
    desk.wait(1)
    assert len(backend.calls) == 1


def test_a_webhook_that_is_down_keeps_nobody_from_the_inbox(new_inbox, backend):
    desk, backend.plan = new_inbox(inbox=True, handoff={"url": backend.url}), [(503, {})]
    desk.hand_off()
    for seconds in (0, 5, 60):
        desk.wait(seconds)
    assert [call.body["event"] for call in backend.calls] == ["handoff"] * 2


def test_messages_arrive_in_order_and_once_whatever_is_retried_or_dropped(new_inbox, location):
    desk = new_inbox(location)
    stores = desk.router.stores, desk.other.stores

    async def write(key, name, routers):
        for place, router in enumerate(routers):
            tries = (steps.reply(stores[on], key, "ann", f"{name}{place}", f"{name}{place}") for on in (router, 0))
            await asyncio.gather(*tries)

    async def read(session, losses):
        seen, losses = [], iter(losses)
        while not (seen and seen[-1].last):
            router, kept = next(losses, (0, None))
            seen += (await receive(stores[router], session, Owner(), seen[-1].number if seen else 0, 30))[:kept]
        return seen

    async def play(key, first, second, losses):
        reading = asyncio.create_task(read(desk.session, losses))
        await steps.take(stores[1], key, "ann")
        await asyncio.gather(write(key, "a", first), write(key, "b", second))
        await steps.end(stores[1], key, "ann", "closed")
        return await reading

    routers = st.lists(st.integers(0, 1), max_size=5)

    @settings(max_examples=8, suppress_health_check=[HealthCheck.too_slow])
    @given(routers, routers, st.lists(st.tuples(st.integers(0, 1), st.integers(0, 2)), max_size=6))
    def check(first, second, losses):
        desk.session = uuid.uuid4().hex
        seen = desk.run(play(desk.hand_off(), first, second, losses))
        assert seen == desk.received()
        for name, sent in (("a", first), ("b", second)):
            assert [one.text for one in seen if one.text[0] == name] == [f"{name}{n}" for n in range(len(sent))]

    check()
