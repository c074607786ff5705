import pytest

from botmux.admin.evaluation.calibration import fit_confidence
from botmux.admin.evaluation.cases import LabelledCase
from botmux.admin.evaluation.kept import Estimate, Kept, keep, kept_at, read_kept
from botmux.content.settings.confidence import ConfidenceSettings
from botmux.runtime.stores.location import Location


def kept(text, estimate=None):
    case = LabelledCase(text=text, bot="faq", id="right")
    return Kept(id=text, case=case, name="", author="", time=0, stamps=(), estimate=estimate, gap_id="")


def test_a_case_goes_with_a_forgotten_session_and_outlives_one_that_expires(log, location):
    turns = {name: log.turn(name) for name in ("forgotten", "expired")}
    log.count()
    for name in (*turns, *turns):
        log.run(keep(log.sql, kept(name), turns[name]))
    log.run(log.stores.forget.session("forgotten", None))
    log.run(keep(log.sql, kept("forgotten"), turns["forgotten"]))
    assert log.run(read_kept(log.sql, [])) == [(turns["expired"], kept("expired"))]
    log.now += 31 * 86_400
    log.run(log.stores.sweep())
    assert log.run(log.sql.run("SELECT session_id, turn_id FROM kept_cases")) == [("", "")]
    assert log.run(kept_at(location, [])) == [kept("expired")]


def test_looking_for_kept_cases_makes_no_database(memory_log, tmp_path):
    assert (memory_log.run(kept_at(Location(tmp_path), [])), list(tmp_path.iterdir())) == ([], [])


@pytest.mark.parametrize("in_force", [ConfidenceSettings(), ConfidenceSettings(scale=0.8, shift=-0.5)])
def test_the_fit_takes_what_the_bot_made_of_a_message_before_its_fix_under_any_setting(in_force):
    assert in_force.uncalibrated(in_force.calibrated(0.9)) == pytest.approx(0.9)
    estimates = [Estimate(bot="faq", id=first, text="", confidence=0.9) for first in ("right", "wrong")] * 200
    results = [kept(str(number), one).as_estimated(in_force) for number, one in enumerate([*estimates, None])]
    fit = fit_confidence(results, in_force, 0.3)
    assert (fit.cases, fit.settings.calibrated(0.9)) == (400, pytest.approx(0.5, abs=0.04))
