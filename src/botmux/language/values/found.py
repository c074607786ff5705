"""A value found in a message."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Found:
    start: int
    end: int
    # In the type's standard form. Empty if the words are of the right kind but name nothing: 30 February.
    value: str
    # Whether its type is evident without context, as for "5 dollars" and not for "5".
    sure: bool = True
    # Another reading, for when the first is outside the slot's limits: "at 8" may be 20:00.
    otherwise: str = ""
    # The name of the reply that says why there is no value.
    problem: str = "invalid"
    # Whether the user has to agree to it first, as to the 15:00 of "three-ish".
    tentative: bool = False

    def overlaps(self, start: int, end: int) -> bool:
        return self.start < end and start < self.end


@dataclass(frozen=True, slots=True)
class Calendar:
    """The reference time and the day-month order for reading dates."""

    now: datetime
    day_first: bool | None = None


def longest(finds: Iterable[Found]) -> list[Found]:
    """Resolves overlaps in favour of the longest value, and sorts by position."""
    kept: list[Found] = []
    taken: set[int] = set()
    for found in sorted(finds, key=lambda found: found.start - found.end):
        if taken.isdisjoint(places := range(found.start, found.end)):
            kept.append(found)
            taken.update(places)
    return sorted(kept, key=lambda found: found.start)


def blanked(text: str, spans: Iterable[Span], blank: str = " ") -> str:
    """The text with those stretches overwritten, so that offsets still hold."""
    chars = list(text)
    for start, end in spans:
        chars[start:end] = blank * (end - start)
    return "".join(chars)


def bounded(pattern: str) -> re.Pattern[str]:
    r"""Never matches part of a Latin word or of a number. \b would not do, as it takes 号 for a letter."""
    inside = r"(?:(?<=[a-z0-9])(?=[a-z0-9])|(?<=[0-9][.:])(?=[0-9])|(?<=[0-9])(?=[.:][0-9]))"
    return re.compile(f"(?!{inside})(?:{pattern})(?!{inside})")
