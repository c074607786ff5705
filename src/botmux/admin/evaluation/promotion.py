"""Compares a canary with the stable deployment on the bot's own test cases."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from botmux.admin.evaluation.cases import CASE_SUFFIXES, LabelledCase, read_cases
from botmux.admin.evaluation.dry_run import results_of
from botmux.admin.evaluation.kept import cases_under, read_kept
from botmux.admin.evaluation.results import CaseResult
from botmux.content.editing.log import EditLog
from botmux.errors import UnavailableError
from botmux.messages import tr
from botmux.router.deployment import Deployment
from botmux.runtime.release.listing import list_files
from botmux.runtime.release.store import Release
from botmux.runtime.stores.database import Sql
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


async def kept_cases(
    sql: Sql, log: EditLog, stable: Release, canary: Release
) -> list[tuple[LabelledCase, LabelledCase]]:
    """Each as the stable side and as the canary must pass it, since an entry's id may differ between them."""
    kept = [one for _, one in await read_kept(sql, await log.read())]
    sides = [await cases_under(release, log, kept) for release in (stable, canary)]
    return [(old, new or old) for old, new in zip(*sides, strict=True) if old]


def _is_no_worse(old: Sequence[CaseResult], new: Sequence[CaseResult]) -> bool:
    right, wrong = (
        sum(getattr(r, kind) for r in new) - sum(getattr(r, kind) for r in old) for kind in ("right", "wrong")
    )
    return max(-right, wrong) <= int(_NOISE * len(old))


async def try_cases(
    filed: Sequence[LabelledCase],
    stable: Deployment,
    canary: Deployment,
    kept: Sequence[tuple[LabelledCase, LabelledCase]] = (),
) -> CanaryCheck:
    """It passes if it has no more wrong answers than the stable side, and handles as many cases right.

    The kept cases are judged apart. They are easy, and would widen what the files' cases are allowed to lose.
    """
    old, new = await asyncio.gather(
        results_of(stable.content_alone(), [*filed, *(case for case, _ in kept)]),
        results_of(canary.content_alone(), [*filed, *(case for _, case in kept)]),
    )
    if any(result.reply.outcome == OUTCOME_UNAVAILABLE for result in (*old, *new)):
        raise UnavailableError(tr("a bot was down while the test cases ran, so nothing was decided. Try again."))
    right, wrong = ([sum(getattr(r, kind) for r in side) for side in (old, new)] for kind in ("right", "wrong"))
    return CanaryCheck(
        all(_is_no_worse(old[part], new[part]) for part in (slice(len(filed)), slice(len(filed), None))),
        tr(
            "of {count:,} test {count:case|cases} it handled {right:,} right and answered {wrong:,} wrongly; the"
            " stable side, {stable_right:,} and {stable_wrong:,}",
            count=len(old),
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
