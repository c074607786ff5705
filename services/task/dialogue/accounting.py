"""A value is taken only if the words around it are accounted for. Otherwise it is proposed, or asked about.

A word is accounted for if it is part of another value, names a slot, occurs in the task's examples or in the slot's
question, or is known to change nothing. An answer is held to that in its whole clause. A value that nobody asked for
stands among the words of a request, which are unknown as often as not, so only its neighbours count.
"""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

from botmux.language.lexicon.negation import NEGATOR, NOT_DENYING
from botmux.language.stemming import singular
from botmux.language.values.dates import find_dates
from botmux.language.values.found import Found, Span, blanked
from botmux.language.values.qualifiers import (
    APPROXIMATE,
    BEYOND,
    CHANGES_AMOUNT,
    CHANGES_MOMENT,
    RANGE,
    VARIANT,
    Qualifier,
)
from botmux.language.values.quantities import find_quantities
from botmux.language.values.times import find_times
from botmux.language.words import UNIT, units
from botmux.services.task.dialogue import cues
from botmux.services.task.dialogue.assignment import counted
from botmux.services.task.dialogue.reading import Reading, spans
from botmux.services.task.dialogue.rejections import Rejection
from botmux.services.task.recognition.speech_act import KEY_SHARE, weight
from botmux.services.task.slots.slot import CODES, ORDERED, Slot

_TEMPORAL = ("date", "time", "duration")
_LISTS = re.compile(r"[个件台]?,? ?(?:or|and|/|、|,|和|跟|或者?|还是)(?: maybe| the| at| on)* ?")
# A clause that tells what happened or how things stand, and not what is wanted.
_REPORTS = re.compile(
    r"\b(?:was|were|had|did|broke|bought|got|came|went|sent|paid|took|since|currently|(?:i'm|i am|we're) on"
    r"|(?!need|want|prefer|hundred)[a-z]{3,}(?<!e)ed)\b|(?<![好行以算成对定])了\W*$|[买到下收]的|已经|原来|本来|之前|现在[是用]|目前"
)
# In the clause after a value, these may take it back or move it.
_SECOND_THOUGHTS = re.compile(
    r"^\W*(?:or|unless|if)\b|\b(?:except|that's when|that day)\b|^\W*(?:或|要么|如果|除非)|那天"
)
# What may be more of a code, just before it and just after it.
_PART_BEFORE = re.compile(r"([a-z0-9]+)[._\-]? $|[a-z0-9][_/\-]$")
_PART_AFTER = re.compile(r"[_/\-][a-z0-9]| [0-9]\W*$")
# The "not" of "3 not 2" and the "from" of "from 2 to 3" belong to the other value.
_OF_REJECTED = re.compile(rf"{cues.NEGATING_WORD.pattern}|\bfrom(?= _)|从(?=_)")
_DOMAIN_AFTER = re.compile(r" ?\. ?[a-z]{2,3}\W*$")
_FORMER = re.compile(r"\b(?:old|previous|former|used to)\b|旧|[以之]前|原来")
# "Me and 3 kids" is not 3.
_AND = re.compile(r"(?<=\w) and\b|(?<=\w)[和跟]")


def _doubted(found: Found, problem: str) -> Found:
    return replace(found, value="", otherwise="", problem=problem)


