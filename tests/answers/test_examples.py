"""Fails if accuracy or calibration on the example bots falls. Each limit is a few cases short of today's figure."""

import numpy as np
import pytest
from support import ROOT

from botmux.admin.evaluation.cases import read_cases
from botmux.admin.evaluation.dry_run import dry_replies
from botmux.admin.evaluation.results import CaseResult, figures


@pytest.mark.parametrize(
    ("name", "floors", "worst_brier"),
    [
        ("shop", {"first candidate right": 90, "solved": 81, "precision": 96, "helped": 90}, 0.075),
        ("shebao", {"first candidate right": 88, "solved": 78, "precision": 95, "helped": 89}, 0.085),
    ],
)
def test_accuracy_and_calibration_hold(request, name, floors, worst_brier):
    talk, cases = request.getfixturevalue(name), read_cases(ROOT / f"examples/{name}/tests/routing.csv")
    asking = dry_replies(talk.assistant.conversations.traffic.stable, [(case.text, {}) for case in cases])
    results = list(map(CaseResult, cases, talk.runner.run(asking)))
    found = figures(results)
    # The Brier score: the mean squared gap between the confidence and whether the candidate was right.
    brier = np.mean([(result.best.confidence - result.found) ** 2 for result in results])
    assert brier <= worst_brier, found
    assert {figure: found[figure] for figure, floor in floors.items() if found[figure] < floor} == {}
