"""A table of the user's own file, with the cells that are to change."""

from dataclasses import dataclass

from botmux.content.columns import header_of
from botmux.content.files.tables import Table, cleaned
from botmux.content.files.worksheet import Worksheet


class PatchedSheet:
    """Rows and columns count from 0. New ones go last, so that no formula, merge or format has to move."""

    def __init__(self, worksheet: Worksheet, table: Table) -> None:
        self.worksheet, self.columns, self.others = worksheet, dict(table.indexes), dict(table.others)
        self.width, self.height = max(map(len, worksheet.rows)), len(worksheet.rows)
        self.changes: dict[tuple[int, int], str] = {}
        self.removed: set[int] = set()
        # A long table may repeat its header.
        self._headers = [n for n, row in enumerate(worksheet.rows) if list(map(cleaned, row)) == table.header]

    def add_column(self, header: str) -> int:
        self.changes |= {(row, self.width): header for row in self._headers}
        self.width += 1
        return self.width - 1

    def new_row(self) -> "Row":
        self.height += 1
        return Row(self, self.height - 1)


@dataclass(frozen=True, slots=True)
class Cell:
    sheet: PatchedSheet
    place: tuple[int, int]

    @property
    def text(self) -> str:
        return self.sheet.changes.get(self.place, cleaned(self.sheet.worksheet.get(*self.place)))

    def put(self, text: str) -> None:
        if text != self.text:
            self.sheet.changes[self.place] = text


@dataclass(frozen=True, slots=True)
class Row:
    sheet: PatchedSheet
    number: int

    def cells(self, column: str) -> list[Cell]:
        return [Cell(self.sheet, (self.number, index)) for index in self.sheet.columns.get(column, ())]

    def put(self, column: str, text: str) -> None:
        """Adds the column if the text needs it."""
        if text and not self.cells(column):
            self.sheet.columns[column] = [self.sheet.add_column(header_of(column))]
        for index, cell in enumerate(self.cells(column)):
            cell.put("" if index else text)

    def put_other(self, header: str, text: str) -> None:
        """As `put`, for one of the team's other columns."""
        if text and header not in self.sheet.others:
            self.sheet.others[header] = self.sheet.add_column(header)
        if header in self.sheet.others:
            Cell(self.sheet, (self.number, self.sheet.others[header])).put(text)

    def remove(self) -> None:
        for column in self.sheet.columns:
            self.put(column, "")
        self.sheet.removed.add(self.number)
