"""Reads the answer to a question for free text, and judges whether it is one."""

import re
from collections.abc import Collection
from dataclasses import replace

from botmux.language.folding import fold
from botmux.language.lexicon.negation import NEGATOR
from botmux.language.values.found import Found
from botmux.language.words import units
from botmux.services.task.dialogue import cues
from botmux.services.task.dialogue.contact_details import ContactDetails
from botmux.services.task.dialogue.reading import Reading
from botmux.services.task.slots.addresses import has_address
from botmux.services.task.slots.names import is_name
from botmux.services.task.slots.slot import CODES, Slot

_TRAILING_VALUES = 8
_LEADS_TO_VALUE = re.compile(r"\b(?:to|from|at) |[到至往]")
_CLAUSE = re.compile(r"[^,;。]+")
# Signs of a sentence, which the name of a person, a place or a thing is not.
_SENTENCE = re.compile(
    r"\b(?:i|i'm|i've|we|my|me|you|your|it|is|are|was|not|or|can't|cannot|no(?=,)|sorry)\b|n't\b"
    r"|[我你您]|不[是要在想会能对]|没有|或者|[了吗呢]$"
)
_LINKS_WORDS = re.compile(r"\b(?:to|from|at|for|as|with|by|and|please)\b|[到了的在住去把帮给要]")
_ASKS_FOR_THING = re.compile(r"\b(?:which|who)\b|哪[个家位一]|谁")
_PLACE = re.compile(r"[a-z'\-]+(?: [a-z'\-]+)?|\w{2,3}|\w+[省市区县镇村路街店站台馆院校楼厦司口]|.*[0-9].*")


def looks_right(slot: Slot, value: str) -> bool:
    """Whether the text has the shape of what the slot asks for. A slot for a description takes any."""
    text = fold(value)
    if slot.kind == "name":
        return is_name(text.replace(",", ""))
    if slot.kind == "address":
        # A plain text slot has always taken "Leeds" or 公司前台.
        is_place = has_address(text) or (slot.spec.type == "text" and bool(_PLACE.fullmatch(text)))
        return is_place and not _SENTENCE.search(text)
    return not (_ASKS_FOR_THING.search(slot.wording) and _SENTENCE.search(text) and len(units(text)) > 3)


def may_be_keywords(slot: Slot, value: str) -> bool:
    """Whether a name or an address that looks right could as well be a search: "delivery cost", 运费."""
    if slot.kind == "name":
        return not value.split()[-1].istitle()
    return slot.kind == "address" and not has_address(fold(value))


def checked(reading: Reading, values: dict[str, Found]) -> dict[str, Found]:
    """The values, with free text of the wrong shape only proposed."""
    slots = reading.task.slots
    odd = (name for name, f in values.items() if slots[name].type == "text" and not looks_right(slots[name], f.value))
    return values | {name: replace(values[name], tentative=True) for name in odd}


def details(reading: Reading, asked: Slot | None, given: Collection[str]) -> dict[str, Found]:
    """The names and addresses of a message that was not asked for one, with the values that stand between them."""
    if not any(slot.kind and slot.name not in given for slot in reading.task.slots.values()):
        return {}
    values, _ = ContactDetails(reading, asked, given).read()
    slots = reading.task.slots
    fitting = {name: f for name, f in values.items() if slots[name].kind and looks_right(slots[name], f.value)}
    # The shape does not tell where the value begins in "moving house to 4 Elm Road".
    return {name: f for name, f in fitting.items() if not _LINKS_WORDS.search(fold(f.value))}


def text_answer(reading: Reading, slot: Slot, given: Collection[str]) -> dict[str, Found]:
    """The message as the answer to a question for free text."""

    def is_lead_in(end: int) -> bool:
        words = reading.text[:end]
        plain = len(units(words)) > 1 and not NEGATOR.search(words) and not re.search("[0-9]", words)
        return plain and reading.explains((), 0, end)

    # Only a lead-in such as "send it to" is dropped. The tagger is not trusted with where an answer ends.
    starts = [tag.start for tag in reading.tags if tag.slot == slot.name and slot.kind != "name"]
    starts += [match.end() for match in _LEADS_TO_VALUE.finditer(reading.text, 0, 60)]
    return text_from(reading, slot, given, max(filter(is_lead_in, starts), default=0))


def text_from(reading: Reading, slot: Slot, given: Collection[str], start: int) -> dict[str, Found]:
    """The rest of the message as the slot's value, but for what plainly fills other slots."""
    if slot.kind:
        values, whole = ContactDetails(reading, slot, given).read(start)
        if whole and values:
            return checked(reading, values)
    else:
        values = {}
    rest = checked(reading, _up_to_other_values(reading, slot, given, start))
    if slot.name in values and not (slot.name in rest and not rest[slot.name].tentative and len(values) == 1):
        return checked(reading, values | {slot.name: replace(values[slot.name], tentative=True)})
    return rest


def _up_to_other_values(reading: Reading, slot: Slot, given: Collection[str], start: int) -> dict[str, Found]:
    """A description may mention anything, so only a last clause or a last code is another slot's."""
    text, values = reading.text, dict[str, Found]()
    start, end = cues.answer_span(text, start)
    clauses = [match.start() for match in _CLAUSE.finditer(text, start, end)]
    for other, found in sorted(reading.finds, key=lambda pair: -pair[1].start)[:_TRAILING_VALUES]:
        if found.sure and start < found.start < end and other.name not in (*given, *values):
            cut = max(clause for clause in (start, *clauses) if clause <= found.start)
            if cut == start or not reading.explains([found], cut, end):
                cut = found.start if other.type in CODES and found.end == end else end
            if cut < end:
                values[other.name], end = found, start + len(text[start:cut].rstrip(" ,;。"))
    return values | {slot.name: reading.typed(start, end)} if start < end else {}
