"""What stands on a page. Positions are in points from its top left corner."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from botmux.services.reader.building.blocks import tidy


@dataclass(frozen=True, slots=True)
class Box:
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    def holds(self, other: "Box") -> bool:
        """Whether the other's centre is inside."""
        return self.left <= (other.left + other.right) / 2 < self.right and self.top <= other.middle < self.bottom


@dataclass(frozen=True, slots=True)
class Phrase(Box):
    """Words on one line with no wide gap between them."""

    text: str
    size: float
    bold: bool
    # Its place in the order in which the page is stored.
    order: int

    @classmethod
    def of(cls, parts: Sequence["Phrase"], text: str | None = None) -> Self:
        """In the type of its longest part, since a bullet or a symbol may be in another."""
        main = max(parts, key=lambda part: len(part.text))
        text = tidy(" ".join(part.text for part in parts) if text is None else text)
        bold = all(part.bold for part in parts if any(map(str.isalpha, part.text))) and main.bold
        return cls(parts[0].left, main.top, parts[-1].right, main.bottom, text, main.size, bold, parts[0].order)


@dataclass(frozen=True, slots=True)
class RuledTable(Box):
    # Each cell is its phrases. A merged cell is the same list at each position that it covers.
    rows: list[list[list[Phrase]]]

    @property
    def cells(self) -> list[list[Phrase]]:
        return list({id(cell): cell for row in self.rows for cell in row}.values())


Piece = Phrase | RuledTable
