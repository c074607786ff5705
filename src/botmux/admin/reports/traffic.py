"""Counts the conversation log's turns by period, bot, outcome and latency. The database does the counting."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from botmux.admin.reports.quantiles import quantile
from botmux.errors import InvalidRequestError
from botmux.messages import tr
from botmux.router.log.turns import FEEDBACK_OF_TURN
from botmux.runtime.stores.database import Sql
from botmux.v1.answer_pb2 import Outcome
from botmux.v1.console_pb2 import GetTrafficRequest, GetTrafficResponse, Tally
from botmux.v1.router_pb2 import RATING_DOWN, RATING_UP

_MAX_PERIODS, _SHORTEST, _LONGEST = 200, 60, 7 * 86_400
# Each bin of latency is a tenth wider than the last: from 0.05 ms to over a minute.
_FASTEST, _RATIO, _BINS = 5e-5, 1.1, 150


def _bin_of(low: int, high: int) -> str:
    """A binary search in SQL, since SQLite may lack logarithms."""
    if high - low == 1:
        return str(low)
    middle = (low + high) // 2
    edge = _FASTEST * _RATIO**middle
    return f"CASE WHEN seconds < {edge:.9f} THEN {_bin_of(low, middle)} ELSE {_bin_of(middle, high)} END"


_COUNT = (
    f"SELECT COALESCE(NULLIF(bot, ''), NULLIF(best_bot, ''), 'router'), outcome, rating, {_bin_of(0, _BINS)}, COUNT(*)"
    f" FROM turns LEFT JOIN feedback ON {FEEDBACK_OF_TURN} WHERE turns.at >= $1 AND turns.at < $2 GROUP BY 1, 2, 3, 4"
)


@dataclass(frozen=True)
class _Counts:
    outcomes: Counter[str] = field(default_factory=Counter)
    ratings: Counter[int | None] = field(default_factory=Counter)
    bins: Counter[int] = field(default_factory=Counter)

    def add(self, outcome: str, rating: int | None, latency_bin: int, turns: int) -> None:
        self.outcomes[outcome] += turns
        self.ratings[rating] += turns
        self.bins[latency_bin] += turns

    def milliseconds(self, share: float) -> float:
        latency_bin = quantile(self.bins, share)
        return 0.0 if latency_bin is None else 1e3 * _FASTEST * _RATIO ** (latency_bin + 0.5)

    def tally(self) -> Tally:
        return Tally(
            turns=self.outcomes.total(),
            outcomes=self.outcomes,
            p50_milliseconds=self.milliseconds(0.5),
            p95_milliseconds=self.milliseconds(0.95),
            liked=self.ratings[RATING_UP],
            disliked=self.ratings[RATING_DOWN],
        )


async def count_traffic(sql: Sql, request: GetTrafficRequest, now: float) -> GetTrafficResponse:
    length, count, offset = request.period_seconds or 3600, request.periods or 24, 60 * request.utc_offset_minutes
    if not _SHORTEST <= length <= _LONGEST or count > _MAX_PERIODS:
        raise InvalidRequestError(
            tr(
                "ask for up to {limit} periods of {shortest} to {longest:,} seconds",
                limit=_MAX_PERIODS,
                shortest=_SHORTEST,
                longest=_LONGEST,
            )
        )
    start = float(((now + offset) // length - count + 1) * length - offset)
    periods, total, bots = [_Counts() for _ in range(count)], _Counts(), defaultdict[str, _Counts](_Counts)
    # A statement for each period, so that none holds a connection for long.
    for number, period in enumerate(periods):
        for bot, outcome, *rest in await sql.run(_COUNT, start + number * length, start + (number + 1) * length):
            for counts in (bots[bot], period, total) if request.bot in ("", bot) else (bots[bot],):
                counts.add(Outcome.Name(outcome), *rest)
    return GetTrafficResponse(
        start=start,
        periods=[period.tally() for period in periods],
        total=total.tally(),
        bots={bot: counts.tally() for bot, counts in bots.items()},
    )
