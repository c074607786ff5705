import json

import pytest

from botmux.cli.main import main
from botmux.router.handoff.transfer import release, waiting
from botmux.router.sessions.memory import LINES_AFTER_HANDOFF, TRANSCRIPT_LINES
from botmux.v1.answer_pb2 import OUTCOME_DECLINED, OUTCOME_HANDOFF


def staff(capsys, folder, desk, command, *more):
    assert main([command, str(folder), "--state", str(desk.folder), *more]) == 0
    return capsys.readouterr().out


def test_after_repeated_failures_a_person_is_offered(desk):
    desk.say("帮我改寄到成都")
    assert ["人工" in desk.say(text).text for text in ("KD12", "vbnqzt plk", "我不知道")] == [False, False, True]
    reply = desk.say("好的")
    assert (reply.outcome, reply.handoff.reason, reply.handoff.slots) == (OUTCOME_HANDOFF, "task", {"city": "成都"})


def test_the_offer_can_be_refused_or_overtaken(desk):
    assert desk.say("我要改寄", "12", "13", "14", "不用").text == "订单号是多少？"
    assert desk.say("12", "13", "14", "KD2048").slots == {"order": "KD2048"}


def test_the_reply_and_the_webhook_carry_the_transcript_and_the_slots(desk, backend):
    handoff = desk.say("帮我改寄到成都", "转人工").handoff
    said = [(line.speaker, line.text) for line in handoff.transcript]
    assert said[:3] == [("user", "帮我改寄到成都"), ("bot", "订单号是多少？"), ("user", "转人工")]
    assert (handoff.reason, handoff.task, handoff.slots) == ("requested", "redirect", {"city": "成都"})
    [call] = backend.calls
    assert (call.path, call.body["session_id"], call.body["slots"]) == ("/handoff", desk.session, {"city": "成都"})
    assert [(line["speaker"], line["text"]) for line in call.body["transcript"]] == said


def test_the_bot_is_silent_until_the_session_is_released(desk, backend):
    desk.say("帮我把KD2048改寄到成都", "转人工")
    desk.restart()
    desk.now += 86_400
    for text in ("运费谁出", "好", "转人工"):
        reply = desk.say(text)
        assert (reply.outcome, reply.text) == (OUTCOME_HANDOFF, "")
    assert desk.run(release(desk.stores, desk.session, None))
    assert not desk.run(release(desk.stores, desk.session, None))
    assert "请确认" in desk.say("好").text
    assert [call.path for call in backend.calls] == ["/handoff"]


def test_a_release_that_is_sent_again_gives_the_same_result_and_ends_no_later_hand_off(desk):
    for _ in range(2):
        desk.say("转人工")
        assert desk.run(release(desk.stores, desk.session, request_id="r"))
    assert desk.say("运费谁出").outcome == OUTCOME_HANDOFF


def test_if_no_person_can_be_told_the_bot_says_so_and_stays(desk, backend):
    backend.plan = [(503, {})]
    reply = desk.say("转人工")
    assert (reply.outcome, "联系不上" in reply.text) == (OUTCOME_DECLINED, True)
    assert [entry.name for entry in desk.listed()] == ["hand-off"]
    assert "寄件人" in desk.say("运费谁出").text


@pytest.fixture
def unstaffed(desk, later_release):
    desk.restart(later_release)
    return desk


def test_with_nobody_to_come_no_person_is_offered_or_promised_and_the_bot_goes_on(unstaffed):
    desk = unstaffed
    assert not any("人工" in desk.say(text).text for text in ("我要改寄", "KD12", "vbnqzt plk", "我不知道", "13"))
    for text, told in (("转人工", "无法转接"), ("let me talk to a person", "can't pass you")):
        reply = desk.say(text)
        assert (reply.outcome, told in reply.text, reply.HasField("handoff")) == (OUTCOME_DECLINED, True, False)
    assert desk.say("KD2048").slots == {"order": "KD2048"}
    assert not desk.run(waiting(desk.stores))


def test_with_nobody_to_come_a_hand_off_step_says_so_and_ends_its_task(unstaffed):
    reply = unstaffed.say("I have a complaint")
    assert reply.text.startswith("That is for our staff. Sorry, I can't pass you to a person")
    assert not reply.text.endswith("?")


def test_what_led_to_a_hand_off_is_kept_however_much_is_said_after_it(desk):
    before = [line.text for line in desk.say("帮我改寄到成都", "转人工").handoff.transcript]
    handed_off, later = desk.now, [f"在吗 {number}" for number in range(LINES_AFTER_HANDOFF + 10)]
    desk.now += 60
    desk.say(*later)
    [session] = desk.run(waiting(desk.stores))
    assert ([line.text for line in session.handoff.transcript], session.since) == (before + later[10:], handed_off)
    desk.run(release(desk.stores, desk.session))
    assert len(desk.say("转人工").handoff.transcript) == TRANSCRIPT_LINES


class Killed(BaseException):
    pass


@pytest.mark.parametrize(("last_step", "calls"), [("begin", 0), ("finish", 1)])
def test_a_hand_off_that_is_cut_short_is_listed_and_the_next_turn_completes_it(desk, backend, last_step, calls):
    async def die(*_):
        raise Killed

    setattr(desk.stores.ledger, last_step, die)
    with pytest.raises(Killed):
        desk.say("转人工")
    desk.restart()
    assert ([one.session_id for one in desk.run(waiting(desk.stores))], len(backend.calls)) == ([desk.session], calls)
    desk.now += 60
    assert desk.say("还在吗", "喂").outcome == OUTCOME_HANDOFF
    assert (len(backend.calls), len(set(backend.keys))) == (calls + 1, 1)
    assert backend.calls[-1].body["reason"] == "requested"


def test_if_a_hand_off_that_was_cut_short_cannot_be_completed_the_bot_answers_again(desk, backend):
    desk.say("运费谁出")
    loaded = desk.run(desk.stores.sessions.load(desk.session))
    loaded.session.handoff_key, loaded.session.busy_until = "cut short", desk.now - 1
    desk.run(desk.stores.sessions.save(desk.session, loaded.session, loaded.version))
    backend.plan = [(503, {})]
    assert "联系不上" in desk.say("还在吗").text
    assert "寄件人" in desk.say("运费谁出").text


def test_staff_list_and_release_sessions_from_the_command_line(desk, parcel_folder, capsys):
    desk.now = 4e9
    desk.say("转人工", "还在吗\x1b[2J")
    listed = staff(capsys, parcel_folder, desk, "handoffs")
    assert desk.session in listed
    assert "user: 还在吗 [2J" in listed
    staff(capsys, parcel_folder, desk, "handoffs", "--release", desk.session)
    assert staff(capsys, parcel_folder, desk, "handoffs", "--json") == ""
    assert "寄件人" in desk.say("运费谁出").text


def test_staff_list_and_resolve_failed_actions_from_the_command_line(desk, backend, parcel_folder, capsys):
    desk.now, backend.plan = 1e9, [(500, {})]
    desk.say("取消订单KD2048", "好")
    entry = json.loads(staff(capsys, parcel_folder, desk, "actions", "--json"))
    assert (entry["name"], entry["status"], entry["detail"]) == ("cancel", "unknown", "HTTP 500")
    staff(capsys, parcel_folder, desk, "actions", "--resolve", entry["key"])
    assert staff(capsys, parcel_folder, desk, "actions") == "No action needs attention.\n"
    assert "unknown, resolved" in staff(capsys, parcel_folder, desk, "actions", "--all")
