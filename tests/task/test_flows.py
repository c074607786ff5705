"""The tasks of flows.yaml, against a real backend."""

import json
import re

import pytest

from botmux.admin.evaluation.dry_run import dry_replies
from botmux.admin.reports.diagrams import task_diagram
from botmux.errors import UnavailableError
from botmux.services.task.dialogue.state import State
from botmux.v1.answer_pb2 import OUTCOME_ANSWERED, OUTCOME_DECLINED, OUTCOME_HANDOFF, OUTCOME_PROMPTED
from botmux.v1.console_pb2 import GetTaskDiagramRequest

FAULT = "no internet at LS2 7AB"
TIMES = ["Thursday 11 March 2027 09:00", "Thursday 11 March 2027 14:00", "Friday 12 March 2027 09:00"]
# The message that answers each question in turn, from the first to the last.
PATH = ("my internet is down", "LS2 7AB", "yes", "2", "yes", "yes", "07700 900123", "yes")
REPAIR = "冰箱坏了，帮我报修"


@pytest.fixture
def say(flow_desk):
    return flow_desk.say


def writes(backend):
    return [call for call in backend.calls if call.path in ("/visits", "/reminders", "/jobs")]


def state_of(desk):
    return desk.run(desk.stores.sessions.load(desk.session)).session.states["task"]


def test_a_branch_on_a_response_ends_the_task(say, backend):
    backend.routes["outages"] = {"active": True, "until": "noon"}
    reply = say(FAULT)
    assert (reply.outcome, reply.text) == (OUTCOME_ANSWERED, "There is an outage at LS2 7AB until noon.")
    assert [(call.method, call.path, call.raw) for call in backend.calls] == [("GET", "/outages/LS2%207AB", b"")]


def test_each_write_has_its_own_confirmation_and_key(flow_desk, say, backend):
    assert say(FAULT).text == "There is no outage at LS2 7AB. Shall I book an engineer?"
    listing = say("yes please")
    assert listing.text == "When suits you?" + "".join(f"\n{n}. {time}" for n, time in enumerate(TIMES, 1))
    assert listing.suggestions == [*TIMES, "None of these"]
    assert TIMES[1] in say(listing.suggestions[1]).text
    assert not writes(backend)
    assert say("yes").text == "Sam is booked: V1. Would you like a reminder?"
    assert say("yes", "07700 900123").text == "Shall I text 07700900123?"
    assert say("yes").text == "We will text you."
    booking, reminder = writes(backend)
    assert booking.body == {"slot": 71, "postcode": "LS2 7AB"}
    assert reminder.body["call"] == "reminder"
    assert reminder.body["slots"] == {"postcode": "LS2 7AB", "visit": "71", "phone": "07700900123"}
    assert len(set(backend.keys)) == len(backend.calls) == 4
    assert {entry.name for entry in flow_desk.listed(True)} == {
        f"fault.{name}" for name in ("outage", "free", "booking", "reminder")
    }


@pytest.mark.parametrize("steps", range(1, len(PATH)))
def test_a_digression_another_task_and_cancelling_work_at_every_step(flow_desk, say, backend, steps):
    question = say(*PATH[:steps]).text.rpartition(". " if steps in (2, 5) else "\0")[2]
    calls = len(backend.calls)
    answer = say("When are you open?")
    assert (answer.candidates[0].id, answer.text.endswith(question)) == ("hours", True)
    assert say("sign me up for the newsletter").text == "Which address?"
    assert "Report a fault" in say("never mind").text
    flow_desk.restart()
    assert say("continue").text.endswith(question)
    assert ("What was done stands" if steps > 4 else "Nothing was changed") in say("never mind").text
    assert len(backend.calls) == calls


@pytest.mark.parametrize("steps", [2, 3, 4])
def test_a_correction_reruns_the_look_ups_that_rested_on_it(say, backend, steps):
    say(*PATH[:steps])
    before, backend.calls = backend.paths, []
    reply = say("sorry, the postcode is YO1 9TL")
    assert reply.text.startswith("OK, the postcode is now YO1 9TL. There is no outage at YO1 9TL.")
    assert backend.paths == [path.replace("LS2%207AB", "YO1%209TL") for path in before]
    assert reply.slots.get("visit") == (TIMES[1] if steps == 4 else None)


def test_a_correction_can_take_the_other_branch_or_lose_the_picked_item(say, backend):
    say(*PATH[:4])
    backend.routes["times"] = {"times": backend.routes["times"]["times"][2:]}
    assert f"{TIMES[1]} is no longer available. When suits you?" in say("no, YO1 9TL").text
    backend.routes["outages"] = {"active": True, "until": "noon"}
    reply = say("actually it's BA1 1AA")
    assert reply.text.endswith("until noon.")
    assert reply.slots == {"postcode": "BA1 1AA"}


def test_a_value_for_a_later_step_reruns_nothing_and_is_not_asked_for(say, backend):
    say(FAULT, "yes, my number is 07700 900123", "1", "yes")
    assert say("yes").text == "Shall I text 07700900123?"
    assert len(backend.calls) == 3


