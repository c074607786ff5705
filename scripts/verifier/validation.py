"""Measures fitted weights on cases, as the router would decide them at default settings."""

from collections.abc import Mapping, Sequence
from statistics import fmean

from botmux.content.settings.bot import Settings
from botmux.router.policy.choices import worth_offering
from botmux.router.policy.features import Option
from botmux.router.policy.verifier import Weights, merged, probabilities
from scripts.verifier.cases import Case
from scripts.verifier.fit import Read, fit_stages

_FOLDS = 3


class Outcome:
    def __init__(self, case: Case, stages: Sequence[Weights], read: Read) -> None:
        self.case, self.reads = case, 0

        def counted(option: Option) -> float:
            self.reads += 1
            return read(case, option)

        shares = probabilities(case.options, stages, counted)
        if any(option.evidence.stored for option in case.options):
            shares = [float(option.evidence.stored) for option in case.options]
        ranked = merged(case.options, shares, {})
        wanted = [option.candidate for option, right in zip(case.options, case.right, strict=True) if right]
        self.confidence = ranked[0].probability if ranked else 0
        self.right = bool(ranked) and ranked[0].option.candidate in wanted
        self.answered = self.confidence >= 1 - Settings().max_risk and not ranked[0].option.evidence.offer_only
        choices = [] if self.answered else worth_offering([one.candidate() for one in ranked])
        self.asked_back = bool(choices)
        self.offered = any(one and (one.bot, one.id) == (c.bot, c.id) for c in choices for one in wanted)


def figures(outcomes: Sequence[Outcome]) -> dict[str, float]:
    known = [one for one in outcomes if one.case.answerable]
    shares = {
        "recalled": fmean(any(one.case.right) for one in known),
        "top1": fmean(one.right for one in known),
        "solved": fmean(one.right and one.answered for one in known),
        "precision": fmean([one.right for one in outcomes if one.answered] or [0]),
        "helped": fmean((one.right and one.answered) or one.offered for one in known),
        "clarify": fmean(one.asked_back for one in outcomes),
    }
    counts = {"pairs_read": round(fmean(one.reads for one in outcomes), 1), "messages": len(outcomes)}
    return {name: round(100 * share, 1) for name, share in shares.items()} | counts


def cross_validate(cases: Sequence[Case], read: Read) -> list[Outcome]:
    """Each business is judged by weights that were fitted without it, in any of its forms."""
    names = sorted({case.business.split("-")[0] for case in cases})
    folds: Mapping[str, int] = {name: place % _FOLDS for place, name in enumerate(names)}
    outcomes: list[Outcome] = []
    for fold in range(_FOLDS):
        stages = fit_stages([case for case in cases if folds[case.business.split("-")[0]] != fold], read)
        left_out = (case for case in cases if folds[case.business.split("-")[0]] == fold and case.variant in stages)
        outcomes += (Outcome(case, stages[case.variant], read) for case in left_out)
    return outcomes
