"""Extracts the slot values and corrections that a message has for one task."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from botmux.language.folding import Folded, fold
from botmux.language.lexicon.negation import NEGATOR, REJECTION
from botmux.language.lexicon.questions import is_question
from botmux.language.lexicon.stop_words import REQUEST_WORDS
from botmux.language.values.found import Calendar, Found, blanked
from botmux.language.values.numbers import MEASURES
from botmux.language.words import units
from botmux.services.task.dialogue import cues
from botmux.services.task.dialogue.assignment import Claim, assign, outermost
from botmux.services.task.dialogue.state import Frame
from botmux.services.task.recognition.speech_act import KEY_SHARE, weight
from botmux.services.task.slots.slot import Slot
from botmux.services.task.tagging.tagger import Tag
from botmux.services.task.task import Task

# The weights of each kind of evidence that a value belongs to a slot. They are summed.
_NAMED, _TAGGED, _CORRECTED, _ASKED, _SURE, _EMPTY, _POSSIBLE = 16, 8, 4, 2, 1, 0.5, 0.2
_TRAILING_VALUES = 8
_CODES = ("pattern", "phone", "email")
_BECOMES = r"(?:(?:应该|要)?[修更]?[改换][成为到]|应该是|是|为|: ?| (?:to|is|should be|is actually) )"
_NAME_THEN_VALUE = re.compile(rf"(?:号码?| number)?{_BECOMES}| ?")
_GIVES_TEXT = re.compile(_BECOMES)
_REPLACES = re.compile(r"\b(?:(?:change|set) (?:it|that) to|make (?:it|that)|i meant|should be) |[改换][成为到]|应该是")
_SAYS_INSTEAD = re.compile(r"(?:no|sorry|actually|不对|不是|[说写]?错了),? ?(?:it's |it is |是)")
_COUNTS = re.compile(
    rf"[{MEASURES}](?![半月]|小时|星期|礼拜|钟头)"
    r"| of (?:them|those|these)\b| (?!(?:second|minute|hour|day|week|month|year|dollar|euro|pound|time)s)[a-z]{2,}s\b"
)
_LEADS_TO_VALUE = re.compile(r"\b(?:to|from|at) |[到至往]")
_BUT = re.compile(r"(?:,? ?(?:而是|是|应该是|but |it's |it is )|, ?)(?=\w)")
_IS_WRONG = re.compile(r"(?:不对|[写说填]?错了| is (?:wrong|not right))\W*$")
_ANOTHER = re.compile(r"[改换]一?[个下]|\b(?:another|different)\b")
_OR = re.compile(r" or |或者?|还是")
_CLAUSE = re.compile(r"[^,;。]+")


@dataclass(frozen=True)
class SlotUpdate:
    values: dict[str, Found] = field(default_factory=dict)
    # Whether all the remaining words occur in this task's examples, so that no other intent is possible.
    explained: bool = False
    # A slot that the user wants to change, without saying to what.
    reopened: str = ""


class SlotExtractor:
    def __init__(self, task: Task, message: Folded, calendar: Calendar, tag: Callable[[str], list[Tag]]) -> None:
        self._task, self._message, self._text, self._calendar, self._tag = task, message, message.text, calendar, tag

    @cached_property
    def tags(self) -> list[Tag]:
        return self._tag(self._task.name)

    @cached_property
    def _finds(self) -> list[tuple[Slot, Found]]:
        finds = {slot: slot.find(self._message, self._calendar) for slot in self._task.slots.values()}
        for own in finds.values():
            # "2 or 3" is neither.
            undecided = [pair for pair in pairwise(own) if _OR.fullmatch(self._text, pair[0].end, pair[1].start)]
            own[:] = [found for found in own if not any(found in pair for pair in undecided)]
        return outermost(finds)

    @cached_property
    def _mentions(self) -> list[tuple[int, int, str]]:
        return self._task.mentions(self._text)

    def _typed(self, start: int, end: int) -> Found:
        return Found(start, end, self._message.as_typed(start, end))

    def _rest(self, finds: Iterable[Found], *cue_patterns: re.Pattern[str], text: str | None = None) -> list[str]:
        """The words that are left without these values and cues."""
        rest = blanked(self._text if text is None else text, ((found.start, found.end) for found in finds))
        for pattern in (*cue_patterns, cues.FILLER):
            rest = pattern.sub(" ", rest)
        return units(rest)

    def _explains(self, finds: Iterable[Found], start: int = 0, end: int | None = None) -> bool:
        names = [(first, last) for first, last, _ in self._mentions]
        text = blanked(self._text[:end].ljust(len(self._text)), [(0, start), *names])
        return all(w in self._task.words or w in ("to", "from") for w in self._rest(finds, cues.CORRECTING, text=text))

    def is_all_own_words(self) -> bool:
        """Whether the message only asks for this task again."""
        return self._explains(())

    def _is_named(self, slot: Slot, found: Found) -> bool:
        ends = (end for _, end, name in self._mentions if name == slot.name and 0 <= found.start - end < 24)
        return any(_NAME_THEN_VALUE.fullmatch(self._text, end, found.start) for end in ends)

    def _claims(self, tags: Sequence[Tag], frame: Frame | None, correcting: bool) -> list[Claim]:
        claims, filled = [], list(frame.values) if frame else []
        # In "change it from 2 to 3", the value that a slot has is there only to be replaced.
        same = [(s, f) for s, f in self._finds if frame and correcting and f.value == frame.values.get(s.name)]
        others = {slot for slot, found in self._finds if (slot, found) not in same}
        old = {found.start for slot, found in same if slot in others}
        for slot, found in self._finds:
            if found.start in old or REJECTION.search(self._text, max(0, found.start - 16), found.start):
                continue
            about_it = correcting and [name for *_, name in self._mentions] == [slot.name]
            strength: float = _NAMED * (about_it or self._is_named(slot, found)) + _SURE * found.sure
            strength += _TAGGED * any(tag.slot == slot.name and found.overlaps(tag.start, tag.end) for tag in tags)
            if not strength and (correcting or (slot.type == "number" and _COUNTS.match(self._text, found.end))):
                strength = _POSSIBLE
            if frame and slot.name == frame.asked:
                strength += _ASKED
            if slot.name not in filled:
                strength += _EMPTY * bool(strength)
            elif correcting:
                strength += _CORRECTED + filled.index(slot.name) / len(filled)
            claims.append(Claim(slot, found, strength))
        return claims

    def _values(self, tags: Sequence[Tag], frame: Frame | None = None, correcting: bool = False) -> dict[str, Found]:
        slots = self._task.slots
        values = assign(self._claims(tags, frame, correcting)) if self._finds else {}
        for tag in tags:
            slot = slots[tag.slot]
            if slot.type == "yes_no":
                said = self._text[tag.start : tag.end]
                negative = NEGATOR.search(said) or "without" in said or REJECTION.search(self._text[: tag.start])
                values[tag.slot] = Found(tag.start, tag.end, "no" if negative else "yes")
            elif slot.type == "text" and tag.slot not in values:
                self._add_text(values, tag)
        return values

    def _add_text(self, values: dict[str, Found], tag: Tag) -> None:
        slots, start, end = self._task.slots, tag.start, tag.end
        inside = {name: f for name, f in values.items() if slots[name].type != "text" and f.overlaps(start, end)}
        for name, found in inside.items():
            if slots[name].type in _CODES or found.end - found.start >= end - start:
                start, end = (found.end, end) if end - found.end > found.start - start else (start, found.start)
        said = self._text[start:end]
        start, end = start + len(said) - len(said.lstrip(" ,")), start + len(said.rstrip(" ,"))
        if slots[tag.slot].spec.ask:
            end = max(start, cues.answer_span(self._text[:end], start)[1])
        # With few examples the tagger may tag the request's own words as a value. Drop those if the slot can be asked
        # for.
        own_words = slots[tag.slot].spec.ask and self._explains((), start, end)
        if start < end and not own_words:
            for name in [name for name, found in inside.items() if found.overlaps(start, end)]:
                del values[name]  # The 5 of "5 May Street".
            values[tag.slot] = self._typed(start, end)

    @cached_property
    def opening(self) -> dict[str, Found]:
        """The values, if this is the message that starts the task."""
        return self._values(self.tags)

    def fits_around_values(self) -> bool:
        """Whether the message has values, and is worded around them as the task's examples are."""
        words = self._task.words
        if weight(self._text, words) < KEY_SHARE or not self.opening:
            return False
        rest = blanked(self._text, ((found.start, found.end) for found in self.opening.values()))
        return weight(rest, words) >= KEY_SHARE and all(word in words or word in REQUEST_WORDS for word in units(rest))

    def bare_answer(self, slot: Slot, frame: Frame) -> dict[str, Found]:
        """The value, if the message is a value for the slot that was asked for and nothing more."""
        own = slot.find(self._message, self._calendar)
        correcting = frame.values.keys() - {slot.name} and cues.CORRECTING.search(self._text)
        if len({found.value for found in own}) == 1 and not correcting and not self._rest(own):
            moment = {
                other.name: found
                for other, found in self._finds
                if {other.type, slot.type} == {"date", "time"} and other.name not in frame.values and found.sure
                if (found.start, found.end) == (own[0].start, own[0].end)
            }
            return (moment if len(moment) == 1 else {}) | {slot.name: own[0]}
        start, end = cues.answer_span(self._text)
        if slot.choices and not own and (value := slot.choices.guess(self._text[start:end].removeprefix("the "))):
            return {slot.name: Found(start, end, value)}
        return {}

    def following(self, frame: Frame, any_order: bool) -> SlotUpdate:
        """Values and corrections in the middle of the task. `any_order` lets a bare value go to an unasked slot."""
        correcting = bool(frame.values and (frame.stage != "slot" or cues.CORRECTING.search(self._text)))
        every = [found for _, found in self._finds]
        # "Change that to 3" has no context for the tagger to go by.
        bare = set(self._rest(every, cues.CORRECTING, _REPLACES)) <= {"to"} and (correcting or not self._rest(every))
        values = self._values(() if bare else self.tags, frame, correcting)
        typed = {name: found for name, found in values.items() if self._task.slots[name].type != "text"}
        if typed and self._explains(every):
            unasked = bare and frame.stage == "slot" and frame.asked not in typed and len(typed) == 1
            named = any(name in typed for *_, name in self._mentions)
            return SlotUpdate() if unasked and not (correcting or any_order or named) else SlotUpdate(typed, True)
        if denial := self._denied_text(frame):
            return denial
        if rewritten := self._rewritten_text(frame):
            return SlotUpdate(rewritten, True)
        if len(self._mentions) == 1 and self._explains(()) and (correcting or frame.stage != "slot"):
            return SlotUpdate(explained=True, reopened=self._mentions[0][2])
        if values and self._explains([*every, *values.values()]) and self._has_context(values, frame):
            return SlotUpdate(values, True)
        return SlotUpdate(typed or assign(self._claims((), frame, correcting)))

    def _has_context(self, values: dict[str, Found], frame: Frame) -> bool:
        """Free text goes to a slot by the words around it. With none, it is a bare answer."""
        around = blanked(self._text, ((found.start, found.end) for found in values.values()))
        if _ANOTHER.search(self._text):
            return False
        return list(values) != [frame.asked] and len(units(around)) > 1 and bool(self._rest(values.values()))

    def _denied_text(self, frame: Frame) -> SlotUpdate | None:
        """Free text that is quoted to be replaced: 不是上海，是苏州; "Ann, not Anne"; 上海不对."""
        for name, value in frame.values.items():
            slot, start = self._task.slots[name], self._text.find(quoted := fold(value))
            if slot.type != "text" or start < 0:
                continue
            end, denial = start + len(quoted), REJECTION.search(self._text, 0, start)
            if denial and (instead := _BUT.match(self._text, end)):
                return SlotUpdate(self._text_from(slot, frame, instead.end()), True)
            if denial and not units(self._text[end:]) and not is_question(self._text):
                lead = _SAYS_INSTEAD.match(self._text) or _REPLACES.search(self._text, 0, start)
                first, last = cues.answer_span(self._text[: denial.start()], lead.end() if lead else 0)
                first += self._text.startswith("是", first)
                given = first < last and self._rest((), cues.CORRECTING, text=self._text[first:last])
                return SlotUpdate({name: self._typed(first, last)}, True) if given else SlotUpdate({}, True, name)
            if not start and _IS_WRONG.match(self._text, end):
                return SlotUpdate({}, True, name)
        return None

    def _rewritten_text(self, frame: Frame) -> dict[str, Found]:
        """ "Change the address to ...", 地址是..., and "change that to ..." for the text that was given last."""
        slots, name, start = self._task.slots, "", 0
        for first, end, mentioned in self._mentions:
            verb = _GIVES_TEXT.match(self._text, end)
            if verb and slots[mentioned].type == "text" and self._explains((), 0, first):
                name, start = mentioned, verb.end()
                break
        else:
            last = frame.asked if frame.stage == "slot" else next(reversed(frame.values), "")
            verb = _REPLACES.search(self._text) or _SAYS_INSTEAD.match(self._text)
            texts = [name for name in frame.values if slots[name].type == "text"]
            if (
                verb
                and self._explains((), 0, verb.start())
                and not any(e <= verb.start() for _, e, _ in self._mentions)
            ):
                name, start = last if last in slots and slots[last].type == "text" else "".join(texts[-1:]), verb.end()
                if name != last and frame.stage == "slot" and last and not _REPLACES.search(self._text):
                    name = ""
        return self._text_from(slots[name], frame, start) if name else {}

    def free_text(self, slot: Slot, frame: Frame) -> dict[str, Found]:
        """The message as the answer to a question for free text."""
        # Only a lead-in such as "send it to" is dropped. The tagger is not trusted with where an answer ends.
        starts = [tag.start for tag in self.tags if tag.slot == slot.name]
        starts += [match.end() for match in _LEADS_TO_VALUE.finditer(self._text, 0, 60)]
        return self._text_from(slot, frame, max(filter(self._is_lead_in, starts), default=0))

    def _is_lead_in(self, end: int) -> bool:
        words = self._text[:end]
        plain = len(units(words)) > 1 and not NEGATOR.search(words) and not re.search("[0-9]", words)
        return plain and self._explains((), 0, end)

    def _text_from(self, slot: Slot, frame: Frame, start: int) -> dict[str, Found]:
        """The rest of the message, but for a last clause or a code that plainly fills another slot."""
        start, end = cues.answer_span(self._text, start)
        values: dict[str, Found] = {}
        clauses = [match.start() for match in _CLAUSE.finditer(self._text, start, end)]
        for other, found in sorted(self._finds, key=lambda pair: -pair[1].start)[:_TRAILING_VALUES]:
            if found.sure and start < found.start < end and other.name not in frame.values | values:
                cut = max(clause for clause in (start, *clauses) if clause <= found.start)
                if cut == start or not self._explains([found], cut, end):
                    cut = found.start if other.type in _CODES and found.end == end else end
                if cut < end:
                    values[other.name], end = found, start + len(self._text[start:cut].rstrip(" ,;。"))
        return values | {slot.name: self._typed(start, end)} if start < end else {}