def test_what_a_write_has_sent_stays_and_a_new_request_begins_afresh(say, backend):
    say(*PATH[:5])
    assert say("change the postcode to YO1 9TL").text.startswith("The postcode has been sent, so I can't change it.")
    assert say("no internet at YO1 9TL").text == "There is no outage at YO1 9TL. Shall I book an engineer?"
    assert len(writes(backend)) == 1


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ((FAULT, "no thanks"), "OK."),
        ((FAULT, "No, I'll wait and see"), "OK."),
        ((FAULT, "yes", "none of those work for me"), "We will ring you."),
        ((*PATH[:5], "no"), "OK."),
        ((REPAIR, "不用了"), "好的，不预约了。"),
        ((REPAIR, "不预约"), "好的，不预约了。"),
        ((REPAIR, "要预约", "都不合适"), "好的，不办理了，没有做任何更改。"),
    ],
)
def test_a_no_takes_the_other_branch(say, path, text):
    reply = say(*path)
    assert (reply.outcome, reply.text) == (OUTCOME_ANSWERED, text)


def test_an_empty_list_is_said(say, backend):
    backend.routes["free"] = []
    assert say(REPAIR, "好").text == "抱歉，目前没有可选的。"


def test_an_offer_is_made_again_only_if_what_it_said_has_changed(say, backend):
    say(REPAIR, "好")
    backend.routes["warranty"] = {"fee": "120.50"}
    assert say("不对，是洗衣机").text.endswith("洗衣机已过保，上门费 120.50 元，还要预约吗？")
    backend.routes["warranty"] = {"fee": 0}
    assert "哪个时间方便" in say("改成冰箱").text


@pytest.mark.parametrize(
    ("start", "replies"),
    [
        (FAULT, {"the last one": 2, "friday please": 2, "2pm": 1, "tomorrow morning": 0, "the earliest": 0}),
        (FAULT, {"Thursday|afternoon": 1, "9am|2": 2, "do you have anything on the 12th?": 2}),
        (FAULT, {"1|actually, make it Friday": 2, "1|no, the second one": 1, "1|change the visit|3": 2}),
        (FAULT, {"Thursday|2|actually, the earliest": 0}),
        (FAULT, {"not Friday": None, "Saturday": None, "4": None, "Friday afternoon": None, "yes": None}),
        (
            REPAIR,
            {
                "第二个": 1,
                "周五": 2,
                "明天下午三点": 1,
                "明天|上午吧": 0,
                "最早的": 0,
                "1|改成后天": 2,
                "时间要明天下午": 1,
            },
        ),
        (REPAIR, {"周五不行": None, "周六可以吗": None, "除了周五": None}),
    ],
)
def test_an_item_is_picked_by_whatever_sets_it_apart(flow_desk, say, start, replies):
    for flow_desk.session, place in replies.items():
        labels = say(start, "yes" if start == FAULT else "好").suggestions
        slots = say(*flow_desk.session.split("|")).slots
        assert slots.get("visit" if start == FAULT else "time") == (None if place is None else labels[place]), (
            flow_desk.session
        )


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (
            ("book a doctor", "Reed", "half past nine", "can I have Anna instead"),
            "Dr Anna Patel at 09:00-10:00?",
        ),
        (("book a doctor", "whoever is first", "sorry, Dr Reed", "1", "3pm is better"), "Dr Tom Reed at 15:00-16:00?"),
        (("帮我挂号", "王医生", "下午的", "换成张医生吧"), "张强医生，15:00-16:00，对吗？"),
        (("帮我挂号", "第二位", "九点那个", "确认"), "已为您办好。"),
        (("book a doctor", "想约王医生", "上午"), "王丽医生，09:00-10:00，对吗？"),
        (("book a doctor", "not Dr Reed"), "Which doctor?\n1. Dr Anna Patel\n2. Dr Tom Reed"),
    ],
)
def test_any_earlier_pick_can_be_changed_in_either_language(say, path, text):
    assert say(*path).text.endswith(text)


def test_a_long_list_is_shown_in_pages_and_its_text_stays_text(say, backend):
    backend.routes["free"] = [f"{{product}} {letter}\n号" for letter in "abcdefghijkl"]
    assert say(REPAIR, "好").text.endswith("9. {product} i 号\n说“更多”可以看其他选项。")
    assert say("更多", "2").slots["time"] == "{product} k 号"


def test_a_list_too_large_for_a_session_is_a_failure_and_not_an_empty_list(say, backend):
    backend.routes["free"] = [f"{number:2000}" for number in range(100)]
    assert "没有办成" in say(REPAIR, "好").text


def test_a_time_that_was_taken_meanwhile_gets_a_fresh_list(say, backend):
    say(*PATH[:4])
    backend.plan = [(409, {}), (200, {"times": backend.routes["times"]["times"][2:]})]
    assert say("yes").text == f"That time has just been taken. When suits you?\n1. {TIMES[2]}"
    say("yes", "yes")
    assert [call.body["slot"] for call in writes(backend)] == [71, 72]
    assert len(set(backend.keys)) == len(backend.calls)


