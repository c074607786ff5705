"""Asks two releases the same questions, and finds the answers that differ."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from botmux.admin.evaluation.cases import LabelledCase, read_cases
from botmux.admin.evaluation.dry_run import dry_replies
from botmux.admin.evaluation.results import CaseResult
from botmux.admin.evaluation.sandbox import sandbox
from botmux.messages import Lazy, terms, tr
from botmux.router.api.limits import MAX_TEXT
from botmux.router.log.masking import PRIVATE
from botmux.runtime.release.store import Release
from botmux.runtime.stores.database import Database
from botmux.v1.answer_pb2 import OUTCOME_CLARIFY, OUTCOME_DECLINED
from botmux.v1.router_pb2 import AskResponse

# The most recent turns that the commonest questions are taken from.
_RECENT_TURNS = 200_000

KINDS = terms(Lazy("broken"), Lazy("mended"), Lazy("newly answered"), Lazy("changed"), Lazy("no longer answered"))


@dataclass(frozen=True)
class ReplayQuestion:
    text: str
    metadata: Mapping[str, str] = field(default_factory=dict)
    times: int = 1
    # What should answer it, where that is known.
    case: LabelledCase | None = None


@dataclass(frozen=True)
class Change:
    asked: ReplayQuestion
    kind: str
    before: str
    after: str


def questions_of_file(path: Path) -> list[ReplayQuestion]:
    cases = read_cases(path, need_labels=False)
    labelled = any(case.answerable for case in cases)
    return [ReplayQuestion(case.text, case.metadata, case=case if labelled else None) for case in cases]


async def logged_questions(database: Database, limit: int) -> list[ReplayQuestion]:
    """The commonest first. Picks from "did you mean" and replies within a task need context, so they are left out."""
    rows = await database.run(
        "SELECT text, metadata, COUNT(*) FROM"
        f" (SELECT text, metadata, at, picked FROM turns ORDER BY at DESC LIMIT {_RECENT_TURNS}) AS recent"
        " WHERE text NOT IN ('', $1) AND picked = 0"
        " GROUP BY text, metadata ORDER BY COUNT(*) DESC, MAX(at) DESC LIMIT $2",
        *(PRIVATE, limit),
    )
    return [ReplayQuestion(text[:MAX_TEXT], json.loads(metadata), times) for text, metadata, times in rows]


def _said(reply: AskResponse) -> str:
    """Empty for no answer, however that is worded."""
    if reply.outcome in (OUTCOME_DECLINED, OUTCOME_CLARIFY):
        return ""
    slots = "".join(f" {name}={value}" for name, value in sorted(reply.slots.items()))
    return f"[{reply.candidates[0].bot if reply.candidates else 'router'}{slots}] {reply.text}"


def _kind(asked: ReplayQuestion, before: AskResponse, after: AskResponse) -> str:
    if asked.case and (was := CaseResult(asked.case, before).right) != CaseResult(asked.case, after).right:
        return "broken" if was else "mended"
    return "newly answered" if not _said(before) else "changed" if _said(after) else "no longer answered"


async def _replies(release: Release, asked: Sequence[ReplayQuestion], state: Path | None = None) -> list[AskResponse]:
    async with sandbox(release, state) as assistant:
        return await dry_replies(
            assistant.conversations.traffic.stable.content_alone(), [(a.text, a.metadata) for a in asked]
        )


async def changes(
    old: Release, new: Release, asked: Sequence[ReplayQuestion], state: Path | None = None
) -> list[Change]:
    return [
        Change(one, _kind(one, before, after), _said(before) or tr("(no answer)"), _said(after) or tr("(no answer)"))
        for one, before, after in zip(
            asked, await _replies(old, asked, state), await _replies(new, asked, state), strict=True
        )
        if _said(before) != _said(after)
    ]
