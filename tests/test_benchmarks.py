"""The arithmetic and the bookkeeping of the benchmarks. The peers themselves are not run."""

import json
import sys
from functools import partial

import pytest
from faq_scale import MadeUpFaq
from hypothesis import given
from hypothesis import strategies as st
from measuring import bare_server, callers
from measuring.load import load, percentile
from measuring.processes import Command, CommandError, free_port
from measuring.quality import StrictResult, overlaps, precision_curve, quality
from measuring.report import Results, table
from packs import markdown
from peers.pack import Pack
from peers.rasa_peer import Rasa, project, read_parse
from peers.scoring import leads
from peers.thresholds import Labelled, fitted_threshold
from support import write_files

from botmux.admin.evaluation.cases import LabelledCase
from botmux.admin.evaluation.results import CaseResult, figures
from botmux.v1.answer_pb2 import OUTCOME_ANSWERED, OUTCOME_DECLINED, Candidate
from botmux.v1.router_pb2 import AskResponse


@pytest.fixture
def pack(tmp_path):
    rows = [f"e{entry},question {entry} {number},Answer {entry}" for entry in range(20) for number in range(10)]
    case = json.dumps({"text": "a test case", "bot": "faq", "id": "e1"})
    return write_files(tmp_path / "pack", {"bot/faq.csv": "\n".join(["id,question,answer", *rows]), "test.jsonl": case})


def test_percentiles_are_by_nearest_rank():
    values = list(range(200, 0, -1))
    assert [percentile(values, percent) for percent in (0, 50, 99, 100)] == [1, 100, 198, 200]
    assert percentile([7], 99) == 7


@pytest.fixture
def assistant(tmp_path):
    rows = [f"e{entry},question {entry},Answer [{entry}](link)" for entry in range(30)]
    files = {
        "bot/faq.csv": "\n".join(["id,question,answer", *rows]),
        "bot/kg.csv": "subject,relation,object\nlamp,colour,black\nlamp,colour,white",
        "bot/tasks.yaml": "tasks: {book: {examples: [book a table, reserve a seat], reply: Booked.}}",
        "bot/docs/lamp.md": "# Lamp\n\n## Resetting\n\nHold the button down for ten seconds.",
        "test.jsonl": json.dumps({"text": "a test case", "bot": None}),
    }
    return write_files(tmp_path / "assistant", files)


def answer(kind=CaseResult, outcome=OUTCOME_ANSWERED, filled=None, *, got, **case):
    return kind(LabelledCase(text="?", **case), AskResponse(outcome=outcome, candidates=[got], slots=filled))


@given(st.lists(st.tuples(st.sampled_from(["a", "b", None]), st.integers(0, 4))))
def test_the_curve_has_the_figures_of_each_threshold(others):
    cases = [("a", 2), *others]

    def at(threshold):
        outcomes = [OUTCOME_ANSWERED if sure >= threshold else OUTCOME_DECLINED for _, sure in cases]
        return [
            answer(outcome=outcome, got=Candidate(id="a", confidence=sure / 4), id=wanted)
            for outcome, (wanted, sure) in zip(outcomes, cases, strict=True)
        ]

    each = [figures(at(threshold)) for threshold in sorted({sure for _, sure in cases}, reverse=True)]
    assert precision_curve(at(0)) == [(found["solved"], found["precision"]) for found in each]
    assert quality(at(0))["solved_at_90"] == max([0, *(found["solved"] for found in each if found["precision"] >= 90)])


@pytest.mark.parametrize(
    ("got", "case"),
    [
        (Candidate(bot="kg", values=["white", "black"]), {"bot": "kg", "values": ["black"]}),
        (Candidate(bot="reader", text="ten seconds " * 60), {"bot": "reader", "values": ["ten seconds"]}),
        (Candidate(bot="reader", text="ten seconds " * 130), {"bot": "reader", "passage": "ten seconds"}),
    ],
)
def test_botmux_gets_no_credit_for_saying_much(got, case):
    assert answer(got=got, **case).right and answer(StrictResult, got=got, **case).wrong


def test_overlaps_count_the_share_of_each_answer():
    results = [
        answer(got=Candidate(bot="kg", values=["x"]), bot="kg", values=["x", "y", "z"]),
        answer(got=Candidate(bot="reader", values=["The ten days"]), bot="reader", values=["ten days", "a week"]),
        answer(got=Candidate(bot="reader", text="one two"), bot="reader", passage="one two three"),
        answer(
            got=Candidate(id="book"), filled={"seats": "2", "day": "May"}, id="book", slots={"seats": 2, "day": "6"}
        ),
    ]
    assert overlaps(results) == {"set_f1": 50, "span_f1": 100, "complete": 50, "slot_f1": 50}


def test_a_threshold_lies_between_the_wrong_answers_and_the_right_ones():
    labelled = [Labelled("?", right) for right in ([], ["b"], ["a"], ["a"])]
    assert fitted_threshold(labelled, [("a", score) for score in (0.125, 0.25, 0.75, 0.9)]) == 0.5
    assert fitted_threshold([], []) == 0