def test_a_conflict_after_an_unknown_outcome_may_be_our_own_booking(say, backend):
    say(*PATH[:4])
    backend.plan = ["drop", (409, {})]
    assert "can't tell" in say("yes", "yes").text


@pytest.mark.parametrize("response", [{}, {"is_active": False}, b"<html>", {"error": "down", "active": False}])
def test_a_look_up_that_cannot_be_read_takes_no_branch(flow_desk, say, backend, response):
    backend.plan = [(200, response)]
    assert "didn't go through" in say(FAULT).text
    assert [entry.status for entry in flow_desk.listed()] == ["failed"]
    assert "no outage" in say("try again").text


def test_a_look_up_that_fails_after_a_write_does_not_repeat_the_write(say, backend):
    backend.routes["warranty"] = {"fee": 0}
    say(REPAIR, "1")
    assert backend.paths == ["/warranty", "/free"]
    backend.plan = [(200, {}), (503, {})]
    assert "没有查到" in say("确认").text
    assert say("再试一次").text == "已预约，王师傅会联系您。"
    assert backend.paths[2:] == ["/jobs", "/engineer", "/engineer"]


def test_a_ledger_that_fails_between_two_calls_keeps_the_first(flow_desk, say, backend, monkeypatch):
    say(REPAIR, "好", "1")
    begin = flow_desk.stores.ledger.begin

    async def only_writes(entry, claimed):
        if entry.name != "repair.工单":
            raise UnavailableError("down")
        return await begin(entry, claimed)

    with monkeypatch.context() as patch:
        patch.setattr(flow_desk.stores.ledger, "begin", only_writes)
        assert say("确认").outcome == OUTCOME_PROMPTED
    assert say("再试一次").outcome == OUTCOME_ANSWERED
    assert len(writes(backend)) == 1


def test_another_task_goes_on_with_the_values(say, backend):
    backend.plan = [(404, b"<html>Not found</html>")]
    assert say("refund order KD1111").text == "There is no order KD1111. Which order?"
    assert say("KD2048").text == "Please check: Pay it back\n- order: KD2048\n- amount: 19.9\nShall I go ahead?"
    assert say("yes").text == "Refunded 19.9."
    assert (backend.paths[-1], backend.calls[-1].body) == ("/orders/KD2048/refunds", {"amount": 19.9})


def test_a_step_hands_off_with_the_slots(say, backend):
    backend.routes["orders"] = {"total": 900}
    reply = say("refund order KD2048")
    assert (reply.outcome, reply.text) == (
        OUTCOME_HANDOFF,
        "That needs a manager. All right, I'm passing you to a person.",
    )
    assert (backend.calls[-1].body["task"], backend.calls[-1].body["slots"]) == ("refund", {"order": "KD2048"})
    assert (say("hello?").outcome, reply.handoff.task) == (OUTCOME_HANDOFF, "refund")


def test_a_hand_off_that_fails_is_not_promised(say, backend):
    backend.plan = [(200, {"total": 900}), (503, {})]
    reply = say("refund order KD2048")
    assert reply.outcome == OUTCOME_DECLINED
    assert reply.text.startswith("That needs a manager.\nSorry, I can't reach a person")
    assert say("no").outcome == OUTCOME_ANSWERED


def test_a_dry_run_names_the_first_call_and_makes_none(flow_desk, backend):
    [reply] = flow_desk.run(dry_replies(flow_desk.router.traffic.stable, [(FAULT, {})]))
    assert (reply.text, reply.candidates[0].id, backend.calls) == ("[calls fault.outage]", "fault", [])


def test_the_diagram_has_every_branch_and_no_header(flows):
    def outline(steps):
        return [(s.kind, outline(s.then), outline(s.otherwise)) if s.then or s.otherwise else s.kind for s in steps]

    def drawn(task):
        return task_diagram(flows.release.part("task"), GetTaskDiagramRequest(task=task, language="en"))

    assert outline(drawn("fault").steps) == [
        *("ask", "read", ("if", ["say", "end"], []), "say", ("offer", [], ["end"]), "read"),
        *(("pick", [], ["say", "end"]), "confirm", "write", "say", ("offer", ["ask", "confirm", "write", "say"], [])),
        "end",
    ]
    assert outline(drawn("refund").steps) == ["ask", "read", ("if", ["say", "handoff"], []), "goto"]
    assert outline(drawn("note").steps) == ["ask", "confirm", "write", "say", "end"]
    assert not re.search("TOKEN|fixed", str(drawn("note")))


def test_a_session_keeps_only_what_the_task_reads_of_a_response(flow_desk, say):
    say(FAULT, "yes")
    assert b"Sam" in state_of(flow_desk)
    assert b"Elm Row" not in state_of(flow_desk)


def test_a_release_without_the_write_that_is_done_does_not_begin_again(flow_desk, flows, say):
    say(*PATH[:5])
    stored = state_of(flow_desk)
    [frame], _ = json.loads(stored[1:])
    assert frame["written"] == "booking"
    state = State.load(stored.replace(b'"written": "booking"', b'"written": "renamed"'))
    assert (state.fit(flows.bots["task"]._tasks), state.frames) == ("task", [])
