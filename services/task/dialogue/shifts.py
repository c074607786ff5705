"""Corrections that count from the value that a slot has: "an hour later", 提前一天."""

import re

from botmux.language.values.durations import find_lengths, moved
from botmux.language.values.found import Found
from botmux.services.task.dialogue import cues
from botmux.services.task.dialogue.reading import Reading
from botmux.services.task.dialogue.state import Frame

_DIRECTION = re.compile(
    r"\b(?P<back>earlier|sooner)\b|\b(?:later|postpone|delay|push(?: it)? back)\b|(?P<zh_back>提[前早]|往前[推挪]?|早)"
    r"|推[迟后]|延[迟后]|往后[推挪]?|晚"
)
_AROUND = re.compile(r"\bby\b|再")


def shifted_value(reading: Reading, frame: Frame) -> dict[str, Found]:
    """Only proposed, since "two days later" may also count from today."""
    lengths, direction = find_lengths(reading.text), _DIRECTION.search(reading.text)
    if len(lengths) != 1 or not direction:
        return {}
    length, slots = lengths[0], reading.task.slots
    names = [name for name in frame.values if slots[name].type == ("time" if length.fine else "date")]
    names = [name for *_, name in reading.mentions if name in names] or names
    # Asked when they leave, "two days later" counts from the arrival.
    target = frame.asked if names and frame.asked in slots and slots[frame.asked].type == slots[names[0]].type else ""
    finds = [Found(length.start, length.end, ""), *(Found(start, end, "") for start, end, _ in reading.mentions)]
    if not names or reading.rest(finds, _DIRECTION, _AROUND, cues.CORRECTING, cues.NEUTRAL):
        return {}
    value = moved(frame.values[names[-1]], length.reversed() if direction.lastgroup else length)
    return {target or names[-1]: Found(length.start, length.end, value, tentative=True)}
