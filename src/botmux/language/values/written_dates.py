"""Reads dates as tables spell them: with a year, so that they do not depend on today's date."""

import re
from contextlib import suppress
from datetime import datetime
from functools import lru_cache

from botmux.language.folding import fold
from botmux.language.values.dates import find_dates
from botmux.language.values.found import Calendar, Span
from botmux.messages import tr

_PARTIAL = re.compile(r"(?<![\d.])([12]\d{3})(?:[-/年](1[0-2]|0?[1-9])(?!\d)(?:[-/月]([0-3]?\d)(?!\d)[日号]?|月)?|年)")
_CLOCK = re.compile(r"[ t]?(?<!\d)(\d{1,2}):(\d\d)(?::\d\d)?(?: ?([ap])m)?$")
_YEAR = re.compile(r"[1-9]\d{3}")
_ANY_DAY = Calendar(datetime(2030, 1, 1))


def find_partial_dates(folded: str) -> list[tuple[Span, list[int]]]:
    """Each date's year, month and day, with 0 for a part that is left out, as in 2020年 or 2020-03."""
    return [(match.span(), [int(part or 0) for part in match.groups()]) for match in _PARTIAL.finditer(folded)]


@lru_cache(maxsize=1024)
def iso_moment(text: str) -> str:
    """A date, or a date and a time, as ISO writes it. Raises ValueError."""
    if not text.strip():
        return ""
    folded = fold(text)
    clock = _CLOCK.search(folded)
    day = folded[: clock.start()] if clock else folded
    finds = find_dates(day, _ANY_DAY) if _YEAR.search(day) else []
    if [(found.start, found.end, found.sure) for found in finds] == [(0, len(day), True)]:
        if finds[0].problem == "ambiguous_date":
            raise ValueError(
                tr(
                    "{text} may have the day or the month first. Write the year first: {year}-01-31.",
                    text=text,
                    year=day[-4:],
                )
            )
        with suppress(ValueError):
            moment = datetime.fromisoformat(finds[0].value)
            if not clock:
                return moment.date().isoformat()
            hour = int(clock[1]) % 12 + 12 * (clock[3] == "p") if clock[3] else int(clock[1])
            return moment.replace(hour=hour, minute=int(clock[2])).isoformat(" ", "minutes")
    raise ValueError(tr("{text} is not a date. Write it as 2030-01-31, or as 2030-01-31 09:00.", text=text[:60]))
