"""Makes and undoes the fix of a turn."""

import asyncio
import json
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from botmux.admin.evaluation.cases import LabelledCase
from botmux.admin.evaluation.dry_run import results_of
from botmux.admin.evaluation.kept import Estimate, Kept, Served, keep, read_kept
from botmux.admin.evaluation.results import CaseResult
from botmux.admin.learning.changes import fit_to_store
from botmux.admin.learning.settled import SettledGaps
from botmux.admin.learning.user_questions import UserQuestion, short_id
from botmux.admin.reports.fixing.entries import Fix
from botmux.content.editing.declined import decline
from botmux.content.editing.editor import Editor
from botmux.content.editing.entries import question_key
from botmux.content.editing.limits import condition_names, is_shown
from botmux.content.editing.log import EditLog, undone_numbers
from botmux.errors import BotmuxError, InvalidRequestError, NotFoundError, UnavailableError
from botmux.language.folding import fold
from botmux.language.values.time_zones import time_zone
from botmux.messages import tr
from botmux.router.canary.traffic import Traffic
from botmux.router.stores import Stores
from botmux.runtime.stores.database import storable
from botmux.v1.answer_pb2 import OUTCOME_UNAVAILABLE
from botmux.v1.content_pb2 import Edit
from botmux.v1.transcripts_pb2 import FixTurnRequest, TranscriptTurn

# Each promotion runs them all, twice.
MOST_KEPT = 10_000
# An edit takes up to a second to reach a bot in another process.
_TRIES, _PAUSE_SECONDS = 6, 0.25


def _telling(metadata: Mapping[str, str], served: Served) -> dict[str, str]:
    """The part that an answer can depend on. The rest may be about the user, and is not kept."""
    limits = {entry.only_for for sheet in served.sheets.values() for entry in sheet.entries.values()}
    names = {name for only_for in limits for name in condition_names(only_for)}
    names |= {fold(name) for rule in served.release.manifest.settings.router.rules for name in rule.metadata}
    return {name: value for name, value in sorted(metadata.items()) if fold(name) in names}


def _as_it_is(turn: TranscriptTurn, now: CaseResult) -> LabelledCase:
    best = now.best
    if not now.answered or (best.bot, best.id) != (turn.bot, turn.best.id):
        raise BotmuxError(tr("by itself, this question does not get that reply now. Reword it, or choose an entry."))
    # An excerpt's id changes with its document, and its words need not.
    label = {"values": tuple(best.values[:1])} if best.bot == "reader" else {"id": best.id}
    return now.case.model_copy(update={"bot": best.bot, **label})


