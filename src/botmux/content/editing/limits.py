"""Whom an entry is for, and when."""

import math
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo
from functools import lru_cache

from botmux.language.folding import fold
from botmux.v1.content_pb2 import Entry

_MAX_CHARACTERS = 2000
# A comma parts two conditions only if a name and a sign follow it.
_CONDITIONS = re.compile(r"[;&]|,(?=[^,|=:]*[=:])")
_CONDITION = re.compile(r"([^=:!<>]+)[=:]([^=]+)")
_MOMENT = re.compile(
    r"(\d{1,4}) ?[-/.年] ?(\d{1,2}) ?[-/.月] ?(\d{1,4}) ?[日号]?"
    r"(?:[ t]?(?<!\d)(\d{1,2}):(\d\d)(?::\d\d)?(?: ?([ap])m)?)?"
)


def _conditions(text: str) -> dict[str, frozenset[str]]:
    found: dict[str, frozenset[str]] = {}
    for part in filter(str.strip, _CONDITIONS.split(fold(text.replace("\n", ";")))):
        match = _CONDITION.fullmatch(part.strip())
        values = frozenset(filter(None, map(str.strip, re.split("[|,、]", match[2])))) if match else None
        if not match or not values or len(text) > _MAX_CHARACTERS:
            raise ValueError(f'"only for" cannot be read: {part.strip()[:60]}. Write it as channel=app|web; region=eu')
        name = match[1].strip()
        found[name] = found.get(name, frozenset()) | values
    return found


def plain_conditions(text: str) -> str:
    """One spelling for each meaning. Raises ValueError."""
    return "; ".join(f"{name}={'|'.join(sorted(values))}" for name, values in sorted(_conditions(text).items()))


@lru_cache(maxsize=1024)
def plain_moment(text: str) -> str:
    """A date, or a date and a time, as ISO writes it. Raises ValueError."""
    if not text.strip():
        return ""
    problem = f"{text[:60]} is not a date. Write it as 2030-01-31, or as 2030-01-31 09:00."
    for form in ("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y"):
        with suppress(ValueError):
            return datetime.strptime(re.sub("[ ,-]+", " ", fold(text)), form).date().isoformat()
    if not (match := _MOMENT.fullmatch(fold(text))):
        raise ValueError(problem)
    year, month, day = map(int, match.groups()[:3])
    if len(match[3]) == 4:
        year, (month, day) = day, sorted((year, month))
        if month != day and day <= 12:
            raise ValueError(f"{text} may have the day or the month first. Write the year first: {year}-01-31.")
    hour = int(match[4] or 0) % 12 + 12 * (match[6] == "p") if match[6] else int(match[4] or 0)
    try:
        moment = datetime(year, month, day, hour, int(match[5] or 0))
    except ValueError:
        raise ValueError(problem) from None
    if year < 1000:
        raise ValueError(problem)
    return moment.isoformat(" ", "minutes") if match[4] else moment.date().isoformat()


def _seconds(moment: str, zone: tzinfo, whole_day: bool = False) -> float:
    extra = timedelta(days=1, microseconds=-1) if whole_day and " " not in moment else timedelta()
    return round((datetime.fromisoformat(moment) + extra).replace(tzinfo=zone).timestamp())


def check_order(valid_from: str, valid_until: str) -> None:
    """Raises ValueError for an entry that would never hold."""
    if valid_from and valid_until and valid_from >= (valid_until if " " in valid_until else f"{valid_until} 24:00"):
        raise ValueError(f"it would end on {valid_until}, before it begins on {valid_from}.")


def limits_of(entry: Entry) -> tuple[str, str, str]:
    return entry.only_for, entry.valid_from, entry.valid_until


@dataclass(frozen=True, slots=True)
class Limit:
    conditions: Mapping[str, frozenset[str]]
    start: float
    end: float

    @classmethod
    def of(cls, only_for: str, valid_from: str, valid_until: str, zone: tzinfo) -> "Limit":
        start = _seconds(valid_from, zone) if valid_from else -math.inf
        return cls(_conditions(only_for), start, _seconds(valid_until, zone, True) if valid_until else math.inf)

    def allows(self, metadata: Mapping[str, str], now: float) -> bool:
        """The metadata is folded. A name that it lacks allows nothing."""
        return self.start <= now < self.end and all(metadata.get(k) in values for k, values in self.conditions.items())
