"""Extracts the slot values and corrections that a message has for one task."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from botmux.language.folding import Folded
from botmux.language.lexicon.negation import REJECTION
from botmux.language.lexicon.stop_words import REQUEST_WORDS
from botmux.language.values.found import Calendar, Found, Span, blanked
from botmux.language.values.qualifiers import APPROXIMATE, BEYOND
from botmux.language.words import units
from botmux.services.task.dialogue import cues
from botmux.services.task.dialogue.accounting import Accounts
from botmux.services.task.dialogue.assignment import assign, claims, is_named
from botmux.services.task.dialogue.free_text import checked, details, text_answer
from botmux.services.task.dialogue.reading import Reading, SlotUpdate, spans
from botmux.services.task.dialogue.rejections import Rejection, rejections
from botmux.services.task.dialogue.shifts import shifted_value
from botmux.services.task.dialogue.state import Frame
from botmux.services.task.dialogue.text_corrections import TextCorrections
from botmux.services.task.dialogue.yes_no_answers import yes_no_mention
from botmux.services.task.recognition.speech_act import KEY_SHARE, weight
from botmux.services.task.slots.names import INTRODUCES_NAME, MAY_INTRODUCE_NAME
from botmux.services.task.slots.slot import CODES, Slot
from botmux.services.task.tagging.tagger import Tag
from botmux.services.task.task import Task

_ANOTHER = re.compile(r"[改换]一?[个下]|\b(?:another|different)\b")
_QUALIFYING = (APPROXIMATE.anywhere, BEYOND.anywhere, cues.NEGATING_WORD, cues.CORRECTING, cues.OR, cues.NEUTRAL)


class SlotExtractor:
    def __init__(self, task: Task, message: Folded, calendar: Calendar, tag: Callable[[str], list[Tag]]) -> None:
        self._reading, self._task, self._text = Reading(task, message, calendar, tag), task, message.text

    @property
    def tags(self) -> list[Tag]:
        return self._reading.tags

    def within(self, start: int, end: int) -> "SlotExtractor":
        """For a part of the message, as if it were all of it."""
        message = self._reading.message
        offsets = (message.offsets or range(len(message.text)))[start:end]
        part = Folded(message.original, message.text[start:end], offsets)
        return SlotExtractor(self._task, part, self._reading.calendar, lambda _: [])

    @cached_property
    def _rejected(self) -> dict[Span, Rejection]:
        return rejections(self._reading) if self._reading.finds else {}

    def _settled(self, values: Mapping[str, Found], frame: Frame | None = None, *asked: str) -> dict[str, Found]:
        held = frame.values | frame.proposed if frame else {}
        # In "from 2 to 3", the value that a slot has is there only to be replaced.
        rejected = self._rejected | {
            (found.start, found.end): Rejection.OUTRIGHT
            for slot, found in self._reading.finds
            if slot.name in values and values[slot.name].value != found.value == held.get(slot.name)
            if found not in values.values()
        }
        for name, found in values.items():
            # "No Friday" corrects a day that was given. With none to correct, it rules Friday out.
            if name not in held and self._text[: found.start] == "no ":
                rejected[found.start, found.end] = Rejection.OUTRIGHT
        return Accounts(self._reading, values, rejected, set(asked)).settled()

    def has_values(self) -> bool:
        return any(found.sure or slot.type == "number" for slot, found in self._reading.finds)

    def is_all_own_words(self) -> bool:
        """Whether the message only asks for this task again."""
        return self._reading.explains(())

    def _values(self, tags: Sequence[Tag], frame: Frame | None = None, correcting: bool = False) -> dict[str, Found]:
        """Each slot's value, before the words around it are weighed."""
        slots = self._task.slots
        values = assign(claims(self._reading, self._rejected, tags, frame, correcting)) if self._reading.finds else {}
        for tag in tags:
            slot = slots[tag.slot]
            if slot.type == "yes_no":
                if said := yes_no_mention(self._text, tag.start, tag.end):
                    values[tag.slot] = Found(tag.start, tag.end, said)
            elif slot.type == "text" and tag.slot not in values:
                self._add_text(values, tag)
        return values

    def _add_text(self, values: dict[str, Found], tag: Tag) -> None:
        slots, start, end = self._task.slots, tag.start, tag.end
        inside = {name: f for name, f in values.items() if slots[name].type != "text" and f.overlaps(start, end)}
        for name, found in inside.items():
            if slots[name].type in CODES or found.end - found.start >= end - start:
                start, end = (found.end, end) if end - found.end > found.start - start else (start, found.start)
        said = self._text[start:end]
        start, end = start + len(said) - len(said.lstrip(" ,")), start + len(said.rstrip(" ,"))
        asks = slots[tag.slot].spec.ask
        if asks:
            end = max(start, cues.answer_span(self._text[:end], start)[1])
        # With few examples the tagger may tag the request's own words as a value. Drop those if the slot can be asked
        # for, and likewise a value that is turned down.
        doubtful = asks and (self._reading.explains((), start, end) or REJECTION.search(self._text, 0, start))
        if start < end and not doubtful:
            for name in [name for name, found in inside.items() if found.overlaps(start, end)]:
                del values[name]  # The 5 of "5 May Street".
            text = {tag.slot: self._reading.typed(start, end)}
            values |= checked(self._reading, text) if slots[tag.slot].kind else text

    def _with_details(self, values: dict[str, Found], frame: Frame | None) -> dict[str, Found]:
        """Adds the names and addresses that are known by their shape, where the tagger has missed or miscut them."""
        asked = self._task.slots.get(frame.asked) if frame else None
        for name, found in details(self._reading, asked, frame.values if frame else ()).items():
            if weight(self._text[found.start : found.end], self._task.words) >= KEY_SHARE:
                continue  # It has taken in a part of the request.
            values = {other: f for other, f in values.items() if not f.overlaps(found.start, found.end)} | {name: found}
        return values

    @cached_property
    def _opening_spans(self) -> dict[str, Found]:
        return self._with_details(self._values(self.tags), None)

    @cached_property
    def opening(self) -> dict[str, Found]:
        """The values, if this is the message that starts the task."""
        return self._settled(self._opening_spans)

    @cached_property
    def fits_around_values(self) -> bool:
        """Whether the message has values, and is worded around them as the task's examples are."""
        words = self._task.words
        if weight(self._text, words) < KEY_SHARE or not self._opening_spans:
            return False
        rest = blanked(self._text, spans(self._opening_spans.values()))
        return weight(rest, words) >= KEY_SHARE and all(word in words or word in REQUEST_WORDS for word in units(rest))

    def bare_answer(self, slot: Slot, frame: Frame) -> dict[str, Found]:
        """The value, if the message is about a value for the slot that was asked for and nothing more."""
        reading = self._reading
        own = [found for owner, found in reading.finds if owner is slot] or reading.by_slot[slot]
        if slot.kind == "name":
            return self._introduced_name(slot, frame)
        if shifted := shifted_value(reading, frame):
            return shifted if slot.name in shifted else {}
        correcting = frame.values.keys() - {slot.name} and cues.CORRECTING.search(self._text)
        # "Is Friday OK?" is an answer, and "Is Gold better?" is not.
        text = blanked(self._text, ((start, end) for start, end, name in reading.mentions if name == slot.name))
        if own and not correcting and not reading.rest(own, *(() if cues.asks(text) else _QUALIFYING), text=text):
            found = min(own, key=lambda found: (found.start, found.end) in self._rejected)
            moment = {
                other.name: same
                for other, same in reading.finds
                if {other.type, slot.type} == {"date", "time"} and other.name not in frame.values and same.sure
                if (same.start, same.end) == (found.start, found.end)
            }
            values = (moment if len(moment) == 1 else {}) | {slot.name: found}
            shared = any(s is not slot and s.type == slot.type and s.name not in frame.values for s, _ in reading.finds)
            several = sum((found.start, found.end) not in self._rejected for found in own) > 1
            return {} if shared and several and not cues.OR.search(text) else self._settled(values, frame, *values)
        start, end = cues.answer_span(self._text)
        if slot.choices and not own and (value := slot.choices.guess(self._text[start:end].removeprefix("the "))):
            return {slot.name: Found(start, end, value)}
        return {}

    def _introduced_name(self, slot: Slot, frame: Frame) -> dict[str, Found]:
        """So that "call me Jo" is not taken for a request to call back."""
        start = cues.answer_span(self._text)[0]
        announced = INTRODUCES_NAME.match(self._text, start)
        if cues.asks(self._text) or not (announced or MAY_INTRODUCE_NAME.match(self._text, start)):
            return {}
        values = self.free_text(slot, frame)
        return values if announced or not any(found.tentative for found in values.values()) else {}

    def free_text(self, slot: Slot, frame: Frame) -> dict[str, Found]:
        """The message as the answer to a question for free text."""
        return self._settled(text_answer(self._reading, slot, frame.values))

    def following(self, frame: Frame, any_order: bool) -> SlotUpdate:
        """Values and corrections in the middle of the task. `any_order` lets a bare value go to an unasked slot."""
        reading, texts = self._reading, TextCorrections(self._reading, frame)
        if update := texts.of_part() or texts.of_address_part():
            return update
        if shifted := shifted_value(reading, frame):
            return SlotUpdate(shifted, True)
        correcting = bool(frame.values and (frame.stage != "slot" or cues.CORRECTING.search(self._text)))
        every = [found for _, found in reading.finds]
        # "Change that to 3" has no context for the tagger to go by.
        bare = set(reading.rest(every, cues.CORRECTING, cues.REPLACES)) <= {"to"} and (
            correcting or not reading.rest(every)
        )
        tags: Sequence[Tag] = () if bare else self.tags
        if self._rejected or not reading.explains(every):  # Among such words, it cannot tell one date from another.
            tags = [tag for tag in tags if not self._contests(tag, frame)]
        values = self._values(tags, frame, correcting)
        typed = {name: found for name, found in values.items() if self._task.slots[name].type != "text"}
        if typed and reading.explains(every):
            unasked = bare and frame.stage == "slot" and frame.asked not in typed and len(typed) == 1
            named = any(name in typed for *_, name in reading.mentions)
            if unasked and not (correcting or any_order or named):
                return SlotUpdate()
            return self._update(typed, frame, correcting, True)
        if update := texts.by_name() or texts.by_resemblance():
            return replace(update, values=self._settled(update.values))
        if len(reading.mentions) == 1 and reading.explains(()) and (correcting or frame.stage != "slot"):
            return SlotUpdate(explained=True, reopened=reading.mentions[0][2])
        if values and reading.explains([*every, *values.values()]) and self._has_context(values, frame):
            return self._update(values, frame, correcting, True)
        return self._update(self._with_details(typed or self._values((), frame, correcting), frame), frame, correcting)

    def _contests(self, tag: Tag, frame: Frame) -> bool:
        slots = self._task.slots
        return frame.asked in slots and slots[tag.slot].type == slots[frame.asked].type != "text"

    def _update(self, values: dict[str, Found], frame: Frame, correcting: bool, explained: bool = False) -> SlotUpdate:
        settled = self._settled(values, frame, *(values if correcting else [frame.asked]))
        for name, found in list(settled.items()):
            if found.problem == "ruled_out" and name != frame.asked:
                del settled[name]
                if len(values) == 1 and values[name].value == frame.values.get(name):
                    return SlotUpdate({}, explained, name)
            elif name in frame.values and self._may_be_for_another(name, found, frame):
                settled[name] = replace(found, tentative=True)
        return SlotUpdate(settled, explained and bool(settled))

    def _may_be_for_another(self, name: str, found: Found, frame: Frame) -> bool:
        """Whether nothing says which of two filled slots a correction is for, not even what was last spoken of."""
        reading, slot = self._reading, self._task.slots[name]
        if name in (frame.asked, *frame.replaced, *list(frame.values)[-1:]) or is_named(reading, slot, found):
            return False
        rivals = [other for other, same in reading.finds if same == found and other.name in frame.values]
        return len(rivals) > 1 and not reading.mentions and set(reading.rest([found], cues.CORRECTING)) <= {"to"}

    def _has_context(self, values: dict[str, Found], frame: Frame) -> bool:
        """Free text goes to a slot by the words around it. With none, it is a bare answer."""
        around = blanked(self._text, spans(values.values()))
        if _ANOTHER.search(self._text):
            return False
        return list(values) != [frame.asked] and len(units(around)) > 1 and bool(self._reading.rest(values.values()))