@dataclass(frozen=True)
class Fixer:
    stores: Stores
    traffic: Traffic
    log: EditLog
    editor: Editor

    async def fix(
        self, request: FixTurnRequest, turn: TranscriptTurn, served: Served, author: str
    ) -> tuple[Kept, bool]:
        """The case, and whether its message now gets what it should."""
        case = await self._asked(request, turn, served)
        case_id, sql = short_id(question_key(case.text), json.dumps(case.metadata)), self.stores.database
        earlier = [kept for _, kept in await read_kept(sql, self.log.edits, "id = $1", case_id)]
        if not earlier and (await sql.run("SELECT COUNT(*) FROM kept_cases"))[0][0] >= MOST_KEPT:
            raise BotmuxError(tr("{limit:,} test cases are kept already. Remove some first.", limit=MOST_KEPT))
        before = await self._result(case)
        if request.as_it_is:
            case, name, edits = _as_it_is(turn, before), turn.best.question, list[Edit]()
        else:
            case, name, edits = await self._edit(request, before, served, author)
        best, confidence = before.best, self.traffic.stable.settings.confidence.uncalibrated(before.best.confidence)
        estimate = Estimate(bot=best.bot, id=best.id, text=best.text[:4000], confidence=confidence)
        kept = Kept(
            id=case_id,
            case=case,
            name=name,
            author=author,
            time=self.stores.clock(),
            stamps=tuple(edit.stamp for edit in edits),
            estimate=estimate if before.is_estimate else None,
            gap_id=UserQuestion.of(turn.question).id,
        )
        if earlier and not edits and earlier[0].case == case:  # As when Save is pressed twice.
            kept = earlier[0]
        elif earlier and earlier[0].stamps:  # What the bot makes of it by now is that fix's doing.
            kept = kept.model_copy(update={"estimate": earlier[0].estimate})
        await keep(sql, kept, turn.id)
        await self._take_off_gaps(kept, edits)
        return kept, await self._takes_effect(case)

    async def remove(self, case_id: str, undo: bool, author: str) -> Kept:
        edits, sql = await self.log.read(), self.stores.database
        if not (found := await read_kept(sql, edits, "id = $1", storable(case_id))):
            raise NotFoundError(tr("that test case is gone, or its fix has been undone."))
        kept = found[0][1]
        if undo:
            undone = undone_numbers(edits)
            for edit in reversed([edit for edit in edits if edit.stamp in kept.stamps and edit.number not in undone]):
                await self.editor.undo(edit.number, author)
            if not kept.case.answerable:
                await self._gaps.dismiss([kept.gap_id], undo=True)
        await sql.run("DELETE FROM kept_cases WHERE id = $1", kept.id)
        return kept

    @property
    def _gaps(self) -> SettledGaps:
        return SettledGaps(self.stores.database, self.stores.clock)

    async def _asked(self, request: FixTurnRequest, turn: TranscriptTurn, served: Served) -> LabelledCase:
        """The case, without its label."""
        if not (request.entry_id or request.answer.strip() or request.decline or request.as_it_is):
            raise InvalidRequestError(tr("a fix needs an entry_id, an answer, decline or as_it_is."))
        question = fit_to_store(request.question.strip() or turn.question)
        if not UserQuestion.of(question).has_words:
            raise InvalidRequestError(tr('"{question}" says nothing by itself. Reword it.', question=question))
        rows = await self.stores.database.run("SELECT metadata FROM turns WHERE id = $1", turn.id)
        metadata = json.loads(rows[0][0]) if rows else {}
        return LabelledCase(text=question, metadata=await asyncio.to_thread(_telling, metadata, served))

    async def _result(self, case: LabelledCase) -> CaseResult:
        (result,) = await results_of(self.traffic.stable.content_alone(), [case])
        if result.reply.outcome == OUTCOME_UNAVAILABLE:
            raise UnavailableError(tr("a bot is down, so nothing was changed. Try again."))
        return result

    async def _edit(
        self, request: FixTurnRequest, before: CaseResult, served: Served, author: str
    ) -> tuple[LabelledCase, str, list[Edit]]:
        """The labelled case, its answer's name, and the edits."""
        case, zone = before.case, time_zone(served.release.manifest.settings.zone_name)
        shown = partial(is_shown, metadata=case.metadata, now=time.time(), zone=zone)
        fix = Fix(request, case.text, shown, (before.best.bot, before.best.id) if before.answered else ("", ""))
        # Each bot's edits are made together, and a fix that either refuses makes none.
        planned = {bot: await asyncio.to_thread(fix.changes, sheet) for bot, sheet in served.sheets.items()}
        edits = await self.editor.put("faq", fix.changes, author)
        edits = [*(await self.editor.put("chitchat", fix.changes, author) if planned["chitchat"] else ()), *edits]
        if request.decline:
            return case, "", [*edits, *await decline(self.log, case.text, author)]
        target = planned["faq"][-1]
        entry_id = target.id or edits[-1].id
        return case.model_copy(update={"bot": "faq", "id": entry_id}), target.questions[0], edits

    async def _take_off_gaps(self, kept: Kept, edits: list[Edit]) -> None:
        if not kept.case.answerable:
            await self._gaps.dismiss([kept.gap_id], undo=False)
        elif edits:
            await self._gaps.answer([kept.gap_id], edits[-1])

    async def _takes_effect(self, case: LabelledCase) -> bool:
        for _ in range(_TRIES):
            with suppress(UnavailableError):
                if (await self._result(case)).right:
                    return True
            await asyncio.sleep(_PAUSE_SECONDS)
        return False
