from datetime import datetime

import pytest
from pydantic import ValidationError

from botmux.content.settings.bot import Settings
from botmux.router.handoff.contacts import contact_in
from botmux.router.handoff.hours import is_after_hours
from botmux.router.handoff.inbox import LEFT_SECONDS
from botmux.router.log.turns import LogPolicy
from botmux.v1.answer_pb2 import OUTCOME_DECLINED, OUTCOME_HANDOFF
from botmux.v1.router_pb2 import HANDOFF_MODE_MESSAGE_ONLY

AFTERNOONS = {"hours": {"mon-fri": "13:00-18:00"}}
ROTA = {
    "hours": {"Mon-Thu": ["9:00-12:00", "13:00-17:00"], "fri": "22:00-06:00", "2027-03-31": "10:00-11:00"},
    "holidays": ["2027-03-30..2027-04-01"],
}


@pytest.fixture
def away(new_inbox):
    return new_inbox(inbox=AFTERNOONS)


def left(desk):
    return [(item.contact, item.text) for item in desk.staff("list_inbox").left]


@pytest.mark.parametrize(
    ("moment", "is_open"),
    [
        *[("03-22T08:59Z", False), ("03-22T09:00Z", True), ("03-22T12:00Z", False), ("03-22T16:59Z", True)],
        # Friday's shift runs into Saturday.
        *[("03-26T21:00Z", False), ("03-27T05:59Z", True), ("03-27T06:00Z", False)],
        # The clocks have gone forward.
        *[("03-29T08:00Z", True), ("03-29T16:00Z", False)],
        *[("03-30T09:30Z", False), ("03-31T09:30Z", True), ("03-31T13:00Z", False), ("04-01T09:30Z", False)],
    ],
)
def test_working_hours_are_in_the_bots_time_zone(moment, is_open):
    settings = Settings.model_validate({"task": {"time_zone": "Europe/London"}, "router": {"inbox": ROTA}})
    assert is_after_hours(settings, datetime.fromisoformat(f"2027-{moment}").timestamp()) != is_open


@pytest.mark.parametrize(
    "inbox",
    [
        *({"hours": {"mon": hours}} for hours in ("9-5", "09:00-09:00", "09:00-24:30")),
        {"hours": {"weekdays": "09:00-17:00"}},
        *({"holidays": day} for day in ("1 May", "2027-02-30", "2027-05-02..2027-05-01")),
    ],
)
def test_hours_that_cannot_be_read_are_refused(inbox):
    with pytest.raises(ValidationError):
        Settings.model_validate({"router": {"inbox": inbox}})


@pytest.mark.parametrize(
    ("text", "addresses", "is_alone"),
    [
        ("my email is Jo@Example.com, thanks", "Jo@example.com", True),
        ("07700 900123", "07700900123", True),
        ("我的手机号是138 0013 8000", "13800138000", True),
        ("包裹破了，电话13800138000，邮箱li@example.com", "li@example.com, 13800138000", False),
        ("Can you call me on +44 20 7946 0958 about my lamp?", "+442079460958", False),
        ("order 2025550143 never came, write to jo@example.com", "jo@example.com", False),
        ("13800138000@example.com", "13800138000@example.com", True),
        ("订单号13800138000还没到", None, None),
        ("Is help@example.com your address?", None, None),
        ("I paid 1234567 yen", None, None),
    ],
)
def test_a_way_to_reply_is_told_from_other_addresses_and_numbers(text, addresses, is_alone):
    contact = contact_in(text)
    assert (contact and contact.addresses, contact and contact.is_alone) == (addresses, is_alone)


def test_outside_working_hours_the_bot_says_until_when_and_promises_nobody(away):
    reply = away.say("转人工")
    assert (reply.outcome, reply.HasField("handoff")) == (OUTCOME_DECLINED, False)
    assert reply.text.startswith("抱歉，人工客服将于3月10日（周三）13:00")
    away.now += 1
    assert "Wednesday 10 March at 05:00" in away.say("I want a human", time_zone="Europe/London").text
    listed = away.staff("list_inbox")
    assert (listed.working, listed.open_count, away.rows()[0].ending) == (False, 0, "after_hours")
    assert away.staff("get_handoff", key=away.rows()[0].key).handoff.transcript[-1].text == reply.text
    away.now += 4 * 3600
    assert away.say("转人工").outcome == OUTCOME_HANDOFF


