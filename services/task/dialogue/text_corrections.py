"""Corrections to free text: of a part of it, by the slot's name, or by a value that resembles the old one."""

import re
from collections.abc import Iterator
from dataclasses import replace

from rapidfuzz import fuzz

from botmux.language.folding import Folded, fold
from botmux.language.lexicon.questions import is_question
from botmux.language.values.found import Found, Span, bounded
from botmux.language.words import units
from botmux.services.task.dialogue import cues
from botmux.services.task.dialogue.free_text import looks_right, text_from
from botmux.services.task.dialogue.reading import Reading, SlotUpdate
from botmux.services.task.dialogue.state import Frame
from botmux.services.task.slots.addresses import ADDRESS_PART, INTRODUCES_ADDRESS, NUMBERED_PART, has_address
from botmux.services.task.slots.names import INTRODUCES_NAME

# Of 100, the likeness from which a text is a new version of an old one.
_ALIKE = 60
_LONGEST = 300
_OPENING = re.compile(
    r"(?:(?:no|nope|sorry|oops|oh|wait|actually|correction|my (?:bad|mistake)|typo|i meant?|that's wrong)\b[ ,.!:]*"
    r"|(?:哦|啊|不对|不是(?=,)|我?[说写打填]?错了|抱歉|不好意思|等等|等一?下)[ ,。!]*)+"
)
_LEADS_TO_NEW = re.compile(r"(?:.{0,24}?(?:\b(?:is|it's|should be|meant|make (?:it|that)) |是))?")
_SAYS_INSTEAD = re.compile(r"(?:no|sorry|actually|不对|不是|[说写]?错了),? ?(?:it's |it is |是)")
_NOT = r".{0,24}?(?:\bnot |(?<!是)不是)"
_SWAPS = tuple(
    map(
        re.compile,
        (
            rf"{_NOT}(?P<old>.+?),? ?(?:\b(?:but|it's|it is) |而是|应该是|是)(?P<new>.+)",
            r"(?P<new>.+?),? ?(?:\b(?:and )?(?:not|instead of|rather than) |而?不是)(?P<old>.+)",
            rf"{_NOT}(?P<old>.+?), ?(?P<new>.+)",
            r"(?:change (?:the )?|把)?(?P<old>.+?)(?: to | should be |[改换][成为]|应该是)(?P<new>.+)",
            rf"{_NOT}(?P<old>.+)(?P<new>)",
            r"(?P<old>.+?)(?:不对|[写说填]?错了| is (?:wrong|not right))(?P<new>)",
        ),
    )
)
_NUMBER = bounded("[0-9]+[a-z]?")


def _spliced(value: str, place: Span, new: str) -> str:
    """The value, with a stretch of its folded form replaced."""
    start, end = Folded.of(value).span(*place)
    return value[:start] + new + value[end:]


