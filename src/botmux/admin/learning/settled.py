"""The questions and suggestions that an operator has dealt with. Only their ids are kept, never a text."""

import math
from collections.abc import Callable, Iterable

from botmux.runtime.stores.database import Database, Schema

SCHEMA = Schema("learning", ["CREATE TABLE settled (id TEXT PRIMARY KEY, at DOUBLE PRECISION, dismissed BIGINT)"])


class SettledGaps:
    def __init__(self, database: Database, clock: Callable[[], float]) -> None:
        self._database, self._clock = database, clock

    async def add(self, ids: Iterable[str], dismissed: bool) -> None:
        """A dismissed id is hidden from then on. Any other is hidden only for the turns up to now."""
        now = self._clock()
        await self._database.run_many(
            "INSERT INTO settled (id, at, dismissed) VALUES ($1, $2, $3)"
            " ON CONFLICT (id) DO UPDATE SET at = $2, dismissed = $3",
            [(one, now, int(dismissed)) for one in sorted(set(ids))],
        )

    async def until(self) -> dict[str, float]:
        """For each id, the time up to which its turns no longer count."""
        rows = await self._database.run("SELECT id, at, dismissed FROM settled")
        return {one: math.inf if dismissed else at for one, at, dismissed in rows}

    async def sweep(self, days: float) -> None:
        await self._database.run("DELETE FROM settled WHERE at < $1", self._clock() - 86_400 * days)