def test_outside_working_hours_a_message_is_offered_in_the_place_of_a_person(away):
    [*_, button] = away.say("vbnqzt plk", "qzxv wkpt").suggestions
    assert button == "Leave a message"
    assert "staff are away" in away.say("When are you open?", button).text


@pytest.mark.parametrize(
    "said",
    [
        ("我的猫把箱子咬破了", "13800138000"),
        ("13800138000", "我的猫把箱子咬破了"),
        ("好", "我的猫把箱子咬破了", "13800138000"),
    ],
)
def test_the_message_and_the_way_to_reply_come_in_either_order(away, said):
    assert away.say("转人工", *said).text == "已收到您的留言，客服会通过 13800138000 回复您。"
    assert left(away) == [("13800138000", "我的猫把箱子咬破了")]
    assert away.say("运费谁出").text == "运费由寄件人承担。"


def test_a_way_to_reply_is_stored_at_once_keeps_the_language_and_can_be_corrected(away):
    assert "您想转告什么" in away.say("转人工", "li@example.com").text
    assert left(away) == [("li@example.com", "")]
    away.say("我的猫把箱子咬破了", "lee@example.com")
    assert left(away) == [("lee@example.com", "我的猫把箱子咬破了")]


def test_a_question_is_simply_answered_and_the_offer_stands_for_a_while(away):
    assert away.say("转人工", "运费谁出？").text == "运费由寄件人承担。"
    away.say("你们卖猫粮吗？", "13800138000")
    assert left(away) == [("13800138000", "你们卖猫粮吗？")]
    away.say(*["运费谁出？"] * 2, "13900139000")
    assert left(away)[0][0] == "13800138000"


def test_the_offer_can_be_refused(away):
    assert "还有什么" in away.say("转人工", "不用了").text
    away.say("13800138000")
    assert not left(away)


@pytest.mark.parametrize("said", [["我的猫把箱子咬破了", "它很生气"], ["KD3001被我的猫咬破了"]])
def test_an_open_task_neither_takes_the_message_nor_is_lost(away, said):
    assert "订单号" not in away.say("帮我改寄到成都", "转人工").text
    away.say(*said, "13800138000")
    assert left(away) == [("13800138000", "\n".join(said))]
    assert away.say("继续改寄", "KD2048").slots == {"order": "KD2048", "city": "成都"}


def test_a_task_that_begins_instead_gets_its_values(away):
    away.say("转人工", "预约上门取件", "成都市人民路8号 13800138000")
    assert not left(away)


def test_a_message_that_begins_a_task_is_still_passed_on(away):
    assert away.say("转人工", "我要取消订单").text == "要取消哪个订单？"
    assert away.say("13800138000").text == "已收到您的留言，客服会通过 13800138000 回复您。"
    assert left(away) == [("13800138000", "我要取消订单")]


def test_after_a_wait_a_message_is_left_hours_later_reaches_the_webhook_and_is_marked_done(
    new_inbox, backend, location
):
    desk = new_inbox(location, inbox={"wait_minutes": 1}, handoff={"url": backend.url})
    key, text = desk.hand_off("I want a human"), "My cat ate the label. Write to jo@example.com"
    desk.wait(60)
    desk.wait(5 * 3600)
    assert "reply to jo@example.com" in desk.say(text).text
    desk.wait(1)
    body = backend.calls[-1].body
    assert (body["event"], body["contact"], body["text"]) == ("left_message", "jo@example.com", text)
    for done, listed in ((True, []), (False, [("jo@example.com", text)])):
        desk.staff("mark_left_message", key=key, done=done)
        assert left(desk) == listed
    desk.wait(LEFT_SECONDS - 2)
    assert left(desk)
    desk.wait(2)
    assert (left(desk), desk.rows()[0].contact) == ([], "")


def test_a_client_that_cannot_receive_is_offered_a_message_at_once(inbox):
    assert "Leave a message" in inbox.say("I want a human", handoff_mode=HANDOFF_MODE_MESSAGE_ONLY).text
    assert inbox.rows()[0].ending == "message_only"


def test_the_log_keeps_nothing_of_a_left_message(away):
    away.stores.log.policy = LogPolicy(30)
    away.say("转人工", "我叫张三丰，猫把箱子咬破了", "zhang@example.com")
    away.run(away.stores.log.flush())
    logged = away.run(away.stores.database.run("SELECT text, reply FROM turns"))
    assert (len(logged), "张三丰" in str(logged), "zhang@" in str(logged)) == (3, False, False)
