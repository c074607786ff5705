"""The questions and suggestions that an operator has dealt with. Only their ids are kept, never a text."""

import asyncio
import math
from collections.abc import Callable, Iterable

from botmux.content.editing.merged_entries import MergedEntries
from botmux.runtime.stores.database import Database, Schema
from botmux.v1.content_pb2 import Edit

SCHEMA = Schema(
    "learning",
    [
        "CREATE TABLE settled (id TEXT PRIMARY KEY, at DOUBLE PRECISION, dismissed BIGINT)",
        "ALTER TABLE settled ADD COLUMN edit TEXT",
    ],
)


class SettledGaps:
    def __init__(self, database: Database, clock: Callable[[], float]) -> None:
        self._database, self._clock = database, clock

    async def answer(self, ids: Iterable[str], edit: Edit | None) -> None:
        """Hides their turns up to now, for as long as the edit stands."""
        await self._put(ids, 0, edit.stamp if edit else None)

    async def dismiss(self, ids: Iterable[str], undo: bool) -> None:
        """Hides all their turns, even later ones."""
        if undo:
            rows = [(one,) for one in sorted(set(ids))]
            await self._database.run_many("DELETE FROM settled WHERE id = $1 AND dismissed = 1", rows)
        else:
            await self._put(ids, 1, None)

    async def _put(self, ids: Iterable[str], dismissed: int, edit: str | None) -> None:
        now = self._clock()
        await self._database.run_many(
            "INSERT INTO settled (id, at, dismissed, edit) VALUES ($1, $2, $3, $4)"
            " ON CONFLICT (id) DO UPDATE SET at = $2, dismissed = $3, edit = $4",
            [(one, now, dismissed, edit) for one in sorted(set(ids))],
        )

    async def until(self, faq: MergedEntries) -> dict[str, float]:
        """For each id, the time up to which its turns no longer count."""
        rows = await self._database.run("SELECT id, at, dismissed, edit FROM settled")
        standing = {None, *await asyncio.to_thread(faq.standing, [row[3] for row in rows])}
        return {one: math.inf if gone else at for one, at, gone, edit in rows if gone or edit in standing}

    async def sweep(self, days: float) -> None:
        await self._database.run("DELETE FROM settled WHERE at < $1", self._clock() - 86_400 * days)
