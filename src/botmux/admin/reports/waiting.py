"""Counts how long users waited for a person."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from botmux.admin.reports.quantiles import quantile
from botmux.admin.reports.scope import Scope
from botmux.admin.reports.summaries.conversations import STAFF_CALLERS, channel_key
from botmux.runtime.slices import in_slices
from botmux.runtime.stores.database import Sql
from botmux.v1.reports_pb2 import WaitingFigures

# A hand-off outside the inbox is another system's, unless it never got there.
_WAITS = (
    "SELECT channel, ROUND(taken_at - asked_at), CASE WHEN ended_at IS NULL THEN 0 ELSE 1 END, COUNT(*) FROM handoffs"
    " WHERE asked_at >= $1 AND asked_at < $2 AND is_test = 0"
    " AND (in_inbox = 1 OR ending NOT IN ('released', 'expired'))"
    + "".join(f" AND caller NOT LIKE '{prefix}%'" for prefix in STAFF_CALLERS)
    + " GROUP BY 1, 2, 3"
)


@dataclass
class Waits:
    # How many were taken after each number of seconds.
    taken: Counter[int] = field(default_factory=Counter)
    waiting: int = 0
    missed: int = 0

    def add(self, seconds: float | None, has_ended: bool, times: int) -> None:
        if seconds is not None:
            self.taken[max(int(seconds), 0)] += times
        elif has_ended:
            self.missed += times
        else:
            self.waiting += times

    def figures(self) -> WaitingFigures:
        return WaitingFigures(
            taken=self.taken.total(),
            waiting=self.waiting,
            missed=self.missed,
            median_seconds=quantile(self.taken, 0.5),
            p90_seconds=quantile(self.taken, 0.9),
        )


async def count_waits(sql: Sql, scope: Scope) -> defaultdict[str | None, Waits]:
    """By channel, and under None for all of the scope's."""
    waits: defaultdict[str | None, Waits] = defaultdict(Waits)
    async for written, *rest in in_slices(await sql.run(_WAITS, scope.start, scope.end)):
        if scope.channel in (None, channel := channel_key(written)):
            waits[channel].add(*rest)
            waits[None].add(*rest)
    return waits
