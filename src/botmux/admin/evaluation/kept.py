"""The test cases that fixes of logged turns have kept in the database."""

import asyncio
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pydantic import BaseModel

from botmux.admin.evaluation.cases import LabelledCase
from botmux.admin.evaluation.results import CaseResult
from botmux.content.editing.editor import Editor
from botmux.content.editing.entries import EDITABLE
from botmux.content.editing.limits import is_shown
from botmux.content.editing.log import EditLog, has_database, undone_numbers
from botmux.content.editing.merged_entries import MergedEntries
from botmux.content.settings.confidence import ConfidenceSettings
from botmux.language.values.time_zones import time_zone
from botmux.router.log.summaries import SCHEMA
from botmux.runtime.release.store import Release
from botmux.runtime.slices import in_slices
from botmux.runtime.stores.database import Database, Sql
from botmux.runtime.stores.location import Location, open_database
from botmux.v1.answer_pb2 import Candidate
from botmux.v1.content_pb2 import Edit
from botmux.v1.router_pb2 import AskResponse


class Estimate(BaseModel, frozen=True):
    """The first candidate for a message before it was fixed. Afterwards it is a stored question, and proves nothing."""

    bot: str
    id: str
    text: str
    # Before the `confidence` of bot.yaml, which may have changed by the time of a fit.
    confidence: float


class Kept(BaseModel, frozen=True):
    id: str
    case: LabelledCase
    # What its answer was called when it was kept.
    name: str
    author: str
    time: float
    # Of the fix's edits, in their order.
    stamps: tuple[str, ...]
    estimate: Estimate | None
    # The id that Gaps knows the logged message by.
    gap_id: str

    def as_estimated(self, in_force: ConfidenceSettings) -> CaseResult:
        """For the fit of the confidence."""
        reply = AskResponse()
        if first := self.estimate:
            confidence = in_force.calibrated(first.confidence)
            reply.candidates.append(Candidate(bot=first.bot, id=first.id, text=first.text, confidence=confidence))
        return CaseResult(self.case, reply)


async def read_kept(sql: Sql, edits: Sequence[Edit], where: str = "1 = 1", *values: object) -> list[tuple[str, Kept]]:
    """Newest first, each with its turn's id while the log has that. One whose fix has been undone is left out."""
    numbers = undone_numbers(edits)
    undone = {edit.stamp for edit in edits if edit.number in numbers}
    rows = await sql.run(f"SELECT turn_id, kept FROM kept_cases WHERE {where} ORDER BY at DESC, id", *values)
    every = [(turn_id, Kept.model_validate_json(text)) async for turn_id, text in in_slices(rows)]
    return [(turn_id, kept) for turn_id, kept in every if undone.isdisjoint(kept.stamps[-1:])]


async def keep(database: Database, kept: Kept, turn_id: str) -> None:
    """Its tie to the session is read from the turn, under the log's lock, so that it cannot slip past a `forget`."""
    async with database.transaction("log") as sql:
        await sql.run(
            "INSERT INTO kept_cases (id, at, kept, turn_id, turn_at, session_id)"
            " SELECT $1, $2, $3, id, at, session_id FROM turns WHERE id = $4 ON CONFLICT (id) DO UPDATE"
            " SET at = $2, kept = $3, turn_id = $4, turn_at = excluded.turn_at, session_id = excluded.session_id",
            *(kept.id, kept.time, kept.model_dump_json(), turn_id),
        )


async def kept_at(location: Location, edits: Sequence[Edit]) -> list[Kept]:
    """For a command. It makes no database, and no table."""
    if not has_database(location):
        return []
    async with open_database(location) as database:
        has_table = await database.run("SELECT 1 FROM migrations WHERE name = $1", SCHEMA.name)
        return [kept for _, kept in await read_kept(database, edits)] if has_table else []


@dataclass(frozen=True)
class Served:
    """A release's entries, with the edits."""

    release: Release
    sheets: Mapping[str, MergedEntries]

    @classmethod
    async def of(cls, release: Release, editor: Editor) -> "Served":
        return cls(release, {bot: await editor.sheet(bot) for bot in EDITABLE})

    def case_of(self, kept: Kept) -> LabelledCase | None:
        """With the id that its entry has here. None if that is deleted, has expired, or is not for its metadata."""
        if not (sheet := self.sheets.get(kept.case.bot or "")):
            return kept.case
        ids = [*(sheet.targets.get(stamp) for stamp in kept.stamps[-1:]), kept.case.id]
        entry = next((sheet.entries[one] for one in ids if one and one in sheet.entries), None)
        entry = entry or next(iter(sheet.with_question(kept.name)), None)
        zone = time_zone(self.release.manifest.settings.zone_name)
        if entry and is_shown(entry, kept.case.metadata, time.time(), zone):
            return kept.case.model_copy(update={"id": entry.id})
        return None


async def cases_under(release: Release, log: EditLog, kept: Sequence[Kept]) -> list[LabelledCase | None]:
    served = await Served.of(release, Editor(log, lambda: release))
    return await asyncio.to_thread(lambda: list(map(served.case_of, kept)))
