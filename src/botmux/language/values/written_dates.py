"""Reads dates as tables spell them: with a year, so that they do not depend on today's date."""

import re
from contextlib import suppress
from datetime import datetime
from functools import lru_cache

from botmux.language.folding import fold
from botmux.language.values.found import Span

_PARTIAL = re.compile(r"(?<![\d.])([12]\d{3})(?:[-/年](1[0-2]|0?[1-9])(?!\d)(?:[-/月]([0-3]?\d)(?!\d)[日号]?|月)?|年)")
_MOMENT = re.compile(
    r"(\d{1,4}) ?[-/.年] ?(\d{1,2}) ?[-/.月] ?(\d{1,4}) ?[日号]?"
    r"(?:[ t]?(?<!\d)(\d{1,2}):(\d\d)(?::\d\d)?(?: ?([ap])m)?)?"
)


def find_partial_dates(folded: str) -> list[tuple[Span, list[int]]]:
    """Each date's year, month and day, with 0 for a part that is left out, as in 2020年 or 2020-03."""
    return [(match.span(), [int(part or 0) for part in match.groups()]) for match in _PARTIAL.finditer(folded)]


@lru_cache(maxsize=1024)
def iso_moment(text: str) -> str:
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
