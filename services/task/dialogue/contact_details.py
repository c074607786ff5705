"""Splits a message that gives several details at once: 王芳 13700001234 广东省…, "I'm Jo Lee, and I live at …"."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace

from botmux.language.values.found import Found, Span, blanked
from botmux.services.task.dialogue import cues
from botmux.services.task.dialogue.reading import Reading, spans
from botmux.services.task.slots.addresses import INTRODUCES_ADDRESS, has_address
from botmux.services.task.slots.names import AFTER_NAME, INTRODUCES_NAME, MAY_INTRODUCE_NAME, is_name
from botmux.services.task.slots.slot import CODES, Slot

# Stands where another slot's value was. Folded text never has it.
_CUT = "\0"
_HAN = r"[\u3400-\u9fff]"
_CHUNK = re.compile(rf"(?:(?! and (?:my|i|i'm|we|the|it's) |(?<={_HAN}) (?={_HAN}))[^,;。!{_CUT}](?<![a-z]{{4}}\.))+")
_AND = re.compile(r"[ .]*(?:and )?")
_LABEL = re.compile(
    r"(?:(?:and )?(?:my |the )?(?:(?:phone|mobile|contact|order) )?\b(?:number|phone|mobile|tel|e-?mail(?: address)?)"
    rf"|我?的?(?:联系)?(?:电话|手机|邮箱|方式|订?单号)号?码?)(?:{cues.BECOMES}| )?$"
)
_I_AM = ("i'm ", "im ", "i am ", "this is ", "for ")
# After those, words in lower case are as often how someone is as who: "I'm busy", "I'm still thinking".
_MOOD = re.compile(r"[a-z]+|[a-z ]+(?:ing|ed)\b.*")
_MAX_CHUNKS = 24


@dataclass
class _Part:
    start: int
    end: int
    # The slot that its first words announce, or whose shape it has.
    slot: Slot | None


class ContactDetails:
    """`given` names the slots that are filled already. They take no part, unless one is the slot asked for."""

    def __init__(self, reading: Reading, asked: Slot | None, given: Collection[str]) -> None:
        self._reading, self._asked = reading, asked
        self._open = [slot for slot in reading.task.slots.values() if slot is asked or slot.name not in given]
        self._name, self._address = self._of_kind("name"), self._of_kind("address")

    def _of_kind(self, kind: str) -> Slot | None:
        slots = [slot for slot in self._open if slot.kind == kind]
        return self._asked if self._asked in slots else slots[0] if len(slots) == 1 else None

    def _typed_values(self, start: int) -> dict[str, Found]:
        """Codes, and other values that have a clause to themselves."""
        reading, values = self._reading, dict[str, Found]()
        clauses = [match.span() for match in re.finditer("[^,;。]+", reading.text)]
        for slot, found in reading.finds:
            if found.sure and found.start >= start and slot in self._open and slot.name not in values:
                first = max((first for first, _ in clauses if first <= found.start), default=0)
                last = min((last for _, last in clauses if last >= found.end), default=found.end)
                if slot.type in CODES or (len(clauses) > 1 and reading.explains([found], first, last)):
                    values[slot.name] = found
        return values

    def _chunks(self, start: int, values: Mapping[str, Found]) -> Iterator[tuple[Span, bool]]:
        """The stretches between values and punctuation, each with whether a value comes just before it."""
        text, cuts = self._reading.text, spans(values.values())
        labels = (_LABEL.search(text, max(0, first - 40), first) for first, _ in cuts)
        text = blanked(text, [*cuts, *(label.span() for label in labels if label)], _CUT)
        done = start
        for match, _ in zip(_CHUNK.finditer(text, start), range(_MAX_CHUNKS), strict=False):
            lead = _AND.match(text, match.start())
            first, last = cues.answer_span(text[: match.end()], lead.end() if lead else match.start())
            if first < last and self._reading.rest((), cues.CORRECTING, text=text[first:last]):
                yield (first, last), _CUT in text[done:first]
                done = last

    def _announced(self, start: int, end: int) -> _Part | None:
        text, slots = self._reading.text, self._reading.task.slots
        for first, last, name in self._reading.mentions:
            verb = start <= first and cues.GIVES_VALUE.match(text, last, end)
            takes_text = slots[name].type == "text" and slots[name] in self._open
            if verb and takes_text and not self._reading.rest((), text=text[start:first]):
                return _Part(verb.end(), end, slots[name])
        if self._address and (lead := INTRODUCES_ADDRESS.match(text, start, end)):
            return _Part(lead.end(), end, self._address)
        weak = MAY_INTRODUCE_NAME.match(text, start, end) if self._asked is self._name else None
        lead = INTRODUCES_NAME.match(text, start, end) or weak
        return _Part(lead.end(), end, self._name) if self._name and lead and lead.end() < end else None

    def _parts(self, start: int, values: Mapping[str, Found]) -> list[_Part]:
        text, parts = self._reading.text, list[_Part]()
        chunks = list(self._chunks(start, values))
        for index, ((first, last), after_value) in enumerate(chunks):
            words, named = text[first:last], any(part.slot is self._name for part in parts if part.slot)
            # "Leeds" looks like a name too, so an unasked name comes before the address, or last and apart.
            is_last, is_full = index == len(chunks) - 1, " " in words or not words.isascii()
            is_early = not has_address(text[start:first]) and (is_last or chunks[index + 1][1] or after_value)
            set_off = bool(values) and is_full and (is_early or (is_last and (after_value or not words.isascii())))
            may_be_name = not named and (set_off or (self._asked is self._name and (not index or is_last)))
            if part := self._announced(first, last):
                parts.append(part)
            elif self._name and may_be_name and is_name(words) and not has_address(words):
                parts.append(_Part(first, last, self._name))
            elif parts and not after_value and not (parts[-1].slot and parts[-1].slot is self._name):
                parts[-1].end = last
            elif self._asked or has_address(words) or not self._reading.explains((), first, last):
                parts.append(_Part(first, last, None))
        return parts

    def read(self, start: int = 0) -> tuple[dict[str, Found], bool]:
        """The values, and whether they are all that the message says."""
        values, whole = self._typed_values(start), True
        text, asked = self._reading.text, self._asked
        parts = self._parts(start, values)
        for part in parts:
            part.slot = part.slot or (self._address if has_address(text[part.start : part.end]) else None)
        for part in sorted(parts, key=lambda part: not part.slot):
            slot = part.slot or (asked if asked and asked.type == "text" else None)
            if not slot or slot.name in values or part.start >= part.end:
                whole = False
                continue
            tail = AFTER_NAME.search(text, part.start + 1, part.end) if slot.kind == "name" else None
            found = self._reading.typed(part.start, tail.start() if tail else part.end)
            is_mood = slot.kind == "name" and text.endswith(_I_AM, 0, part.start) and _MOOD.fullmatch(found.value)
            values[slot.name] = replace(found, tentative=bool(is_mood))
        return values, whole
