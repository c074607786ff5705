"""The figures of quality that the docs publish, from the results that `botmux eval` judges."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from itertools import groupby
from statistics import fmean

from botmux.admin.evaluation.calibration import calibration_error
from botmux.admin.evaluation.overlap import share_held, tokens
from botmux.admin.evaluation.results import CaseResult, figures
from botmux.v1.answer_pb2 import Candidate

from .report import Row

_NAMES = {
    "top1": "first candidate right",
    "solved": "solved",
    "precision": "precision",
    "helped": "helped",
    "clarify": "did you mean",
    "overall": "handled right",
    "wrong": "wrong answers",
}
_QUOTE_BYTES, _PASSAGE_BYTES = 600, 1500


class StrictResult(CaseResult):
    """Gives no credit for saying much: the graph's first value must be right, and a quote must be short."""

    def is_right(self, candidate: Candidate) -> bool:
        case, size = self.case, len(candidate.text.encode())
        if not super().is_right(candidate):
            return False
        if case.passage:
            return size <= max(_PASSAGE_BYTES, 2 * len(case.passage.encode()))
        if case.bot == "kg" and case.values:
            return any(value in case.values for value in candidate.values[:1])
        return case.bot != "reader" or not case.values or size <= _QUOTE_BYTES


def f1(found: Iterable[Hashable], wanted: Iterable[Hashable]) -> float:
    ours, theirs = Counter(found), Counter(wanted)
    return 2 * (ours & theirs).total() / max(1, ours.total() + theirs.total())


def precision_curve(results: Sequence[CaseResult]) -> list[tuple[float, float]]:
    """Solved and precision in percent at each threshold of confidence, from the highest down."""
    ranked = sorted((r for r in results if r.reply.candidates), key=lambda result: -result.best.confidence)
    answerable, flags, curve = sum(result.case.answerable for result in results), list[bool](), []
    # No threshold can part cases of equal confidence.
    for _, tied in groupby(ranked, lambda result: result.best.confidence):
        flags += (result.found for result in tied)
        curve.append((100 * sum(flags) / max(1, answerable), 100 * sum(flags) / len(flags)))
    return curve


def quality(results: Sequence[CaseResult]) -> Row:
    found = figures(results)
    return {key: found.get(name) for key, name in _NAMES.items()} | {
        "solved_at_90": max((solved for solved, precision in precision_curve(results) if precision >= 90), default=0.0),
        "ece": 100 * calibration_error([(result.best.confidence, result.found) for result in results]),
    }


def overlaps(results: Sequence[CaseResult]) -> dict[str, float]:
    """How much of each answer was given, in percent, for the kinds of case that there are."""
    known = [result for result in results if result.case.answerable]
    tasks = [(number, r) for number, r in enumerate(known) if r.case.slots is not None]
    filled = [(number, r.best.id, *slot) for number, r in tasks for slot in r.reply.slots.items()]
    wanted = [
        (number, r.case.id, key, str(value)) for number, r in tasks for key, value in (r.case.slots or {}).items()
    ]
    shares = {
        "complete": [share_held(r.case.passage, r.best.text) for r in known if r.case.passage and r.found],
        "set_f1": [f1(r.best.values, r.case.values) for r in known if r.case.bot == "kg" and r.case.values],
        "span_f1": [
            max(f1(tokens("".join(r.best.values[:1])), tokens(value)) for value in r.case.values)
            for r in known
            if r.case.bot == "reader" and r.case.values
        ],
        "slot_f1": [f1(filled, wanted)] if tasks else [],
    }
    return {name: 100 * fmean(values) for name, values in shares.items() if values}
