"""Counts the judge's calls by the day, in the database, so that all routers share one budget."""

from collections.abc import Callable

from botmux.runtime.stores.database import Database, Schema

SCHEMA = Schema("judge", ["CREATE TABLE judge_calls (day BIGINT PRIMARY KEY, calls BIGINT NOT NULL)"])
_DAY_SECONDS = 86_400


class DailyBudget:
    def __init__(self, database: Database, calls: int, clock: Callable[[], float]) -> None:
        self._database, self._calls, self._clock = database, calls, clock
        self._spent_on = -1

    async def take(self) -> bool:
        """Counts one call, unless the day's are used up. A day runs from midnight UTC."""
        day = int(self._clock() // _DAY_SECONDS)
        if day != self._spent_on and not await self._database.run(
            "INSERT INTO judge_calls (day, calls) VALUES ($1, 1) ON CONFLICT (day)"
            " DO UPDATE SET calls = judge_calls.calls + 1 WHERE judge_calls.calls < $2 RETURNING calls",
            day,
            self._calls,
        ):
            self._spent_on = day
        return day != self._spent_on
