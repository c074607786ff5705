"""One message as one task sees it: the values in it, the slots that it names, and the words that are left."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property

from botmux.language.folding import Folded
from botmux.language.values.found import Calendar, Found, Span, blanked
from botmux.language.words import units
from botmux.services.task.dialogue import cues
from botmux.services.task.slots.slot import Slot
from botmux.services.task.tagging.tagger import Tag
from botmux.services.task.task import Task


@dataclass(frozen=True)
class SlotUpdate:
    values: dict[str, Found] = field(default_factory=dict)
    # Whether all the remaining words occur in this task's examples, so that no other intent is possible.
    explained: bool = False
    # A slot that the user wants to change, without saying to what.
    reopened: str = ""


def spans(finds: Iterable[Found]) -> list[Span]:
    return [(found.start, found.end) for found in finds]


@dataclass(frozen=True)
class Reading:
    task: Task
    message: Folded
    calendar: Calendar
    tagger: Callable[[str], list[Tag]]

    @property
    def text(self) -> str:
        return self.message.text

    @cached_property
    def tags(self) -> list[Tag]:
        return self.tagger(self.task.name)

    @cached_property
    def mentions(self) -> list[tuple[int, int, str]]:
        return self.task.mentions(self.text)

    @cached_property
    def by_slot(self) -> dict[Slot, list[Found]]:
        return {slot: slot.find(self.message, self.calendar) for slot in self.task.slots.values()}

    @cached_property
    def finds(self) -> list[tuple[Slot, Found]]:
        """Each slot's possible values, but for those nested in another slot's, like the 3 of "3 pm"."""
        covering: dict[int, int] = {}
        for found in {found for own in self.by_slot.values() for found in own if found.sure}:
            for place in range(found.start, found.end):
                covering[place] = max(covering.get(place, 0), found.end - found.start)
        return [
            (slot, found)
            for slot, own in self.by_slot.items()
            for found in own
            if (found.sure and slot.type in ("date", "time")) or covering.get(found.start, 0) <= found.end - found.start
        ]

    @cached_property
    def choices_at(self) -> dict[int, str]:
        """The words that name a choice, by where they start."""
        return {found.start: self.text[found.start : found.end] for slot, found in self.finds if slot.choices}

    def typed(self, start: int, end: int) -> Found:
        """A stretch of the message as a value, spelled as the user spelled it."""
        return Found(start, end, self.message.as_typed(start, end))

    def rest(self, finds: Iterable[Found], *patterns: re.Pattern[str], text: str | None = None) -> list[str]:
        """The words that are left without these values, these cues and fillers."""
        rest = blanked(self.text if text is None else text, spans(finds))
        for pattern in (*patterns, cues.FILLER):
            rest = pattern.sub(" ", rest)
        return units(rest)

    def explains(self, finds: Iterable[Found], start: int = 0, end: int | None = None) -> bool:
        """Whether, without these values, the stretch has only words of the task's examples and of corrections."""
        names = [(first, last) for first, last, _ in self.mentions]
        text = blanked(self.text[:end].ljust(len(self.text)), [(0, start), *names])
        rest = self.rest(finds, cues.CORRECTING, text=text)
        return all(word in self.task.words or word in ("to", "from") for word in rest)
