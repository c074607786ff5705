"""Mentions: spans of a message that may name an entity."""

from dataclasses import dataclass, field, replace
from typing import Literal

from botmux.language.detection import HAN
from botmux.language.folding import Folded
from botmux.language.stemming import singular
from botmux.language.words import UNIT
from botmux.runtime.release.files import Ints
from botmux.services.kg.parsing.vocabulary import vocabulary
from botmux.services.kg.store.names import span_hashes

_OPENING, _CLOSING = "《「\"'【[", "》」\"'】]"
_PECULIAR = 0.7

# A part is the start or end of a name. The last two are loose: any words of a name, or a word that is like one.
How = Literal["name", "typo", "part", "words", "meaning"]


@dataclass(frozen=True, slots=True)
class Mention:
    """A span of the folded text, and its candidate nodes."""

    start: int
    end: int
    nodes: tuple[int, ...]
    how: How = "name"
    # The sum of the words' IDF-like weights. A low value suggests an accidental match.
    rarity: float = 3.0
    # Whether the user set it off as a name, by capitals or quotes.
    marked: bool = False
    # The candidates whose spelling matches exactly, including case.
    as_typed: tuple[int, ...] = ()

    def overlaps(self, other: "Mention") -> bool:
        return self.start < other.end and other.start < self.end

    def within(self, other: "Mention") -> bool:
        return other.start <= self.start and self.end <= other.end and self.end - self.start < other.end - other.start


@dataclass(frozen=True, slots=True)
class Family:
    """The entities whose names end in these words, as "lamps" stands for every lamp."""

    start: int
    end: int
    forms: Ints


@dataclass(frozen=True, slots=True)
class RowMatch:
    """How well a whole message names one row."""

    # The share of the name that it spells.
    share: float = 0.0
    # The sum of all the evidence. A word that no other row has is worth 1.
    score: float = 0.0
    # How like the name, or how peculiar to its cells, some other word is.
    meaning: float = 0.0
    cell: float = 0.0


@dataclass(frozen=True)
class Links:
    text: Folded
    mentions: list[Mention]
    families: list[Family]
    # Only in a small graph. Loose mentions are too weak for a filter or a yes or no.
    rows: dict[int, RowMatch] = field(default_factory=dict)
    loose: list[Mention] = field(default_factory=list)

    def with_loose(self) -> "Links":
        """Takes as mentions the loose ones that spell a word peculiar to one row."""
        single = (m for m in self.loose if m.how == "words" and len(m.nodes) == 1)
        return replace(
            self, mentions=[*self.mentions, *(m for m in single if self.rows[m.nodes[0]].score >= _PECULIAR)]
        )

    def disjoint(self) -> list[Mention]:
        """The longest mentions that do not overlap, from left to right."""
        kept: list[Mention] = []
        for mention in sorted(self.mentions, key=lambda m: (m.start - m.end, m.how != "name")):
            if not any(mention.overlaps(other) for other in kept):
                kept.append(mention)
        return sorted(kept, key=lambda mention: mention.start)


class TokenizedMessage:
    """A message cut into units. Spans count units, and mentions count characters."""

    def __init__(self, text: Folded, longest: int) -> None:
        self.text = text
        self._shouted = text.original.isascii() and text.original.isupper()
        self.places = [match.span() for match in UNIT.finditer(text.text)]
        self.units = [text.text[start:end] for start, end in self.places]
        self.keys = [singular(unit) for unit in self.units]
        self.spans, self.hashes = span_hashes(self.keys, 1, longest)

    def _rarity(self, first: int, last: int) -> float:
        words, pieces = vocabulary(), self.units[first:last]
        if HAN.match(pieces[0]) and "".join(pieces) in words:
            return words.weight("".join(pieces))
        return sum(words.weight(piece) * (1 if piece.isascii() else 0.8) for piece in pieces)

    def mention(self, first: int, last: int, nodes: tuple[int, ...], how: How) -> Mention:
        folded = self.text.text
        start, end = self.places[first][0], self.places[last - 1][1]
        end -= 2 * folded.endswith("'s", 0, end)
        quoted = 0 < start < end < len(folded) and folded[start - 1] in _OPENING and folded[end] in _CLOSING
        typed = self.text.as_typed(start, end)
        capitals = typed[first == 0 :] != typed[first == 0 :].lower() and not self._shouted
        return Mention(start, end, nodes, how, self._rarity(first, last), quoted or (capitals and typed != "I"))
