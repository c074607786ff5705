"""Compares a canary with the stable deployment on the bot's own test cases."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from botmux.admin.evaluation.cases import CASE_SUFFIXES, LabelledCase, read_cases
from botmux.admin.evaluation.dry_run import dry_replies
from botmux.admin.evaluation.results import CaseResult
from botmux.errors import UnavailableError
from botmux.messages import tr
from botmux.router.deployment import Deployment
from botmux.runtime.release.listing import list_files
from botmux.v1.answer_pb2 import OUTCOME_UNAVAILABLE

# Two builds of the same content differ on about this share of cases.
_NOISE = 0.01
_SHOWN, _SAID = 20, 200


@dataclass(frozen=True)
class CanaryCheck:
    passed: bool
    summary: str
    regressions: list[str]


def cases_of(bot_folder: Path) -> list[LabelledCase]:
    files = list_files(bot_folder / "tests") if (bot_folder / "tests").is_dir() else []
    return [case for path in files if path.suffix.lower() in CASE_SUFFIXES for case in read_cases(path)]


async def try_cases(cases: Sequence[LabelledCase], stable: Deployment, canary: Deployment) -> CanaryCheck:
    """It passes if it has no more wrong answers than the stable side, and handles as many cases right."""
    asked: list[tuple[str, dict[str, str]]] = [(case.text, {}) for case in cases]
    replies = await asyncio.gather(*(dry_replies(side.content_alone(), asked) for side in (stable, canary)))
    if any(reply.outcome == OUTCOME_UNAVAILABLE for side in replies for reply in side):
        raise UnavailableError(tr("a bot was down while the test cases ran, so nothing was decided. Try again."))
    old, new = ([*map(CaseResult, cases, side)] for side in replies)
    right, wrong = ([sum(getattr(r, kind) for r in side) for side in (old, new)] for kind in ("right", "wrong"))
    allowed = int(_NOISE * len(cases))
    return CanaryCheck(
        right[1] >= right[0] - allowed and wrong[1] <= wrong[0] + allowed,
        tr(
            "of {count:,} test {count:case|cases} it handled {right:,} right and answered {wrong:,} wrongly; the"
            " stable side, {stable_right:,} and {stable_wrong:,}",
            count=len(cases),
            right=right[1],
            wrong=wrong[1],
            stable_right=right[0],
            stable_wrong=wrong[0],
        ),
        [
            f"{after.case.text} → {after.reply.text[:_SAID] if after.answered else tr('(no answer)')}"
            for before, after in zip(old, new, strict=True)
            if (before.right and not after.right) or (after.wrong and not before.wrong)
        ][:_SHOWN],
    )
