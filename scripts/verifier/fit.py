"""Fits the verifier's two stages to the held-out cases."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix, hstack

from botmux.building.training.logit import fit_softmax
from botmux.router.policy.features import BARE, CONFIDENCE_ONLY, LEXICAL, QUOTE, READ, TRAINED, UNMATCHED, Option
from botmux.router.policy.verifier import MOST_READ, Weights, log_odds
from botmux.runtime.bots import BUILT_IN
from botmux.runtime.release.files import Floats
from scripts.verifier.cases import Case

Read = Callable[[Case, Option], float]

GROUPS = (*BUILT_IN, BARE, QUOTE, TRAINED, UNMATCHED)
# What an unmatched entry's features would say of a model that has not seen it.
_FROM_THE_BUILD = ("odds", "share", "route")
# Whether more of a feature can only help (1) or only hurt (-1). The corpus's near misses were written to share their
# entry's words, and its other messages to avoid them, so a free fit would learn that shared words are a bad sign.
_SIGNS = dict.fromkeys(("odds", "share", "route", "cosine", "question_cosine", "lead", READ), 1)
_SIGNS |= dict.fromkeys((*LEXICAL, "keyword_coverage", "section_coverage", "title_found", "same_terms"), 1)
_SIGNS |= {f"{name}_gap": 1 for name in LEXICAL}
_SIGNS |= dict.fromkeys(("opposed", "other_number", "not_a_request", "ambiguity", "other_language"), -1)
# L2 penalties on features of unit variance: of one model for all groups, of each group's toward that, and of each
# variant's toward those.
_PENALTIES = 1.0, 5.0, 25.0


def as_if_edited(case: Case) -> Case:
    """The same case with the FAQ's matcher unheard, as it is where a live edit has added a likely entry."""
    return replace(
        case,
        options=[replace(o, groups={UNMATCHED: 1}) if o.bot == "faq" and o.evidence.title else o for o in case.options],
    )


def _fit_stage(cases: Sequence[Case], features: Callable[[Case], list[dict[str, float]]]) -> dict[str, Weights]:
    """Weights for each variant. A case whose answer is not among its options counts for "none of these"."""
    rows = [row for case in cases for row in (*features(case), {})]
    options = [option for case in cases for option in (*case.options, None)]
    names = sorted({name for row in rows for name in row})
    spreads = [float(np.std([row[name] for row in rows if name in row])) for name in names]
    scales = np.array(
        [8 if name == "bias" else 1 / max(spread, 0.1) for name, spread in zip(names, spreads, strict=True)]
    )
    values = csr_matrix(scales * [[row.get(name, 0) for name in names] for row in rows])
    uses = np.array([[group != UNMATCHED or name not in _FROM_THE_BUILD for name in names] for group in GROUPS])
    shares = np.array([[option.groups.get(group, 0) if option else 0 for option in options] for group in GROUPS])
    # A block of columns for each group.
    blocks = [
        csr_matrix(values.multiply(share[:, None]).multiply(used)) for share, used in zip(shares, uses, strict=True)
    ]
    inputs = hstack(blocks, format="csr")
    inputs.eliminate_zeros()
    offsets = np.array(
        [log_odds(one, {}) if one and CONFIDENCE_ONLY in one.groups else 0 for one in options], np.float32
    )
    right = np.array([flag for case in cases for flag in (*case.right, not any(case.right))])
    sizes, counts = np.array([len(case.options) + 1 for case in cases]), np.array([case.count for case in cases], float)
    bounds = [{1: (0, None), -1: (None, 0), 0: (None, None)}[_SIGNS.get(name, 0)] for name in names]

    def fit(columns: Any, chosen: NDArray[np.bool_], prior: Floats, penalty: float) -> Floats:
        kept, limits = np.repeat(chosen, sizes), bounds * (len(prior) // len(names))
        given = columns[kept], sizes[chosen].tolist(), right[kept], counts[chosen], prior, penalty, offsets[kept]
        return fit_softmax(*given, method="L-BFGS-B", bounds=limits, options={"maxiter": 400})

    every, variants = np.ones(len(cases), np.bool_), np.array([case.variant for case in cases])
    shared = fit(sum(blocks), every, np.zeros(len(names), np.float32), _PENALTIES[0])
    pooled, fitted = fit(inputs, every, np.tile(shared, len(GROUPS)), _PENALTIES[1]), {}
    for variant in sorted(set(variants.tolist())):
        table = fit(inputs, variants == variant, pooled, _PENALTIES[2]).reshape(uses.shape) * scales * uses
        seen = [abs(block).sum(0).A1 > 0 for block in blocks]
        fitted[variant] = {
            group: {
                name: round(weight, 3)
                for name, weight, has in zip(names, row.tolist(), own, strict=True)
                if has and weight
            }
            for group, row, own in zip(GROUPS, table, seen, strict=True)
        }
    return dict(fitted)


def _contenders(case: Case, weights: Weights) -> Case:
    order = sorted(range(len(case.options)), key=lambda at: -log_odds(case.options[at], weights))[:MOST_READ]
    return replace(case, options=[case.options[at] for at in order], right=[case.right[at] for at in order])


def fit_stages(cases: Sequence[Case], read: Read) -> dict[str, list[Weights]]:
    cases = [case for case in cases if not any(option.evidence.stored for option in case.options)]
    cases += map(as_if_edited, cases[::3])
    first = _fit_stage(cases, lambda case: [dict(option.features) for option in case.options])
    second = _fit_stage(
        [_contenders(case, first[case.variant]) for case in cases],
        lambda case: [{**o.features, READ: read(case, o) if o.evidence.title else 0} for o in case.options],
    )
    return {variant: [first[variant], second[variant]] for variant in first}
