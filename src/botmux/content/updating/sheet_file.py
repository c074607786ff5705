"""A CSV file or workbook read in full, so that some cells can be changed and the rest kept."""

from collections.abc import Sequence
from pathlib import Path

from botmux.content.files.delimited import lenient_rows
from botmux.content.files.folder import WORKBOOK_SUFFIXES, BotFolder
from botmux.content.files.tables import Column, find_table, separator_of
from botmux.content.files.workbooks import read_workbook
from botmux.content.files.worksheet import Worksheet
from botmux.errors import Place


class SheetFile:
    def __init__(self, folder: BotFolder, path: Path, columns: Sequence[Column]) -> None:
        self.path, self.name, self.separator = path, folder.name_of(path), ""
        if path.suffix.lower() in WORKBOOK_SUFFIXES:
            self.worksheets = read_workbook(path, self.name)
        else:
            text, place = folder.read_text(path), Place(self.name)
            self.separator = separator_of(text, columns) or ","
            self.worksheets = [Worksheet(place, False, list(lenient_rows(text, self.separator)))]
        # Each worksheet that is visible and has these columns, with its table.
        self.tables = [
            (one, table)
            for one in self.worksheets
            if not one.hidden and (table := find_table(one.place, one.visible_rows(), columns, one.hidden_columns))
        ]

    @property
    def is_xlsx(self) -> bool:
        """By its first bytes, since a workbook is often misnamed."""
        with self.path.open("rb") as file:
            return not self.separator and file.read(2) == b"PK"
