import csv
import io

import pytest

from botmux.admin.reports.export import exported
from botmux.admin.reports.names import Names
from botmux.errors import InvalidRequestError
from botmux.messages import speaking
from botmux.router.sessions.owner import Owner
from botmux.services.task.task import TaskRecord
from botmux.v1 import answer_pb2 as pb
from botmux.v1.router_pb2 import RATING_DOWN, RATING_UP


def task(result, step="", name="cancel"):
    """It waits at the step, if there is one."""
    progress = pb.TaskProgress(
        task=name, result=pb.TaskResult.Value(f"TASK_RESULT_{result}"), step=step, open=bool(step)
    )
    outcome = pb.OUTCOME_PROMPTED if step else pb.OUTCOME_ANSWERED
    return {"bot": "task", "answer": name, "outcome": outcome, "progress": [progress]}


ANSWERED, DECLINED, DISLIKED = {}, {"bot": ""}, {"thumb": RATING_DOWN}
CHOICES, PICKED = {"bot": "", "outcome": pb.OUTCOME_CLARIFY}, {"text": "1", "picked": True}
HANDED_OFF, CHAT = {"bot": "", "outcome": pb.OUTCOME_HANDOFF}, {"bot": "chitchat"}
ASKING = task("ABANDONED", "slot:order")


@pytest.mark.parametrize(
    ("turns", "resolution", "missed"),
    [
        ([DECLINED, ANSWERED], "RESOLVED", 1),
        ([CHOICES, PICKED], "RESOLVED", 0),
        ([ANSWERED, DECLINED | {"text": "OK, thanks a lot!"}, DECLINED | {"text": "好的，謝謝"}], "RESOLVED", 0),
        ([ASKING, ANSWERED, task("FINISHED")], "RESOLVED", 0),
        ([task("FINISHED", "offer")], "RESOLVED", 0),
        ([ANSWERED, DECLINED, CHAT], "UNANSWERED", 1),
        ([CHOICES], "UNANSWERED", 1),
        ([ANSWERED | {"text": "I want to talk to a human"}], "UNANSWERED", 0),
        ([ASKING, task("FAILED")], "UNANSWERED", 0),
        ([ANSWERED, DISLIKED, CHAT], "DISLIKED", 1),
        ([CHAT | DISLIKED], "DISLIKED", 1),
        ([ASKING, ANSWERED], "ABANDONED", 0),
        ([ASKING, task("ABANDONED")], "ABANDONED", 0),
        ([HANDED_OFF, ANSWERED], "HANDED_OFF", 0),
        ([DECLINED, {"bot": "", "outcome": pb.OUTCOME_ANSWERED}], "HANDED_OFF", 1),
        ([CHAT, DECLINED | {"text": "你好"}, DECLINED | {"text": ""}], "SMALL_TALK", 0),
    ],
)
def test_a_conversation_is_judged_by_its_last_request(memory_log, turns, resolution, missed):
    for turn in turns:
        memory_log.turn("s", **turn)
    report = memory_log.report()
    assert dict(report.total.resolutions) == {f"RESOLUTION_{resolution}": 1}
    assert report.total.HasField("resolved_share") == (resolution != "SMALL_TALK")
    assert memory_log.page().transcripts[0].missed == missed


def test_test_chats_count_only_as_such_and_no_metadata_makes_one(log):
    log.turn("console", test=True, thumb=RATING_DOWN)
    log.turn("earlier console", owner=Owner("admin:"), earlier=True)
    log.turn("customer", channel="console")
    report = log.report()
    assert (report.total.conversations, report.test_chats, report.most_used[0].times) == (1, 2, 1)
    assert not report.most_disliked
    assert [len(log.openings(with_test_chats=wanted)) for wanted in (False, True)] == [1, 3]


def test_tasks_are_counted_by_their_result_and_by_where_they_stop(log):
    earlier = {"bot": "task", "answer": "cancel", "earlier": True}
    conversations = [
        [ASKING, task("FINISHED"), ASKING],
        [ASKING],
        [ASKING, task("ABANDONED", "confirm"), HANDED_OFF],
        [ASKING, task("FINISHED", name="track")],
        [earlier | {"outcome": pb.OUTCOME_PROMPTED}, earlier],
    ]
    for number, turns in enumerate(conversations):
        for place, turn in enumerate(turns):
            log.turn(f"s{number}", ago=60 - place, **turn)
    cancel, track = log.report().tasks
    results = {name.removeprefix("TASK_RESULT_"): times for name, times in cancel.results.items()}
    assert (cancel.started, results) == (6, {"FINISHED": 1, "ABANDONED": 3, "HANDED_OFF": 1, "UNSPECIFIED": 1})
    assert [(step.name, step.times) for step in cancel.steps] == [("Asked for: order", 3), ("At the confirmation", 1)]
    assert (track.title, track.started, len(track.steps)) == ("track", 1, 0)


