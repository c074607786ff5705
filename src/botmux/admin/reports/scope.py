"""The days and the channel that a page asks about."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, tzinfo

from botmux.admin.reports.summaries.conversations import channel_key
from botmux.errors import InvalidRequestError
from botmux.language.values.time_zones import time_zone
from botmux.messages import tr
from botmux.router.log.summaries import DAY, QUARTER
from botmux.v1.reports_pb2 import ReportScope

MOST_DAYS = 400
_EARLIEST, _LATEST = date(2000, 1, 1), date(2999, 1, 1)


def _day(text: str) -> date:
    try:
        return min(max(date.fromisoformat(text), _EARLIEST), _LATEST)
    except ValueError:
        raise InvalidRequestError(tr("write a day as 2030-01-31.")) from None


@dataclass(frozen=True)
class Scope:
    first: date
    last: date
    zone: tzinfo
    # None for all.
    channel: str | None

    @classmethod
    def of(cls, asked: ReportScope, now: float, days: int | None = None) -> "Scope":
        """`days` is how many it has if it names no first. None is all."""
        try:
            zone = time_zone(asked.time_zone or "UTC")
        except ValueError as error:
            raise InvalidRequestError(error.args[0]) from None
        last = _day(asked.last_day) if asked.last_day else datetime.fromtimestamp(now, zone).date()
        first = _day(asked.first_day) if asked.first_day else last - timedelta(days - 1) if days else _EARLIEST
        if first > last:
            raise InvalidRequestError(tr("the first day is after the last."))
        return cls(first, last, zone, channel_key(asked.channel[:1000]) if asked.HasField("channel") else None)

    def _midnight(self, day: date) -> int:
        return int(datetime.combine(day, time(), self.zone).timestamp()) // QUARTER * QUARTER

    @property
    def start(self) -> int:
        return self._midnight(self.first)

    @property
    def end(self) -> int:
        return self._midnight(self.last + timedelta(1))

    def edges(self) -> list[int]:
        """Where its days begin and end, or the hours of a single day. A day may have 23 hours, or 25."""
        if (days := (self.last - self.first).days + 1) > MOST_DAYS:
            raise InvalidRequestError(tr("a report covers {days} days at most.", days=MOST_DAYS))
        if days == 1:
            return [*range(self.start, self.end, 3600), self.end]
        return [self._midnight(self.first + timedelta(day)) for day in range(days + 1)]


def tallies_in(kind: str, start: int, end: int, channel: str | None) -> tuple[str, list[str]]:
    """A table of the tallies of that time, and its values: whole days of UTC, and quarters of an hour around them."""
    first, last = -(-start // DAY) * DAY, end // DAY * DAY
    runs = (
        [(QUARTER, start, first), (DAY, first, last), (QUARTER, last, end)] if first < last else [(QUARTER, start, end)]
    )
    select = "SELECT channel, name, detail, times, liked, disliked FROM tallies WHERE kind = $1"
    select += " AND channel = $2" * (channel is not None)
    parts = (f"{select} AND span = {span} AND start >= {since} AND start < {until}" for span, since, until in runs)
    return f"({' UNION ALL '.join(parts)}) AS chosen", [kind] if channel is None else [kind, channel]
