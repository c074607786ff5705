"""A reply to a list from the backend: a number, a label, or enough of one, such as "Thursday morning"."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from botmux.language.folding import fold
from botmux.language.lexicon.yes_no import says, whole_message, yes_or_no
from botmux.language.values.dates import find_dates
from botmux.language.values.found import Calendar, Found, blanked, bounded
from botmux.language.values.ordinals import picked_position
from botmux.language.values.times import find_times
from botmux.language.words import units
from botmux.services.task.dialogue import cues
from botmux.services.task.dialogue.flow import Flow
from botmux.services.task.slots.choices import MAX_LISTED
from botmux.v1.bot_pb2 import ProposeRequest, ProposeResponse

_NONE = whole_message(
    r"(?:no,? )?n(?:one|either|othing)(?: of (?:these|those|them|the above))?"
    "(?: (?:works?|suits?|is (?:any )?good)(?: for)?(?: me)?)?"
    "|(?:这些|这几个|以上|上面)?(?:时间)?都不(?:是|行|要|合适|方便|可以|太行)|没有合适的"
)
_MORE = whole_message(
    "(?:show |any |see )?(?:me )?(?:more|others?)(?: options| ones| times)?|(?:any|some)thing else|what else|next"
    "|更多|下一页|换一批|(?:还有|有没有|有)(?:别的|其他的?)?(?:时间)?吗?"
)
_AROUND = bounded(
    "^(?:no|actually|sorry)|change|make|switch|instead|meant?|to|in|do|you|have|is there|any(?:thing)?|slot|will|go"
    "|fine|good|great|suits|me|^不对|[改换][成为到]?|还是|有没有|有|那?个|约|订"
)
_PARTS_OF_DAY = {
    ("00:00", "12:00"): bounded("morning|上午|早上"),
    ("12:00", "18:00"): bounded("afternoon|下午"),
    ("17:00", "24:00"): bounded("evening|晚上"),
}
_EARLIEST = bounded("earliest|soonest|first available|as soon as possible|asap|最早|最快|尽快|越[早快]越好")
# In a correction a bare number is no position, since "make it 3" may be about a quantity.
_SPELLED_POSITION = re.compile(r"第|最后|\b(?:first|second|third|\w+th|\d(?:st|nd|rd)|last)\b")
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


def _words(text: str) -> set[str]:
    return set(units(cues.FILLER.sub(" ", _AROUND.sub(" ", text))))


def _described(text: str, options: Sequence[_Option], calendar: Calendar) -> list[str] | None:
    """The labels that fit all of the message. None if it has a word that fits none, as a "not" would."""
    days = [found for found in find_dates(text, calendar) if found.sure]
    rest = blanked(text, ((found.start, found.end) for found in days))
    times = [found for found in find_times(rest, calendar.now) if found.sure]
    rest = blanked(rest, ((found.start, found.end) for found in times))
    parts = [hours for hours, cue in _PARTS_OF_DAY.items() if cue.search(rest)]
    for cue in (*_PARTS_OF_DAY.values(), _EARLIEST):
        rest = cue.sub(" ", rest)
    words, earliest = _words(rest), _EARLIEST.search(text)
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
        fitting = [option for option in options if _words(text) and _words(text) <= option.words]
    return [option.label for option in fitting] if fitting or (is_moment and not words) else None


def _meant(text: str, listed: Sequence[str], labels: Sequence[str], calendar: Calendar) -> list[str] | None:
    """A position counts in `listed`, and anything else among `labels`."""
    position = picked_position(text, len(listed))
    if text.isdecimal() and position is not None:
        return [listed[position]]
    if exact := [label for label in labels if units(fold(label)) == units(text)]:
        return exact
    found = _described(text, [_Option.of(label, calendar) for label in labels], calendar)
    if position is None:
        position = picked_position(" ".join(units(_AROUND.sub(" ", text))), len(listed))
        return found or (found if position is None else [listed[position]])
    # "The 2nd" may be a day of the month too.
    return list(dict.fromkeys([listed[position], *(found or [] if re.search(r"\d(?:st|nd|rd|th|号)", text) else [])]))


def _take(flow: Flow, name: str, label: str) -> ProposeResponse:
    flow.frame.failures = 0
    flow.take({name: Found(0, 0, label)})
    return flow.advance()


def _turn_page(flow: Flow, labels: list[str]) -> ProposeResponse:
    listed = flow.frame.listed
    if len(listed) == len(labels):
        flow.note("no_more")
    # After the last page, or after a list that was narrowed, comes the first.
    start = labels.index(listed[-1]) + 1 if len(listed) == MAX_LISTED else 0
    flow.frame.listed = (labels[start:] or labels)[:MAX_LISTED]
    return flow.ask()


def _answer(flow: Flow, name: str, text: str) -> ProposeResponse | None:
    frame, labels = flow.frame, list(flow.frame.options[name])
    if says(_NONE, text) or yes_or_no(text) == "no":
        return flow.advance(declined=True)
    if says(_MORE, text):
        return _turn_page(flow, labels)
    if len(frame.listed) == 1 and yes_or_no(text):
        return _take(flow, name, frame.listed[0])
    # What is shown comes first, so that "Thursday" and then "morning" narrow the list step by step.
    meant = _meant(text, frame.listed, frame.listed, flow.calendar)
    if len(frame.listed) < len(labels) and (not meant or len(frame.listed) == MAX_LISTED):
        meant = _meant(text, frame.listed, labels, flow.calendar)
    if meant is None:
        return None
    if len(meant) == 1:
        return _take(flow, name, meant[0])
    if not meant:
        flow.note("not_listed")
    frame.listed = (meant or labels)[:MAX_LISTED]
    return flow.ask()


def _correction(flow: Flow, name: str, text: str) -> ProposeResponse | None:
    frame = flow.frame
    if cues.only_steers(text) or text.isdecimal() or (frame.stage == "slot" and not cues.CORRECTING.search(text)):
        return None
    listed = frame.listed if _SPELLED_POSITION.search(text) else []
    if not (meant := _meant(text, listed, list(frame.options[name]), flow.calendar)):
        return None
    if len(meant) == 1:
        return _take(flow, name, meant[0])
    flow.ask("slot", name)
    frame.listed = meant[:MAX_LISTED]
    return flow.ask()


def pick_from_list(flow: Flow, request: ProposeRequest) -> ProposeResponse | None:
    """Answers the open pick or, at a later question, changes the last one. None if the message does neither."""
    frame, text = flow.frame, request.analysis.folded
    picks = [name for name in frame.reached if name in frame.options and name not in frame.locked]
    if not picks or frame.offered_person or flow.unsettled:
        return None
    is_open = frame.stage == "slot" and frame.asked in picks
    name = frame.asked if is_open else picks[-1]
    # A second click on a number of the last list must not pick from this one.
    if is_open and request.unprompted and text.isdecimal():
        return flow.ask()
    if text not in map(fold, frame.options[name]):
        text = blanked(text, ((start, end) for start, end, slot in flow.task.mentions(text) if slot == name)).strip()
    return (_answer if is_open else _correction)(flow, name, text)
