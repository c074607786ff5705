"""Writes patched sheets back, keeping the rest of their file."""

import io
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import openpyxl

from botmux.content.files.worksheet import DateText, Worksheet
from botmux.content.files.writing import csv_bytes, guarded, put_text
from botmux.content.updating.patched_sheet import Cell, PatchedSheet


def delimited_bytes(sheet: PatchedSheet, separator: str) -> bytes:
    def cell(row: int, column: int) -> str:
        changed = sheet.changes.get((row, column))
        return sheet.worksheet.get(row, column) if changed is None else guarded(changed)

    kept = (row for row in range(sheet.height) if row not in sheet.removed)
    return csv_bytes(([cell(row, column) for column in range(sheet.width)] for row in kept), separator)


def _book_of(worksheets: Sequence[Worksheet]) -> Any:
    """For a file that is not xlsx. Its texts are kept and what is hidden stays so, but its formats are lost."""
    book = openpyxl.Workbook()
    book.remove(book.worksheets[0])
    for worksheet in worksheets:
        target = book.create_sheet(worksheet.place.sheet or None)
        target.sheet_state = "hidden" if worksheet.hidden else "visible"
        for row, texts in enumerate(worksheet.rows):
            for column, text in enumerate(texts):
                put_text(target.cell(row + 1, column + 1), text, row + 1)
        for row in worksheet.hidden_rows:
            target.row_dimensions[row + 1].hidden = True
        for column in worksheet.hidden_columns:
            target.column_dimensions[openpyxl.utils.get_column_letter(column + 1)].hidden = True
    return book


def _values_to_fix(sheet: PatchedSheet, target: Any, is_copy: bool) -> Iterator[tuple[tuple[int, int], str]]:
    """The cells to write as plain text: openpyxl drops formulas' results, and a date as shown may lack its year."""
    for name, columns in sheet.columns.items():
        for place in ((row, column) for row in range(len(sheet.worksheet.rows)) for column in columns):
            text, is_formula = Cell(sheet, place).text, target.cell(place[0] + 1, place[1] + 1).data_type == "f"
            if text and (is_copy or is_formula):
                yield place, text.iso if isinstance(text, DateText) and name in ("from", "until") else text


def _settle_merges(sheet: PatchedSheet, target: Any) -> None:
    """A merged cell that changes is split. A banner across the table is widened with it, or it would read as a row."""
    old_width = max(map(len, sheet.worksheet.rows))
    first = min(index for row in sheet.worksheet.rows for index, text in enumerate(row) if text)
    for merged in list(target.merged_cells.ranges):
        rows, columns = range(merged.min_row - 1, min(merged.max_row, sheet.height)), merged.bounds[::2]
        places = [(row, column) for row in rows for column in range(columns[0] - 1, min(columns[1], sheet.width))]
        if columns[0] - 1 <= first < old_width - 1 < columns[1]:
            merged.expand(right=max(0, sheet.width - columns[1]))
        elif any(place in sheet.changes for place in places):
            target.unmerge_cells(merged.coord)
            sheet.changes |= {place: Cell(sheet, place).text for place in places}


def _patch(sheet: PatchedSheet, target: Any, is_copy: bool) -> None:
    _settle_merges(sheet, target)
    merged = {cell for cells in target.merged_cells.ranges for cell in cells.top}
    emptied = {(row, column): "" for row in sheet.removed for column in range(sheet.width)}
    unshared = {(row, column): "" for row, column in emptied if (row + 1, column + 1) not in merged}
    for (row, column), text in (dict(_values_to_fix(sheet, target, is_copy)) | unshared | sheet.changes).items():
        if not isinstance(cell := target.cell(row + 1, column + 1), openpyxl.cell.MergedCell):
            cell.hyperlink = None
            put_text(cell, text, row + 1)
    for row in range(len(sheet.worksheet.rows), sheet.height):
        target.row_dimensions[row + 1].hidden = False


def workbook_bytes(path: Path, worksheets: Sequence[Worksheet], sheets: Sequence[PatchedSheet]) -> bytes:
    """As xlsx. A removed row is left empty."""
    source, data = path.read_bytes(), io.BytesIO()
    is_copy = not (worksheets[0].place.sheet and source.startswith(b"PK"))
    book = _book_of(worksheets) if is_copy else openpyxl.load_workbook(io.BytesIO(source), rich_text=True)
    for sheet in sheets:
        _patch(sheet, book[name] if (name := sheet.worksheet.place.sheet) else book.worksheets[0], is_copy)
    book.save(data)
    return data.getvalue()
