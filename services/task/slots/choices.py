"""Finds one of a list of values, by its name or a synonym."""

import re
from collections.abc import Mapping, Sequence

from rapidfuzz import fuzz, process

from botmux.language.folding import fold
from botmux.language.phrases import PhraseFinder
from botmux.language.values.found import Found
from botmux.language.values.ordinals import picked_position
from botmux.language.words import units

MAX_LISTED = 9
# "Two", "$3" and 2号 may be meant for another slot, so they do not pick from the list.
_POSITION = re.compile(r"[\w ]*(?:[1-9一二三四五六七八九](?!号)|最后|st|nd|rd|th(?!ree))[\w ]*")
_CLOSE = 80


class Choices:
    def __init__(self, values: Mapping[str, Sequence[str]]) -> None:
        self.values = list(values)
        self._known = set(values)
        names = {fold(synonym): value for value, synonyms in values.items() for synonym in synonyms}
        names |= {fold(value): value for value in values}
        plurals = {f"{name}s": value for name, value in names.items() if len(name) > 2 and name.isascii()}
        spelled = {
            name[:-1].rstrip() + plus: value
            for name, value in names.items()
            if name.endswith("+") and len(name) > 1
            for plus in ("plus", " plus", "+", " +", "加")
        }
        self._by_name = plurals | spelled | names
        self._names = list(self._by_name)
        self._finder = PhraseFinder(self._names)

    def __contains__(self, value: str) -> bool:
        return value in self._known

    def find(self, text: str) -> list[Found]:
        # A single letter or character, or a number, turns up in sentences that do not mean it.
        return [
            Found(
                start,
                end,
                self._by_name[name := self._names[index]],
                len(name) > 1 + name.isascii() and not name.isdigit(),
            )
            for index, start, end in self._finder.longest(text)
        ]

    def guess(self, answer: str) -> str:
        """What a bare answer means if it is not a name: a place in the list, part of one name, or a misspelling."""
        listed = len(self.values) <= MAX_LISTED and _POSITION.fullmatch(answer)
        if listed and (position := picked_position(answer, len(self.values))) is not None:
            # Where the values are numbers themselves, "2" is a size rather than a position.
            return (
                "" if answer.isdigit() and any(value[:1].isdigit() for value in self.values) else self.values[position]
            )
        words = units(answer)
        if len(answer) < (4 if answer.isascii() else 2) or not words:
            return ""
        holding = (name for name in self._names if answer in name)
        meant = {self._by_name[name] for name in holding if set(words) <= set(units(name))}
        if not meant:
            close = process.extract(answer, self._names, scorer=fuzz.ratio, score_cutoff=_CLOSE)
            # Models and sizes differ by a digit, which is no misspelling.
            digits = re.findall("[0-9]+", answer)
            meant = {self._by_name[name] for name, _, _ in close if re.findall("[0-9]+", name) == digits}
        return meant.pop() if len(meant) == 1 else ""
