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
from measuring.report import Results, table
from peers.faq_set import FaqSet
from peers.rasa_peer import read_parse
from peers.scoring import best_overall, leads
from peers.system import reply
from support import write_files

from botmux.admin.evaluation.cases import LabelledCase
from botmux.admin.evaluation.results import CaseResult, figures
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


@given(
    st.lists(st.tuples(st.sampled_from(["a", "b", None]), st.sampled_from(["a", None]), st.integers(0, 4)), min_size=1)
)
def test_the_best_threshold_is_the_best_of_trying_each(cases):
    def at(threshold):
        return [
            CaseResult(LabelledCase(text="?", id=id), reply(got, sure / 4, sure >= threshold))
            for id, got, sure in cases
        ]

    assert best_overall(at(2)) == pytest.approx(max(figures(at(cut))["handled right"] for cut in range(6)))


def test_rasas_fallback_declines_and_keeps_the_first_candidate():
    entries, case = {"entry_0": "refund"}, LabelledCase(text="?", id="refund")
    fallback, intent = {"name": "nlu_fallback", "confidence": 0.3}, {"name": "entry_0", "confidence": 0.25}
    declined = CaseResult(case, read_parse(entries, {"intent": fallback, "intent_ranking": [fallback, intent]}))
    assert declined.found and not declined.answered and declined.best.confidence == 0.25
    assert CaseResult(case, read_parse(entries, {"intent": intent, "intent_ranking": [intent]})).right
    assert not read_parse(entries, {"intent": {"name": None}}).candidates


def test_a_peer_is_calibrated_on_questions_that_it_does_not_index(pack):
    data = FaqSet.read(pack, None)
    kept, held = data.calibration()
    assert len(kept) == 18 and {len(texts) for texts in kept.values()} == {8}
    assert len(held) == 40 and sum(entry is None for _, entry in held) == 4
    for text, entry in held:
        assert all(text not in texts for texts in kept.values())
        assert entry is None or text in data.questions[entry]


def test_leads_show_losses_too_and_stay_within_a_set():
    rows = [
        {"set": "a", "system": "botmux", "top1": 80.0, "overall": 70.0, "cpu_ms": 4.0},
        {"set": "a", "system": "peer", "top1": 75.0, "overall": 72.5, "cpu_ms": 2.0},
        {"set": "b", "system": "peer", "top1": 10.0, "overall": 10.0, "cpu_ms": 9.0},
    ]
    assert leads(rows) == [{"set": "a", "system": "peer", "times": 0.5, "top1": "+5.0", "overall": "-2.5"}]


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
