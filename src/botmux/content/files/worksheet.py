"""One worksheet as a grid of texts, whichever kind of workbook it came from."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Self

from botmux.errors import ContentError, Place
from botmux.messages import tr

MAX_CELLS = 50_000_000


class DateText(str):
    """A date whose format may leave a part out, as 3月1日 does. `iso` has all of it."""

    iso: str

    def __new__(cls, text: str, iso: str) -> Self:
        date = super().__new__(cls, text)
        date.iso = iso
        return date


@dataclass
class Worksheet:
    """Rows and columns count from 0."""

    place: Place
    hidden: bool
    rows: list[list[str]] = field(default_factory=list)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    # The cells that show an error such as #REF!
    errors: list[tuple[int, int]] = field(default_factory=list)
    # The cells that have a formula. Known only for xlsx.
    formulas: set[tuple[int, int]] = field(default_factory=set)
    _size: int = 0

    def _grow(self, cells: int) -> None:
        self._size += cells
        if self._size > MAX_CELLS:
            raise ContentError(
                self.place, tr("over the limit of {limit:,} cells, counting the empty ones between.", limit=MAX_CELLS)
            )

    def visible_rows(self) -> Iterator[list[str]]:
        """A hidden row is empty, so that the others keep their numbers."""
        return ([] if number in self.hidden_rows else row for number, row in enumerate(self.rows))

    def get(self, row: int, column: int) -> str:
        return self.rows[row][column] if row < len(self.rows) and column < len(self.rows[row]) else ""

    def put(self, row: int, column: int, text: str) -> None:
        if row >= len(self.rows):
            self._grow(row - len(self.rows))
            self.rows += ([] for _ in range(row + 1 - len(self.rows)))
        cells = self.rows[row]
        self._grow(max(1, column + 1 - len(cells)))
        cells += [""] * (column + 1 - len(cells))
        cells[column] = text

    def link(self, row: int, column: int, address: str | None) -> None:
        """Appends a hyperlink's address to its cell's text, unless the text already has it."""
        text = self.get(row, column)
        if text and address and address.startswith("http") and address.partition("://")[2].rstrip("/") not in text:
            self.put(row, column, f"{text} ({address})")

    def fill_merged(self, ranges: Iterable[tuple[int, int, int, int]]) -> None:
        """Copies each merged range's text into all its cells. A range is top, bottom, left and right, half-open."""
        first = min((next(i for i, text in enumerate(row) if text) for row in self.rows if row), default=0)
        width = max(map(len, self.rows), default=0)
        for top, bottom, left, right in ranges:
            # A cell across the whole table is a title or a banner between groups of rows.
            text = "" if left <= first < width - 1 < right else self.get(top, left)
            for row in range(top, min(bottom, len(self.rows)) if left < width else top):
                for column in range(left, min(right, width)):
                    self.put(row, column, text)
