"""Finds the items of a list that a message means: by number, by label, or by enough of one, as "Friday morning"."""

import re
from collections.abc import Sequence, Set
from dataclasses import dataclass

from botmux.language.folding import fold
from botmux.language.values.dates import find_dates
from botmux.language.values.found import Calendar, blanked, bounded
from botmux.language.values.numbers import MEASURES
from botmux.language.values.ordinals import picked_position
from botmux.language.values.times import find_times
from botmux.language.words import units
from botmux.services.task.dialogue import cues

_AROUND = bounded(
    "^(?:no|actually|sorry)|change|switch|instead|meant?|you|any(?:thing)?|slot|wh(?:o|ich|at)ever"
    "|^不对|[改换][成为到]?|还是|有没有|有|那?个|约|订"
)
_MEASURE = re.compile(rf"(?<=[这那哪一二两三四五六七八九十\d])[{MEASURES}家款班场]")
# Elsewhere such a character may be a name, as 张 is.
_NO_MEASURE = set(MEASURES) - set("个把")
_PARTS_OF_DAY = {
    ("00:00", "12:00"): bounded("morning|上午|早上"),
    ("12:00", "18:00"): bounded("afternoon|下午"),
    ("17:00", "24:00"): bounded("evening|晚上"),
}
_EARLIEST = bounded("earliest|soonest|first available|as soon as possible|asap|最早|最快|尽快|越[早快]越好")
_BETWEEN = re.compile(r"\d ?(?:[ap]m)? ?(?:[-–—~]|to|至|到) ?\d")


@dataclass(frozen=True)
class _Option:
    label: str
    words: set[str]
    days: list[str]
    times: list[str]
    is_range: bool

    @classmethod
    def of(cls, label: str, calendar: Calendar) -> "_Option":
        text = fold(label)
        days = [found for found in find_dates(text, calendar) if found.sure and found.value]
        rest = blanked(text, ((found.start, found.end) for found in days))
        times = [found.value for found in find_times(rest, calendar.now) if found.sure and found.value]
        is_range = len(times) == 2 and bool(_BETWEEN.search(rest))
        return cls(label, set(units(text)), [found.value for found in days], times, is_range)

    def has_time(self, time: str) -> bool:
        return self.times[0] <= time < self.times[1] if self.is_range else time in self.times


@dataclass(frozen=True)
class LabelMatcher:
    calendar: Calendar
    # The task's own words and the list's names. They say nothing about the item, unless a label has them too.
    own_words: Set[str]

    def meant(self, text: str, listed: Sequence[str], labels: Sequence[str]) -> list[str] | None:
        """A position counts in `listed`, and anything else among `labels`. Empty if the message asks for a day or a
        time that none has. None if it is no pick at all.
        """
        position = picked_position(text, len(listed))
        if text.isdecimal() and position is not None:
            return [listed[position]]
        if exact := [label for label in labels if units(fold(label)) == units(text)]:
            return exact
        found = self._described(text, [_Option.of(label, self.calendar) for label in labels])
        if position is None:
            bare = cues.NEUTRAL.sub(" ", _AROUND.sub(" ", _MEASURE.sub(" ", text)))
            is_spelled = not found and not bare.strip().isdecimal()
            position = picked_position(bare, len(listed)) if is_spelled else None
            return found if position is None else [listed[position]]
        # "The 2nd" may be a day of the month too.
        days = found if found and re.search(r"\d(?:st|nd|rd|th|号)", text) else []
        return list(dict.fromkeys([listed[position], *days]))

    def _words(self, text: str, options: Sequence[_Option]) -> set[str]:
        text = _AROUND.sub(" ", _MEASURE.sub(" ", text))
        words = set(units(cues.FILLER.sub(" ", cues.NEUTRAL.sub(" ", text)))) | (_NO_MEASURE & set(text))
        words |= {word for word in units(text) if any(cue.fullmatch(word) for cue in _PARTS_OF_DAY.values())}
        return {word for word in words if word not in self.own_words or any(word in one.words for one in options)}

    def _described(self, text: str, options: Sequence[_Option]) -> list[str] | None:
        """The labels that fit all of the message, so a "not" in it leaves none."""
        days = [found for found in find_dates(text, self.calendar) if found.sure]
        rest = blanked(text, ((found.start, found.end) for found in days))
        times = [found for found in find_times(rest, self.calendar.now) if found.sure]
        rest = blanked(rest, ((found.start, found.end) for found in times))
        parts = [hours for hours, cue in _PARTS_OF_DAY.items() if cue.search(rest)]
        for cue in (*_PARTS_OF_DAY.values(), _EARLIEST):
            rest = cue.sub(" ", rest)
        words, earliest = self._words(rest, options), _EARLIEST.search(text)
        fitting = [
            option
            for option in options
            if words <= option.words
            and all(found.value in option.days for found in days)
            and all(option.has_time(found.value) or option.has_time(found.otherwise) for found in times)
            and all(option.times and first <= option.times[0] < last for first, last in parts)
        ]
        is_moment = days or times or parts or earliest
        if earliest:
            fitting = sorted((one for one in fitting if one.days or one.times), key=lambda o: (o.days, o.times))[:1]
        # "Thursday" may also be a later one than the next, and "morning" a word of a label that has no hours.
        if not (fitting and is_moment):
            every = self._words(text, options)
            fitting = [option for option in options if every and every <= option.words]
        return [option.label for option in fitting] if fitting or (is_moment and not words) else None
