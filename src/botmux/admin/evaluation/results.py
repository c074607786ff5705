"""Judges a bot's replies to labelled cases, and sums them up."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from botmux.admin.evaluation.cases import LabelledCase
from botmux.admin.evaluation.overlap import share_held
from botmux.content.settings.confidence import STORED_CONFIDENCE
from botmux.language.folding import fold
from botmux.messages import Lazy, terms, tr
from botmux.v1.answer_pb2 import OUTCOME_ANSWERED, OUTCOME_CLARIFY, OUTCOME_HANDOFF, OUTCOME_PROMPTED, Candidate
from botmux.v1.router_pb2 import AskResponse

_CHOICES_READ = 3
_SAME_PASSAGE = 0.6


def _offers(label: str, candidate: Candidate) -> bool:
    """A choice is labelled with its question, and with the start of its answer where two have the same question."""
    with_answer = f"{candidate.question} ({candidate.text[:40]}".replace("\n", " ")
    return label == candidate.question or label.startswith(with_answer)


def _quotes(candidate: Candidate, passage: str, heading: str | None) -> bool:
    """Whether it is from under the heading, or holds most of the passage, or is mostly a part of it."""
    if passage in candidate.text or (heading and heading in candidate.citation.heading.split(" > ")):
        return True
    return max(share_held(passage, candidate.text), share_held(candidate.text, passage)) >= _SAME_PASSAGE


FIGURES = terms(
    *(Lazy("solved"), Lazy("precision"), Lazy("helped"), Lazy("handled right"), Lazy("wrong answers")),
    *(Lazy("declined"), Lazy("did you mean"), Lazy("first candidate right"), Lazy("calibration error")),
    *(Lazy("first candidate from the right bot"), Lazy("unanswerable and not answered")),
)


@dataclass(frozen=True)
class CaseResult:
    case: LabelledCase
    reply: AskResponse

    @property
    def best(self) -> Candidate:
        return self.reply.candidates[0] if self.reply.candidates else Candidate()

    @property
    def answered(self) -> bool:
        return self.reply.outcome in (OUTCOME_ANSWERED, OUTCOME_PROMPTED)

    @property
    def is_estimate(self) -> bool:
        """Whether the first candidate's confidence was worked out, and is not that of a stored question."""
        return bool(self.reply.candidates) and not math.isclose(self.best.confidence, STORED_CONFIDENCE, abs_tol=1e-6)

    @cached_property
    def found(self) -> bool:
        """Whether the top candidate is the right one, whatever its confidence."""
        return self.is_right(self.best)

    def is_right(self, candidate: Candidate) -> bool:
        case = self.case
        if not case.answerable or (case.bot and case.bot != candidate.bot.lower()):
            return False
        if case.passage:
            return _quotes(candidate, case.passage, case.heading)
        if case.id and case.id != candidate.id:
            return False
        # The graph's values are whole answers: 12 is not found in 120.
        if candidate.bot == "kg" and candidate.values and case.values:
            return not set(map(fold, case.values)).isdisjoint([*map(fold, candidate.values), fold(candidate.text)])
        return not case.values or any(fold(value) in fold(candidate.text) for value in case.values)

    @property
    def helped(self) -> bool:
        """Whether the right candidate is the answer, or among the first choices of "did you mean"."""
        if self.reply.outcome != OUTCOME_CLARIFY:
            return self.answered and self.found
        labels = self.reply.suggestions[:_CHOICES_READ]
        return any(_offers(label, c) for c in filter(self.is_right, self.reply.candidates) for label in labels)

    @property
    def wrong(self) -> bool:
        return self.answered and not self.found

    @property
    def right(self) -> bool:
        return self.answered and self.found if self.case.answerable else not self.answered

    @property
    def wanted(self) -> str:
        case = self.case
        label = case.id or " | ".join(case.values[:3]) or case.heading or (case.passage or "")[:60]
        return label or case.bot or tr("(no answer)")

    @property
    def got(self) -> str:
        return f"{self.best.bot}: {self.best.id or self.best.text[:60]}" if self.reply.candidates else tr("(nothing)")


def figures(results: Sequence[CaseResult]) -> dict[str, float]:
    """Percentages by name. Those that the cases cannot show are left out."""
    known = [result for result in results if result.case.answerable]
    shares = {
        "solved": [result.right for result in known],
        "precision": [result.found for result in results if result.answered],
        "helped": [result.helped for result in known],
        "handled right": [result.right for result in results],
        "wrong answers": [result.wrong for result in results],
        "declined": [not r.answered and r.reply.outcome not in (OUTCOME_CLARIFY, OUTCOME_HANDOFF) for r in results],
        "did you mean": [result.reply.outcome == OUTCOME_CLARIFY for result in results],
        "first candidate right": [result.found for result in known],
        "first candidate from the right bot": [r.best.bot == r.case.bot for r in known if r.case.bot],
        "unanswerable and not answered": [result.right for result in results if not result.case.answerable],
    }
    return {name: 100 * sum(flags) / len(flags) for name, flags in shares.items() if flags}


def confusions(results: Sequence[CaseResult], count: int = 10) -> list[tuple[str, str, int]]:
    """What was wanted, what came first instead, and how often."""
    pairs = Counter((r.wanted, r.got) for r in results if r.wrong or (r.case.answerable and not r.found))
    return [(wanted, got, times) for (wanted, got), times in pairs.most_common(count)]


def coverage_curve(results: Sequence[CaseResult]) -> list[tuple[float, float, float]]:
    """For each max_risk: the percentage of cases answered, and the percentage of those answers that are wrong."""
    scored = [(result.best.confidence, result.found) for result in results if result.reply.candidates]
    curve = []
    for risk in (step / 100 for step in range(1, 100)):
        if given := [found for confidence, found in scored if confidence >= 1 - risk]:
            curve.append((risk, 100 * len(given) / len(results), 100 * given.count(False) / len(given)))
    return curve
