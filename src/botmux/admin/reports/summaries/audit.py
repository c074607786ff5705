"""Finds the sessions whose summaries differ from the log, since an earlier botmux writes and deletes without a mark."""

import math
import time

from botmux.admin.reports.summaries.conversations import RATING_WEIGHT
from botmux.router.log.summaries import mark_stale
from botmux.router.log.turns import FEEDBACK_OF_TURN
from botmux.runtime.stores.database import Database

TURNS_AT_ONCE = 3000
_UNCOUNTED = (
    "SELECT session_id, at FROM turns WHERE at >= $1 AND at < $2 AND at > COALESCE((SELECT ended FROM transcripts"
    " WHERE transcripts.session_id = turns.session_id AND started <= turns.at ORDER BY started DESC LIMIT 1), -1)"
)
_CHANGED = (
    "SELECT session_id, started FROM transcripts WHERE started >= $1 AND started < $2 AND checksum !="
    f" (SELECT COALESCE(SUM(1 + {RATING_WEIGHT} * COALESCE(rating, 0)), 0)"
    f" FROM turns LEFT JOIN feedback ON {FEEDBACK_OF_TURN}"
    " WHERE turns.session_id = transcripts.session_id AND turns.at >= started AND turns.at <= ended)"
)


class Audit:
    """One pass through the log, newest first."""

    def __init__(self, database: Database) -> None:
        self._database, self._until = database, math.inf
        # What it has cost so far, and the monotonic time of its last step.
        self.seconds, self.stepped_at = 0.0, 0.0

    @property
    def is_over(self) -> bool:
        return self._until == -math.inf

    async def step(self) -> None:
        run, started = self._database.run, time.monotonic()
        edge = await run(
            "SELECT at FROM turns WHERE at < $1 ORDER BY at DESC LIMIT 1 OFFSET $2", self._until, TURNS_AT_ONCE
        )
        window = edge[0][0] if edge else -math.inf, self._until
        if marks := [*await run(_UNCOUNTED, *window), *await run(_CHANGED, *window)]:
            async with self._database.transaction("log") as sql:
                await mark_stale(sql, marks)
        self._until, self.stepped_at = window[0], time.monotonic()
        self.seconds += self.stepped_at - started