def test_rasas_fallback_declines_and_keeps_the_first_candidate(pack):
    data, case = Pack.read(pack, None), LabelledCase(text="?", id="e0")
    fallback, intent = {"name": "nlu_fallback", "confidence": 0.3}, {"name": "item_0", "confidence": 0.25}
    declined = CaseResult(case, read_parse(data, {"intent": fallback, "intent_ranking": [fallback, intent]}))
    assert declined.found and not declined.answered and declined.best.confidence == 0.25
    assert CaseResult(case, read_parse(data, {"intent": intent, "intent_ranking": [intent]})).right
    assert not read_parse(data, {"intent": {"name": None}}).candidates


def test_every_intent_has_two_examples_and_none_marks_an_entity(assistant):
    data = Pack.read(assistant, None)
    examples = [intent["examples"] for intent in project(data)["data/nlu.yml"]["nlu"]]
    assert len(examples) == 33 and all(lines.count("\n") >= 2 and "[" not in lines for lines in examples)
    assert Rasa(assistant).takes(data)


def test_dev_cases_of_every_kind_are_matched_with_the_items_that_answer_them(assistant):
    labels = [
        {"bot": "faq", "id": "e3"},
        {"bot": "kg", "values": ["white"]},
        {"bot": "task", "id": "book"},
        {"bot": "reader", "passage": "Hold the button down"},
        {"bot": None},
    ]
    write_files(assistant, {"dev.jsonl": "\n".join(json.dumps({"text": str(one["bot"])} | one) for one in labels)})
    items, held = Pack.read(assistant, None).calibration(10)
    found = {one.text: [items[name].candidate.bot for name in one.right] for one in held}
    assert found == {"faq": ["faq"], "kg": ["kg"], "task": ["task"], "reader": ["reader"], "None": []}


@pytest.mark.parametrize("folder", ["pack", "assistant"])
def test_a_peer_is_calibrated_on_questions_that_it_does_not_index(folder, request):
    data = Pack.read(request.getfixturevalue(folder), None)
    kept, held = data.calibration(500)
    assert sum(not one.right for one in held) == 4 and len(held) > 12
    assert all(item.utterances for item in kept.values())
    for one in held:
        assert all(one.text not in item.questions for item in kept.values())
        assert all(name in kept and one.text in data.items[name].questions for name in one.right)


def test_leads_show_losses_too_and_stay_within_a_set():
    rows = [
        {"set": "a", "system": "botmux", "top1": 80.0, "solved_at_90": 70.0, "cpu_ms": 4.0},
        {"set": "a", "system": "peer", "top1": 75.0, "solved_at_90": 72.5, "cpu_ms": 2.0},
        {"set": "b", "system": "peer", "top1": 10.0, "solved_at_90": 10.0, "cpu_ms": 9.0},
    ]
    assert leads(rows) == [{"set": "a", "system": "peer", "times": 0.5, "top1": "+5.0", "solved_at_90": "-2.5"}]


def test_first_day_packs_come_first_and_only_timed_packs_have_a_speed():
    rows = [{"pack": "metaqa", "set_f1": 99.1}, {"pack": "isp-en + wordings"}, {"pack": "isp-en", "cpu_ms": 9.0}]
    tables = [part.splitlines()[2:] for part in markdown(rows).split("\n\n")]
    assert tables == [["| isp-en |  |", "| isp-en + wordings |  |"], ["| metaqa | set F1 99.1 |"], ["| isp-en | 9.0 |"]]


def test_a_row_replaces_its_earlier_self_in_the_table(tmp_path):
    results = Results(tmp_path, "growth", ("size",))
    for row in ({"size": 1000, "ms": 9.0}, {"size": 10_000}, {"size": 1000, "ms": 0.256}):
        results.add(row)
    printed = table({"size": "Size", "ms": "Time", "mb": "Memory"}, results.rows())
    assert printed.splitlines() == ["| Size | Time |", "|---|---|", "| 1,000 | 0.26 |", "| 10,000 |  |"]


def test_a_made_up_faq_has_its_size_and_is_asked_no_stored_question(pack, tmp_path):
    (messages,) = MadeUpFaq(pack, per_entry=7, encode=True).write(tmp_path, 500, 30).values()
    questions = [line.split(",")[1] for line in (tmp_path / "faq.csv").read_text().splitlines()[1:]]
    assert len(questions) == 500 and len({*questions, *messages}) == 530


def test_each_message_gets_its_own_reply_and_the_server_is_stopped(tmp_path):
    port, messages = free_port(), [f"message {number}" for number in range(90)]
    connect = partial(callers.raw, port, bare_server.METHOD, lambda body: AskResponse(text=body))
    with Command([sys.executable, bare_server.__file__, port], tmp_path / "log").serving(bare_server.READY) as server:
        found = load(server, connect, messages)
    assert [each.text for each in found.replies] == messages and len(found.latencies_ms) == 30
    assert not server.process.is_running()


def test_a_failed_command_is_reported_with_its_last_words(tmp_path):
    command = Command([sys.executable, "-c", "raise SystemExit('no ' + 'model')"], tmp_path / "log")
    with pytest.raises(CommandError, match=r"(?s)exited with 1.*no model"):
        command.run()
    with pytest.raises(CommandError, match=r"(?s)did not come up.*no model"), command.serving("ready"):
        pass
