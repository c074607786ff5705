"""Retrains all that the verifier ships: python -m scripts.verifier DATA WORK [STEP ...]

DATA holds the public sets that docs/training.md lists, and WORK is a folder for caches and bots. A step is the name of
a model to tune (NAME:2 goes on from its second round), or `fit`. With none, all are run in order.
"""

import json
import sys
from functools import cache
from pathlib import Path

from botmux.building.training.model_cache import exported
from botmux.language.rewriting import Rewriter
from botmux.router.building.verifier import SHIPPED
from botmux.router.policy.features import Option
from botmux.search.evidence_text import evidence_text
from botmux.search.models.cross_encoder import CrossEncoder
from scripts.verifier import public
from scripts.verifier.cases import Case, built, cases_of, held_out, weighted
from scripts.verifier.fit import Read, fit_stages
from scripts.verifier.tune import SCHEDULES, tune_model
from scripts.verifier.validation import cross_validate, figures


def reader(work: Path) -> Read:
    @cache
    def model(language: str) -> CrossEncoder:
        return CrossEncoder(exported("verifier", f"support-verifier-{language}", work, print), Rewriter({}))

    score = cache(lambda language, query, text: model(language).score(query, text))

    def read(case: Case, option: Option) -> float:
        return float(
            score(case.variant[:2], case.query, evidence_text(option.bot, option.evidence.title, option.evidence.body))
        )

    return read


def write_weights(cases: list[Case], read: Read) -> None:
    outcomes, shipped = cross_validate(cases, read), {}
    for name in dict.fromkeys(case.business for case in cases):
        if own := [one for one in outcomes if one.case.business == name]:
            print(name, figures(own))
    for variant, stages in fit_stages(cases, read).items():
        shipped[variant] = {
            "validation": figures([one for one in outcomes if one.case.variant == variant]),
            "stages": stages,
        }
        print(variant, shipped[variant]["validation"])
    SHIPPED.write_text(json.dumps(shipped, indent=1) + "\n")


def main(data: Path, work: Path, steps: list[str]) -> None:
    public.check(data)
    for step in steps:
        if step == "fit":
            bots = [*held_out(data, "en"), *held_out(data, "zh")]
            write_weights(
                [case for one, encoder in bots for case in weighted(cases_of(one, built(one, encoder, work)))],
                reader(work),
            )
        else:
            name, _, first_round = step.partition(":")
            tune_model(name, data, work, int(first_round or 1) - 1)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:] or [*SCHEDULES, "fit"])