class Accounts:
    """Judges the values that were assigned to slots. `asked` names the slots that the message is an answer for."""

    def __init__(
        self, reading: Reading, values: Mapping[str, Found], rejected: Mapping[Span, Rejection], asked: set[str]
    ) -> None:
        self._reading, self._values, self._rejected, self._asked = reading, values, rejected, asked
        self._text, self._task = reading.text, reading.task

    def settled(self) -> dict[str, Found]:
        """Each value as it is, as a proposal, or emptied with the reason. One about something else is left out."""
        slots = self._task.slots
        judged = {
            name: found if slots[name].type in ("text", "yes_no") else self._judge(slots[name], found)
            for name, found in self._values.items()
        }
        return {name: found for name, found in judged.items() if found}

    @cached_property
    def _open(self) -> str:
        """The message without its values, the names of slots, and idioms that only look like a denial."""
        reading = self._reading
        finds = [*self._values.values(), *(found for _, found in reading.finds if found.sure)]
        if any(self._task.slots[name].type in _TEMPORAL for name in self._values):
            moments = *find_dates(self._text, reading.calendar), *find_times(self._text, reading.calendar.now)
            finds += [found for found in moments if found.sure]
        idioms = (match.span() for match in NOT_DENYING.finditer(self._text))
        names = ((start, end) for start, end, _ in reading.mentions)
        return blanked(self._text, [*spans(finds), *self._rejected, *idioms, *names], "_")

    def _clause(self, found: Found) -> tuple[str, str, str]:
        """What is open in the value's clause before it and after it, and in the next clause."""
        before = cues.OPENING_NO.sub("", cues.CLAUSE_END.split(self._open[: found.start])[-1])
        after, *later = cues.CLAUSE_END.split(self._open[found.end :])
        if self._rejected:
            before, after = (_OF_REJECTED.sub(" ", words) for words in (before, after))
        return before, after, next(filter(str.strip, later), "")

    def _unknown(self, words: str) -> str:
        """The words, with those that are accounted for blanked."""
        own = {singular(word) for name in self._values for word in units(self._task.slots[name].wording)}
        for pattern in (cues.CORRECTING_WORDS, cues.NEUTRAL, APPROXIMATE.anywhere):
            words = blanked(words, (match.span() for match in pattern.finditer(words)), "_")
        known = (m for m in UNIT.finditer(words) if m[0] in self._task.words or singular(m[0]) in own)
        return blanked(words, (match.span() for match in known if not NEGATOR.search(match[0])), "_")

    def _is_qualified(self, slot: Slot, found: Found, qualifier: Qualifier) -> bool:
        """Whether a qualifier beside the value puts it in doubt.

        "By Friday" is a plain answer to "By when?", and is plain too in a task whose examples often say "by".
        """
        words = qualifier.beside(self._text, found.start, found.end)
        asks_for_it = any(len(word) > 1 for word in qualifier.anywhere.findall(slot.wording))
        if not words or (asks_for_it and (qualifier is APPROXIMATE or words in slot.wording)):
            return False
        return min((self._task.words.get(word, 0) for word in units(words)), default=0) < KEY_SHARE

    def _rival(self, slot: Slot, found: Found) -> str:
        """The problem, if the message has another value that is as much this slot's."""
        for other in (other for owner, other in self._reading.finds if owner is slot):
            used = any(other.overlaps(taken.start, taken.end) for taken in self._values.values())
            gap = self._text[min(found.end, other.end) : max(found.start, other.start)]
            # "Friday or Saturday" is not one day for each of two slots.
            used = used and not (_LISTS.fullmatch(gap) and cues.OR.search(gap))
            if used or other.value == found.value or (other.start, other.end) in self._rejected:
                continue
            if RANGE.fullmatch(gap) and slot.type in ORDERED:
                return "not_exact"
            both_count = counted(self._reading, found) and counted(self._reading, other)
            if other.sure or _LISTS.fullmatch(gap) or (slot.type == "number" and both_count):
                return "several"
        return ""

    def _judge(self, slot: Slot, found: Found) -> Found | None:
        asked, rejection = slot.name in self._asked, self._rejected.get((found.start, found.end))
        if rejection and (asked or slot.type in ORDERED or rejection is Rejection.OUTRIGHT or self._replaces(slot)):
            return _doubted(found, "ruled_out") if asked else None
        if slot.type in ORDERED and self._is_qualified(slot, found, BEYOND):
            return _doubted(found, "not_exact")
        if problem := self._rival(slot, found):
            return _doubted(found, problem)
        if slot.type in CODES:
            former = slot.type != "pattern" and _FORMER.search(self._unknown(self._clause(found)[0]))
            doubtful = former or rejection is Rejection.BEFORE or self._is_cut(slot, found)
            return replace(found, tentative=True) if doubtful else found
        judged = self._answer(slot, found) if asked else self._volunteered(slot, found)
        rough = slot.type in ORDERED and self._is_qualified(slot, found, APPROXIMATE)
        return replace(judged, tentative=True) if judged and rough else judged

    def _replaces(self, slot: Slot) -> bool:
        """Whether the task changes something to a choice, so that one named in passing is probably the old one."""
        changes = sum(share for word, share in self._task.words.items() if cues.CHANGING.fullmatch(word))
        return slot.type == "choice" and changes >= KEY_SHARE

    def _is_cut(self, slot: Slot, found: Found) -> bool:
        """Whether a code may be only a part of what was typed: KD2048-2, "jo. lee@example.com"."""
        part = _PART_BEFORE.search(self._open, max(0, found.start - 64), found.start)
        if part and (not part[1] or (slot.type == "email" and units(self._unknown(part[1])))):
            return True
        domain = _DOMAIN_AFTER.match(self._open, found.end) if slot.type == "email" else None
        return bool(_PART_AFTER.match(self._open, found.end) or (domain and units(self._unknown(domain[0]))))

    def _changes(self, slot: Slot, found: Found, unknown: str) -> bool:
        """Whether these words, which nothing accounts for, would make it another value."""
        if slot.type == "choice":
            return bool(VARIANT.match(self._open, found.end))
        foreign_unit = slot.type == "number" and slot.spec.units and not found.sure
        if foreign_unit and any(q.dimension for q in find_quantities(self._text[found.start : found.end + 12])[:1]):
            return True
        return bool((CHANGES_MOMENT if slot.type in _TEMPORAL else CHANGES_AMOUNT).search(unknown))

    def _answer(self, slot: Slot, found: Found) -> Found:
        """Judges a value for the slot that was asked for, by its whole clause and the next."""
        before, after, later = self._clause(found)
        numbers = (number for name, number in self._values.items() if self._task.slots[name].type == "number")
        noun = " ".join(counted(self._reading, number) for number in numbers)
        unknown = self._unknown(f"{before} {after}")
        if found.value and self._changes(slot, found, unknown):
            return _doubted(found, "unclear")
        added = slot.type == "number" and len(self._values) == 1 and _AND.search(f"{before}_{after}")
        later = "" if "_" in later else later
        retracts = NEGATOR.search(later) or _SECOND_THOUGHTS.search(later)
        moves = slot.type in ORDERED and len(units(later)) < 6 and self._changes(slot, found, self._unknown(later))
        doubtful = set(units(unknown)) - set(units(noun)) or added or retracts or moves
        return replace(found, tentative=True) if doubtful else found

    def _volunteered(self, slot: Slot, found: Found) -> Found | None:
        """Judges a value that nobody asked for. None if it is about something else, such as a past event."""
        before, after, _ = self._clause(found)
        clause, unknown_before, unknown_after = f"{before}_{after}", self._unknown(before), self._unknown(after)
        looks_back = slot.looks_back(self._reading.calendar) or _REPORTS.search(slot.wording)
        reports = _REPORTS.search(clause) and not looks_back
        aside = reports or (not weight(clause, self._task.words) and units(f"{unknown_before} {unknown_after}"))
        if slot.type in ORDERED and (NEGATOR.search(clause) or (aside and slot.type in _TEMPORAL and not looks_back)):
            return None
        nearest = " ".join([*units(unknown_before)[-1:], *units(unknown_after)[:1]])
        if found.value and self._changes(slot, found, nearest):
            return _doubted(found, "unclear")
        if slot.type == "choice" and (aside or NEGATOR.search(clause)):
            if self._replaces(slot) and reports:
                return None
            doubtful = self._replaces(slot) or bool(NEGATOR.search(before))
        else:
            noun = slot.type == "number" and counted(self._reading, found)
            doubtful = bool(aside) or (not noun and bool(UNIT.match(unknown_after.lstrip())))
        return replace(found, tentative=True) if doubtful else found
