"""The shipped lexicon of attributes, by which 多少钱 finds 价格 and "who wrote" finds author."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from botmux.language.stemming import stem
from botmux.language.words import units
from botmux.services.kg.parsing.vocabulary import DATA

_LINE = re.compile(r"(?:\[(\w+)\] )?([^;#]+)(?:;(.*))?")


@dataclass(frozen=True, slots=True)
class Cue:
    """Tokens that speak of one attribute. Either they name it, or they only ask for it."""

    attribute: int
    start: int
    end: int
    names: bool


@dataclass(frozen=True, slots=True)
class Attribute:
    kind: str
    names: tuple[str, ...]
    asks: tuple[str, ...]


def _phrases(text: str | None) -> tuple[str, ...]:
    return tuple(phrase.strip() for phrase in text.split(",")) if text else ()


def read_attributes() -> list[Attribute]:
    lines = (_LINE.fullmatch(line) for line in (DATA / "attributes.txt").read_text("utf-8").splitlines())
    return [Attribute(line[1] or "", _phrases(line[2]), _phrases(line[3])) for line in lines if line]


def _is_inside(cue: Cue, other: Cue) -> bool:
    return other.start <= cue.start and cue.end <= other.end and cue.end - cue.start < other.end - other.start


class Lexicon:
    def __init__(self, attributes: Sequence[Attribute]) -> None:
        self.attributes = attributes
        self._by_first: dict[str, list[tuple[list[str], int, bool]]] = defaultdict(list)
        for number, attribute in enumerate(attributes):
            for phrase in (*attribute.names, *attribute.asks):
                tokens = [stem(unit) for unit in units(phrase)]
                self._by_first[tokens[0]].append((tokens, number, phrase in attribute.names))

    def asks_price(self, cues: Sequence[Cue]) -> bool:
        return any("price" in self.attributes[cue.attribute].names for cue in cues)

    def find(self, tokens: list[str], alone: Sequence[bool]) -> list[Cue]:
        """`alone` says of each token whether it is a whole word: the 高 of 高校 is not a height."""
        cues = [
            Cue(attribute, start, start + len(phrase), names)
            for start, token in enumerate(tokens)
            for phrase, attribute, names in self._by_first.get(token, ())
            if (alone[start] if len(phrase) == 1 else tokens[start : start + len(phrase)] == phrase)
        ]
        # 多少 asks for a count, but not inside 多少钱.
        return [cue for cue in cues if cue.names or not any(_is_inside(cue, other) for other in cues)]


@cache
def lexicon() -> Lexicon:
    return Lexicon(read_attributes())