def test_a_step_is_named_by_its_slot_s_label_or_else_by_its_question():
    slots = {"day": {"type": "date", "ask": "哪天？", "label": "日期"}, "phone": {"type": "phone", "ask": "电话是？"}}
    spec = {"examples": ["预约"], "slots": slots, "reply": "约好了。"}
    record = TaskRecord(name="book", spec=spec, title="预约", languages=["zh"], words={}, stances=[])
    with speaking("zh"):
        steps = [Names({}, {"book": record}).step("book", f"slot:{name}") for name in slots]
    assert steps == ["询问“日期”时", "询问：电话是？"]


def test_answers_are_ranked_and_named_without_a_hash(log):
    given = [
        *[{"bot": "chitchat", "answer": "hello"}] * 5,
        *[{"answer": "q0a1b2c3d4e", "name": "Can I pay later?", "thumb": RATING_UP}] * 4,
        *[{"bot": "reader", "answer": f"4.{n}+1-0badf00d", "name": "Guide: Reset"} for n in range(3)],
        *[{"bot": "kg", "answer": "Aurora/price", "thumb": RATING_DOWN}] * 2,
        {"answer": "q5f6a7b8c9d", "reply": "Three days.", "earlier": True, "thumb": RATING_DOWN},
    ]
    for turn in given:
        log.turn("s", **turn)
    report = log.report(most=3)
    used = [(one.name, one.times, one.liked) for one in report.most_used]
    assert used == [("Can I pay later?", 4, 4), ("Guide: Reset", 3, 0), ("Aurora · price", 2, 0)]
    assert [(one.name, one.disliked) for one in report.most_disliked] == [("Aurora · price", 2), ("Three days.", 1)]


def test_waits_are_those_of_the_period_s_hand_offs_that_the_inbox_knows_of(log):
    rows = [("Web", 1, 0, wait, None) for wait in (10, 20, 30, 40, 500)]
    rows += [("app", 1, 0, None, None), ("app", 1, 0, None, "nobody_came"), ("app", 0, 0, None, "unreachable")]
    rows += [("app", 0, 0, None, None), ("app", 0, 0, None, "released"), ("web", 1, 1, 9000, None)]
    at = log.now - 9000
    log.run(
        log.sql.run_many(
            "INSERT INTO handoffs (key, caller, channel, in_inbox, is_test, asked_at, taken_at, ending, ended_at)"
            " VALUES ($1, '', $2, $3, $4, $5, $6, $7, $8)",
            [
                (str(number), *row, at, wait and at + wait, ending, ending and at)
                for number, (*row, wait, ending) in enumerate(rows)
            ],
        )
    )
    log.turn("s", channel="web", **HANDED_OFF)
    report = log.report()
    waiting = report.waiting
    assert (waiting.taken, waiting.waiting, waiting.missed, waiting.median_seconds, waiting.p90_seconds) == (
        5,
        1,
        2,
        30,
        500,
    )
    assert (report.channels[0].waiting.taken, report.channels[0].waiting.missed) == (5, 0)
    assert not log.report(channel="app").waiting.HasField("median_seconds")
    assert not log.report(last_day="2027-03-29").waiting.taken


def test_one_day_is_shown_by_the_hour_and_may_have_23(memory_log):
    memory_log.turn("s", ago=2 * 86_400)
    periods = memory_log.report(first_day="2027-03-28", last_day="2027-03-28", time_zone="Europe/London").periods
    assert [period.figures.conversations for period in periods] == [0] * 12 + [1] + [0] * 10


@pytest.mark.parametrize(
    "scope",
    [{"first_day": "2026-01-01"}, {"first_day": "2028-01-01"}, {"last_day": "30/03/2027"}, {"time_zone": "../Mars"}],
)
def test_a_scope_that_is_too_long_or_makes_no_sense_is_refused(memory_log, scope):
    with pytest.raises(InvalidRequestError):
        memory_log.report(**scope)


def test_the_export_opens_in_excel_in_chinese_and_runs_no_formula(memory_log):
    memory_log.turn("a", channel="=cmd|' /c calc'!a1", name='\t+SUM(1,"2")')
    memory_log.turn("b", channel="＠微信", answer="b", name="怎么退货？", thumb=RATING_DOWN)
    with speaking("zh"):
        file = exported(memory_log.report(), memory_log.scope(time_zone="+08:00"))
    assert (file.name, file.data[:3]) == ("report-2027-03-01-2027-03-30.csv", b"\xef\xbb\xbf")
    rows = list(csv.reader(io.StringIO(file.data.decode("utf-8-sig"))))
    assert not [cell for row in rows for cell in row if cell.lstrip().startswith(tuple("=+-@＝＋－＠"))]
    by_first = {row[0]: row[1:] for row in rows if row}
    assert by_first["渠道"][:2] == ["会话数", "自助解决率"]
    assert by_first["全部渠道"][:2] == by_first["2027-03-30"][:2] == ["2", "50.0%"]
    assert by_first["怎么退货？"] == ["常见问题", "1", "0", "1"]
    assert {"'@微信", '\'+SUM(1,"2")'} <= by_first.keys()
