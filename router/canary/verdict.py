"""Compares a canary's decisions with the stable deployment's, and says when the evidence against it is enough."""

import math
from dataclasses import dataclass

from botmux.messages import tr
from botmux.v1.answer_pb2 import OUTCOME_CLARIFY, OUTCOME_DECLINED
from botmux.v1.bot_pb2 import ProposeResponse
from botmux.v1.rollout_pb2 import CanaryEvidence, SideTotals

DEFAULT_MAX_DISAGREEMENT = 0.2
_MORE_ERRORS = 0.01
_MORE_DECLINES = 0.05
_MOST_SLOW = 0.25
_SLOWER_SECONDS = 0.05
_MIN_TURNS = 20
# Standard deviations. The evidence is looked at again and again, so each look has to be far surer than 95%.
_Z = 3.5


@dataclass(frozen=True, slots=True)
class Observed:
    # None if the deployment failed.
    proposal: ProposeResponse | None
    seconds: float

    @property
    def declined(self) -> bool:
        return self.proposal is not None and self.proposal.outcome in (OUTCOME_DECLINED, OUTCOME_CLARIFY)


def compared(stable: Observed, canary: Observed) -> CanaryEvidence:
    """The evidence of one turn."""
    evidence = CanaryEvidence(turns=1)
    for totals, side in ((evidence.stable, stable), (evidence.canary, canary)):
        totals.errors, totals.seconds = int(side.proposal is None), side.seconds
    if stable.proposal and canary.proposal:
        evidence.stable.declines, evidence.canary.declines = int(stable.declined), int(canary.declined)
        evidence.disagreements = int(not canary.declined and _effect(stable.proposal) != _effect(canary.proposal))
        evidence.slow = int(canary.seconds > 2 * stable.seconds + _SLOWER_SECONDS)
    return evidence


def _effect(proposal: ProposeResponse) -> object:
    return proposal.text, dict(proposal.slots), proposal.action.name


def _add_totals(total: SideTotals, more: SideTotals) -> None:
    total.errors += more.errors
    total.declines += more.declines
    total.seconds += more.seconds


def add_evidence(total: CanaryEvidence, more: CanaryEvidence) -> None:
    total.turns += more.turns
    total.disagreements += more.disagreements
    total.slow += more.slow
    _add_totals(total.stable, more.stable)
    _add_totals(total.canary, more.canary)


def _at_least(count: int, turns: int) -> float:
    """The lower end of Wilson's score interval."""
    spread = _Z * math.sqrt(count * (turns - count) / turns + _Z**2 / 4)
    return (count + _Z**2 / 2 - spread) / (turns + _Z**2)


def verdict(evidence: CanaryEvidence, max_disagreement: float) -> str:
    """Why the canary must be rolled back. Empty while that is not proven."""
    turns, stable, canary = evidence.turns, evidence.stable, evidence.canary
    if turns < _MIN_TURNS:
        return ""
    for what, count, allowed in (
        (tr("failed"), canary.errors, stable.errors / turns + _MORE_ERRORS),
        (tr("gave no answer"), canary.declines, stable.declines / turns + _MORE_DECLINES),
        (tr("answered differently"), evidence.disagreements, max_disagreement or DEFAULT_MAX_DISAGREEMENT),
        (tr("was much slower"), evidence.slow, _MOST_SLOW),
    ):
        if _at_least(count, turns) > allowed:
            return tr(
                "it {what} on {share:.0%} of {turns:,} {turns:turn|turns}, where {allowed:.0%} is allowed",
                what=what,
                share=count / turns,
                turns=turns,
                allowed=allowed,
            )
    return ""
