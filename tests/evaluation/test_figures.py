import random

import pytest

from botmux.admin.evaluation.calibration import fit_confidence
from botmux.admin.evaluation.cases import LabelledCase
from botmux.admin.evaluation.results import CaseResult, figures
from botmux.cli import evaluate
from botmux.cli.main import main
from botmux.content.settings.confidence import STORED_CONFIDENCE, ConfidenceSettings
from botmux.errors import BotmuxError
from botmux.v1.answer_pb2 import OUTCOME_ANSWERED, OUTCOME_CLARIFY, OUTCOME_DECLINED, Candidate
from botmux.v1.router_pb2 import AskResponse

UNCHANGED = ConfidenceSettings()
OVERCONFIDENT = ConfidenceSettings(scale=0.6, shift=-1)


def result(wanted, outcome, ids="a", confidence=0.5, text="message"):
    candidates = [Candidate(bot="faq", id=name, question=f"{name}?", confidence=confidence) for name in ids]
    choices = [candidate.question for candidate in candidates if outcome == OUTCOME_CLARIFY]
    reply = AskResponse(outcome=outcome, candidates=candidates, suggestions=choices)
    return CaseResult(LabelledCase(text=text, id=wanted), reply)


def traffic(count, truth, in_force=UNCHANGED):
    """Replies of a bot that should be calibrated by `truth`."""
    chance = random.Random(0)
    drawn = [(chance.uniform(0.02, 0.98), chance.random()) for _ in range(count)]
    return [
        result("a" if luck < truth.calibrated(p) else "b", OUTCOME_ANSWERED, "a", in_force.calibrated(p), str(luck))
        for p, luck in drawn
    ]


def test_solved_and_helped_are_of_the_answerable_cases_and_precision_of_the_answers():
    answered = [result(wanted, OUTCOME_ANSWERED) for wanted in ("a", "b", None, None)]
    others = [result("c", OUTCOME_CLARIFY, "abcd"), result("d", OUTCOME_CLARIFY, "abcd"), result("a", OUTCOME_DECLINED)]
    found = figures([*answered, *others])
    assert (found["solved"], found["precision"], found["helped"]) == (20, 25, 40)
    assert "precision" not in figures(others)


def test_a_candidate_helps_only_if_it_was_offered():
    candidates = [Candidate(id=name, question="Postage?", text=name * 50) for name in "ab"]
    reply = AskResponse(outcome=OUTCOME_CLARIFY, candidates=candidates, suggestions=[f"Postage? ({'a' * 40}…)"])
    assert [CaseResult(LabelledCase(text="postage", id=name), reply).helped for name in "ab"] == [True, False]


@pytest.mark.parametrize("in_force", [UNCHANGED, ConfidenceSettings(scale=1.5, shift=0.7)])
def test_the_fit_finds_the_true_calibration_whatever_is_in_force(in_force):
    fit = fit_confidence(traffic(2000, OVERCONFIDENT, in_force), in_force, 0.3)
    assert (fit.settings.scale, fit.settings.shift) == pytest.approx((0.6, -1), abs=0.12)
    assert fit.after["calibration error"] < 4 < 15 < fit.before["calibration error"]
    assert fit.after["precision"] > fit.before["precision"]


def test_few_cases_move_the_confidence_less_than_many():
    few, many = (fit_confidence(traffic(50, OVERCONFIDENT) * times, UNCHANGED, 0.3).settings for times in (1, 40))
    assert many.scale < few.scale < 1
    assert many.shift < few.shift < 0


def test_stored_questions_and_cases_with_no_candidate_are_left_out_of_the_fit():
    extra = [result("a", OUTCOME_ANSWERED, confidence=STORED_CONFIDENCE), result(None, OUTCOME_DECLINED, "")] * 50
    cases = traffic(60, OVERCONFIDENT)
    assert fit_confidence(cases + extra, UNCHANGED, 0.3).settings == fit_confidence(cases, UNCHANGED, 0.3).settings


@pytest.mark.parametrize("cases", [traffic(49, UNCHANGED), [result("a", OUTCOME_ANSWERED)] * 100])
def test_too_few_cases_or_too_few_wrong_ones_are_refused(cases):
    with pytest.raises(BotmuxError, match="too few cases"):
        fit_confidence(cases, UNCHANGED, 0.3)


def test_calibration_is_the_identity_by_default_and_holds_at_the_extremes():
    assert [UNCHANGED.calibrated(p) for p in (0, 0.3, 1)] == [0, 0.3, 1]
    assert ConfidenceSettings(scale=2).calibrated(0.75) == pytest.approx(0.9)
    assert [ConfidenceSettings(scale=1000).calibrated(p) for p in (0, 1)] == [0, 1]


def test_the_command_prints_the_lines_for_the_settings_and_writes_none(tiny_folder, tmp_path, capsys, monkeypatch):
    async def replies(*_):
        return evaluate._Results(traffic(300, OVERCONFIDENT), [], [], 0)

    monkeypatch.setattr(evaluate, "_ask_all", replies)
    (tmp_path / "cases.csv").write_text("question,id\nopening times,hours\n")
    main(["eval", str(tiny_folder), str(tmp_path / "cases.csv"), "--fit"])
    assert "confidence:\n  scale: 0." in capsys.readouterr().out
    assert not (tiny_folder / "bot.yaml").exists()


@pytest.mark.parametrize(
    ("text", "heading", "right"),
    [
        ("First unplug it. Hold the RESET button for ten seconds, then let go.", "", True),
        ("hold reset button", "", True),
        ("The light then blinks.", "Care > Resetting", True),
        ("Hold the lamp by its base.", "Care > Moving", False),
    ],
)
def test_a_quote_is_right_if_it_overlaps_the_passage_or_is_under_its_heading(text, heading, right):
    case = LabelledCase(text="?", passage="Hold the reset button for ten seconds.", heading="Resetting")
    reply = AskResponse(candidates=[Candidate(bot="reader", text=text, citation={"heading": heading})])
    assert CaseResult(case, reply).found is right
