"""A wide sheet as rows of named cells."""

from functools import cached_property
from pathlib import Path

from botmux.content.files.folder import BotFolder
from botmux.content.files.tables import Column, Table, cleaned
from botmux.content.files.worksheet import Worksheet
from botmux.content.settings.kg import SheetSettings
from botmux.content.updating.sheet_file import SheetFile
from botmux.errors import ContentError
from botmux.language.folding import fold
from botmux.messages import tr
from botmux.v1.sheets_pb2 import SheetColumn, SheetRow


class Grid:
    """The table of one worksheet. Rows and columns count from 0."""

    def __init__(self, worksheet: Worksheet, table: Table, settings: SheetSettings) -> None:
        self.worksheet, self.places = worksheet, table.names
        name_at = {index: name for name, index in table.names.items()}
        self.subject = name_at[table.indexes[settings.subject][0]]
        self._published = {name_at[index] for indexes in table.indexes.values() for index in indexes}
        below = enumerate((list(map(cleaned, row)) for row in table.rows), table.place.number)
        # A long table may repeat its header.
        self.rows = [number for number, cells in below if any(cells) and cells != table.header]
        # What a new row takes its formats and formulas from. The first or the last may be a subtotal.
        self.typical_row = self.rows[(len(self.rows) - 1) // 2] if self.rows else None

    def text(self, row: int, column: str) -> str:
        return cleaned(self.worksheet.get(row, self.places[column]))

    def is_computed(self, row: int | None, column: str) -> bool:
        return (row, self.places[column]) in self.worksheet.formulas

    def columns(self) -> list[SheetColumn]:
        return [
            SheetColumn(name=name, published=name in self._published, computed=self.is_computed(self.typical_row, name))
            for name in self.places
        ]

    def row(self, row: int) -> SheetRow:
        computed = [column for column in self.places if self.is_computed(row, column)]
        return SheetRow(number=row + 1, cells={name: self.text(row, name) for name in self.places}, computed=computed)

    @cached_property
    def by_subject(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for row in self.rows:
            found.setdefault(self.text(row, self.subject), []).append(row)
        return found

    @cached_property
    def _folded(self) -> list[str]:
        return [fold(" ".join(self.text(row, column) for column in self.places)) for row in self.rows]

    def rows_with(self, words: list[str]) -> list[int]:
        if not words:
            return self.rows
        return [row for row, text in zip(self.rows, self._folded, strict=True) if all(w in text for w in words)]


class WideSheet:
    def __init__(self, folder: BotFolder, path: Path, settings: SheetSettings) -> None:
        headers = dict.fromkeys(filter(None, (settings.subject, settings.aliases, *settings.columns)))
        self.file = SheetFile(folder, path, [Column(header, exact=True) for header in headers])
        self.grids = {
            worksheet.place.sheet: Grid(worksheet, table, settings)
            for worksheet, table in self.file.tables
            if table.indexes[settings.subject]
        }
        if not self.grids:
            raise ContentError(folder.name_of(path), tr("it lacks a column that kg.sheets names in bot.yaml."))
        self.writable = path.suffix.lower() != ".xls" and (self.file.is_xlsx or bool(self.file.separator))
