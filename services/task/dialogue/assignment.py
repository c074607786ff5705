"""Gives each value found in a message to one slot."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from botmux.language.values.found import Found, Span
from botmux.language.values.numbers import MEASURES
from botmux.language.values.quantities import unit_named
from botmux.services.task.dialogue import cues
from botmux.services.task.dialogue.reading import Reading
from botmux.services.task.dialogue.rejections import Rejection
from botmux.services.task.dialogue.state import Frame
from botmux.services.task.slots.slot import Slot
from botmux.services.task.tagging.tagger import Tag

# The weights of each kind of evidence that a value belongs to a slot. They are summed.
_NAMED, _TAGGED, _CORRECTED, _ASKED, _JUST_CHANGED, _SURE, _EMPTY, _POSSIBLE = 16, 8, 4, 2, 1.5, 1, 0.5, 0.2
# A value that is turned down comes after any that is not.
_REJECTED = 0.001
_NAME_THEN_VALUE = re.compile(rf"(?:号码?| number)?{cues.BECOMES}| ?")
_COUNTED = re.compile(
    rf"[{MEASURES}](?![半月]|小时|星期|礼拜|钟头)| of (?:them|those|these|us)\b"
    r"|(?: (?!(?:to|for|at|on|in|of|or|and)\b)[a-z]+)??"
    r" (?P<noun>[a-z]{2,}(?<![isu])s|people|person|adult|child(?:ren)?|men|women)\b"
)


@dataclass(frozen=True, slots=True)
class Claim:
    slot: Slot
    found: Found
    strength: float


def _clash(claim: Claim, other: Claim) -> bool:
    """One stretch of text fills one slot, but "in two hours" is both a date and a time."""
    both = {claim.slot.type, other.slot.type} == {"date", "time"} and claim.found.sure and other.found.sure
    return claim.slot is other.slot or (not both and claim.found.overlaps(other.found.start, other.found.end))


def counted(reading: Reading, found: Found) -> str:
    """What a number counts, if it is followed by things and not by a unit: the "boxes" of "2 boxes"."""
    if match := _COUNTED.match(reading.text, found.end):
        return "" if unit_named(match["noun"] or "")[0] or match["noun"] in ("times", "thanks") else match[0]
    return reading.choices_at.get(found.end + 1, "")


def is_named(reading: Reading, slot: Slot, found: Found) -> bool:
    """Whether the message names the value's slot: "the floor is 3", "3rd floor", or 3楼 where the question is 几楼."""
    text = reading.text
    unit = text[found.end : found.end + 1]
    if slot.type == "number" and unit not in MEASURES and any(asks + unit in slot.wording for asks in ("几", "多少")):
        return True
    return any(
        (0 <= found.start - end < 24 and _NAME_THEN_VALUE.fullmatch(text, end, found.start))
        or (slot.type == "number" and start == found.end + 1 and not re.match(" ?[0-9]", text[end : end + 2]))
        for start, end, name in reading.mentions
        if name == slot.name
    )


def claims(
    reading: Reading, rejected: Mapping[Span, Rejection], tags: Sequence[Tag], frame: Frame | None, correcting: bool
) -> list[Claim]:
    """How strongly each possible value belongs to each slot that could have it."""
    given = frame.values if frame else {}
    filled, made = list(given), []
    # In "not 2, 3" and "from 2 to 3", the value that a slot has says which slot is meant.
    same = [(slot, found) for slot, found in reading.finds if correcting and found.value == given.get(slot.name)]
    others = {slot for slot, found in reading.finds if (slot, found) not in same}
    old = {found.start: slot for slot, found in same if slot in others}
    has_counter = any(slot.counts for slot in reading.task.slots.values())
    for slot, found in reading.finds:
        about_it = correcting and [name for *_, name in reading.mentions] == [slot.name]
        named = about_it or slot in old.values() or is_named(reading, slot, found)
        counts = slot.type == "number" and bool(counted(reading, found))
        if found.start in old or (counts and has_counter and not (slot.counts or named or found.sure)):
            continue
        strength: float = _NAMED * named + _SURE * found.sure
        strength += _TAGGED * any(tag.slot == slot.name and found.overlaps(tag.start, tag.end) for tag in tags)
        if not strength and (correcting or counts):
            strength = _POSSIBLE
        if frame and slot.name == frame.asked:
            strength += _ASKED + _CORRECTED * (slot.name in frame.proposed)
        if slot.name not in filled:
            strength += _EMPTY * bool(strength)
        elif frame and correcting:
            strength += (
                _CORRECTED + _JUST_CHANGED * (slot.name in frame.replaced) + filled.index(slot.name) / len(filled)
            )
        made.append(Claim(slot, found, strength * (_REJECTED if (found.start, found.end) in rejected else 1)))
    return made


def assign(claims: Sequence[Claim]) -> dict[str, Found]:
    """Greedy, strongest first. Tied values go to tied slots in order, but one value for two slots goes to neither."""
    won: list[Claim] = []
    ranked = sorted((claim for claim in claims if claim.strength > 0), key=lambda claim: -claim.strength)
    for _, equals in groupby(ranked, lambda claim: claim.strength):
        level = list(equals)
        for slot in dict.fromkeys(claim.slot for claim in level):
            level = [claim for claim in level if not any(_clash(claim, other) for other in won)]
            own = list({claim.found.value: claim for claim in level if claim.slot is slot}.values())
            if own and len(own) >= len({claim.slot for claim in level if _clash(claim, own[0])}):
                won.append(own[0])
    return {claim.slot.name: claim.found for claim in sorted(won, key=lambda claim: claim.found.start)}