class TextCorrections:
    def __init__(self, reading: Reading, frame: Frame) -> None:
        self._reading, self._frame, self._text, self._slots = reading, frame, reading.text, reading.task.slots
        held = frame.values | frame.proposed
        self._texts = {name: value for name, value in held.items() if self._slots[name].type == "text"}
        opening = _OPENING.match(self._text)
        self._cued = bool(opening)
        self._start, self._end = cues.answer_span(self._text, opening.end() if opening else 0)

    def _becomes(self, name: str, value: str, tentative: bool = False) -> SlotUpdate:
        return SlotUpdate({name: Found(self._start, self._end, value, tentative=tentative)}, True)

    def _places(self, old: str) -> list[tuple[str, Span]]:
        pattern = bounded(re.escape(old))
        return [(name, match.span()) for name, value in self._texts.items() for match in pattern.finditer(fold(value))]

    def of_part(self) -> SlotUpdate | None:
        """Text that is quoted to be replaced: 门牌号是1805不是1803; "Ann, not Anne"; 上海不对."""
        if not self._texts or len(self._text) > _LONGEST or is_question(self._text):
            return None
        typed = {value for name, value in self._frame.values.items() if name not in self._texts}
        about_text = ADDRESS_PART.search(self._text) or any(name in self._texts for *_, name in self._reading.mentions)
        for match in filter(None, (swap.fullmatch(self._text, self._start, self._end) for swap in _SWAPS)):
            old, places = match["old"], self._places(match["old"])
            about_other = old in typed or any(name not in self._texts for *_, name in self._reading.mentions)
            if places and (about_text or not about_other):
                return self._swapped(old, places, *match.span("new"))
        return None

    def _swapped(self, old: str, places: list[tuple[str, Span]], start: int, end: int) -> SlotUpdate:
        (name, place), lead = places[0], _LEADS_TO_NEW.match(self._text, start, end)
        start = lead.end() if lead else start
        if _NUMBER.fullmatch(old):
            numbers = list(_NUMBER.finditer(self._text, start, end))
            start, end = numbers[0].span() if len(numbers) == 1 else (end, end)
        new = self._text[start:end]
        if len(places) > 1 or not self._reading.rest((), cues.CORRECTING, text=new):
            return SlotUpdate({}, True, name)
        typed = self._reading.message.as_typed(start, end)
        if has_address(new) and not has_address(old) and old != fold(self._texts[name]):
            return self._becomes(name, typed, tentative=True)
        return self._becomes(name, _spliced(self._texts[name], place, typed))

    def by_name(self) -> SlotUpdate | None:
        """A correction that names its slot: "change the address to…", 地址是…."""
        for first, end, name in self._reading.mentions:
            verb = cues.GIVES_VALUE.match(self._text, end)
            if verb and self._slots[name].type == "text" and self._reading.explains((), 0, first):
                if cues.IS_WRONG.match(self._text, end):
                    return SlotUpdate({}, True, name)
                values = text_from(self._reading, self._slots[name], self._frame.values, verb.end())
                return SlotUpdate(values, True) if values else None
        return None

    def _renumbered(self, name: str, new: str) -> str:
        """The address with new numbers, for "flat 4" or 青禾路6号. Empty unless all else is as it was."""
        value, rest = self._texts[name], NUMBERED_PART.sub(" ", new)
        if rest == new or any(words not in fold(value) for words in rest.replace(",", " ").split()):
            return ""
        for part in NUMBERED_PART.findall(new):
            label = _NUMBER.sub("", part)
            same = [old for old in NUMBERED_PART.finditer(fold(value)) if _NUMBER.sub("", old[0]) == label]
            if len(same) != 1 or not (number := _NUMBER.search(same[0].string, same[0].start())):
                return ""
            value = _spliced(value, number.span(), _NUMBER.findall(part)[0].upper())
        return value

    def _versions(self, start: int) -> Iterator[tuple[float, str, str]]:
        """Each text as it would be with the new words in place of all or one line of it, and how alike the two are."""
        new, typed = self._text[start : self._end], self._reading.message.as_typed(start, self._end)
        for name, value in self._texts.items():
            yield fuzz.ratio(new, fold(value)), name, typed
            if self._slots[name].kind == "address":
                if renumbered := self._renumbered(name, new):
                    yield 100, name, renumbered
                for line in re.finditer("[^, ][^,]*", fold(value)) if "," not in new else ():
                    yield fuzz.ratio(new, line[0]), name, _spliced(value, line.span(), typed)

    def by_resemblance(self) -> SlotUpdate | None:
        """Gives "sorry, 9 Mill Lane" to the slot that has 8 Mill Lane, or else to the one address."""
        frame, text = self._frame, self._text
        asked = self._slots.get(frame.asked) if frame.stage == "slot" else None
        verb = cues.REPLACES.search(text, 0, self._end)
        verb = verb if verb and self._reading.explains((), 0, verb.start()) else None
        is_answer = asked and asked.type == "text" and not (self._cued or verb)
        if not self._texts or is_answer or len(text) > _LONGEST or (is_question(text) and not verb):
            return None
        start = max(self._start, verb.end() if verb else 0) + text.startswith("是", self._start) * (not verb)
        introduced = INTRODUCES_NAME.match(text, start), INTRODUCES_ADDRESS.match(text, start)
        start = max([start, *(lead.end() for lead in introduced if lead)])
        new = text[start : self._end]
        if not units(new) or cues.only_steers(new):
            return None
        likeness, name, value = max(self._versions(start))
        if likeness >= _ALIKE and (self._slots[name].kind or self._cued or verb):
            return self._becomes(
                name, value, not looks_right(self._slots[name], value) and bool(self._slots[name].kind)
            )
        kind = "address" if has_address(new) else "name" if introduced[0] else ""
        same = [name for name in self._texts if kind and self._slots[name].kind == kind]
        if same and not (asked and asked.kind == kind) and (self._cued or verb or not asked):
            return self._rewritten(same[-1], start, tentative=len(same) > 1)
        return self._last_text(start, bool(verb)) if verb or _SAYS_INSTEAD.match(text) else None

    def _rewritten(self, name: str, start: int, tentative: bool) -> SlotUpdate | None:
        values = text_from(self._reading, self._slots[name], self._frame.values, start)
        if tentative and name in values:
            values[name] = replace(values[name], tentative=True)
        return SlotUpdate(values, True) if values else None

    def _last_text(self, start: int, explicit: bool) -> SlotUpdate | None:
        """Gives "change that to…" to the text that was given last, where it resembles none."""
        frame, reading = self._frame, self._reading
        asked = self._slots.get(frame.asked) if frame.stage == "slot" else None
        if any(end <= start for _, end, _ in reading.mentions) or (asked and not explicit):
            return None
        if any(found.start == start and found.sure for _, found in reading.finds):
            return None
        new = self._text[start : self._end]
        fitting = [name for name in self._texts if looks_right(self._slots[name], new)] or list(self._texts)
        name = asked.name if asked and asked.type == "text" and looks_right(asked, new) else fitting[-1]
        return self._rewritten(name, start, tentative=name in self._texts and len(fitting) > 1)

    def of_address_part(self) -> SlotUpdate | None:
        """A correction such as "the house number is 9".

        Unless the address has just one number, all of it is asked for again.
        """
        names = [name for name in self._texts if self._slots[name].kind == "address"]
        part = ADDRESS_PART.search(self._text)
        if len(names) != 1 or not part or self._reading.mentions or is_question(self._text):
            return None
        old, new = list(_NUMBER.finditer(fold(self._texts[names[0]]))), _NUMBER.findall(self._text)
        if len(old) == len(new) == 1 and part["number"] and not cues.NEGATING_WORD.search(self._text, self._start):
            return self._becomes(names[0], _spliced(self._texts[names[0]], old[0].span(), new[0].upper()))
        return SlotUpdate({}, True, names[0])
