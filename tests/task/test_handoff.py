import json

from botmux.cli.main import main
from botmux.router.handoff.transfer import release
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


def test_if_no_person_can_be_told_the_bot_says_so_and_stays(desk, backend):
    backend.plan = [(503, {})]
    reply = desk.say("转人工")
    assert (reply.outcome, "联系不上" in reply.text) == (OUTCOME_DECLINED, True)
    assert [entry.name for entry in desk.listed()] == ["hand-off"]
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
