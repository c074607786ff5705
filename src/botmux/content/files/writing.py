"""Writes sheets that are safe to open in Excel, and that botmux.content.files.tables reads back to the same text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import openpyxl
from openpyxl.cell import Cell, WriteOnlyCell

from botmux.content.files.cells import escaped
from botmux.content.files.tables import FORMULA_SIGNS, GUARDED
from botmux.errors import BotmuxError
from botmux.messages import tr

Rows = Iterable[Sequence[str]]

_FORMULA = re.compile(f"'*[{FORMULA_SIGNS}]")
_EXCEL_CHARACTERS = 32_767


def guarded(text: str) -> str:
    """Prevents CSV injection: text that begins like a formula gets an apostrophe, which the reader removes."""
    return "'" * bool(_FORMULA.match(text)) + text


def csv_bytes(rows: Rows, separator: str = ",") -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=csv.QUOTE_ALL).writerows(rows)
    # Without a BOM, Excel takes UTF-8 for the system's own code page.
    return text.getvalue().encode("utf-8-sig")


def cell_text(text: str, row: int) -> str:
    """What a workbook's cell must hold to be read as `text`."""
    if len(escaped(text)) >= _EXCEL_CHARACTERS:
        raise BotmuxError(tr("row {row} has a longer text than Excel holds. Write CSV.", row=row))
    return "'" * bool(GUARDED.match(text)) + text


def put_text(cell: Cell, text: str, row: int) -> Cell:
    """Formatted as text, so that it stays text when someone edits it."""
    cell.value = escaped(cell_text(text, row))
    cell.data_type, cell.number_format = "s", "@"
    return cell


def _csv(rows: Rows) -> bytes:
    return csv_bytes([guarded(text.strip()) for text in row] for row in rows)


def _xlsx(rows: Rows) -> bytes:
    book, data = openpyxl.Workbook(write_only=True), io.BytesIO()
    sheet = book.create_sheet()
    # All are checked before the first is written, since a sheet that is left half written keeps its temporary file.
    made = [[put_text(WriteOnlyCell(sheet), text.strip(), n) for text in row] for n, row in enumerate(rows, 1)]
    for cells in made:
        sheet.append(cells)
    book.save(data)
    return data.getvalue()


def table_bytes(suffix: str, header: Sequence[str], rows: Rows) -> bytes:
    """A .csv or .xlsx file. Space around a cell's text is dropped, as the reader drops it."""
    if suffix not in (".csv", ".xlsx"):
        raise BotmuxError(tr("a sheet is written as .csv or .xlsx, not as {suffix}.", suffix=suffix))
    return (_csv if suffix == ".csv" else _xlsx)([header, *rows])


def replace_file(path: Path, data: bytes) -> None:
    """Writes the file atomically."""
    partial = path.with_name(f".{path.name}.partial")
    path.parent.mkdir(parents=True, exist_ok=True)
    partial.write_bytes(data)
    partial.replace(path)


def write_table(path: Path, header: Sequence[str], rows: Rows) -> None:
    """As CSV or xlsx, by the path's suffix."""
    replace_file(path, table_bytes(path.suffix.lower(), header, rows))
