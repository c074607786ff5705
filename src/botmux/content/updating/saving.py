"""Writes patched sheets back, keeping the rest of their file."""

import io
from collections.abc import Iterator, Sequence

import openpyxl

from botmux.content.files.tables import cleaned
from botmux.content.files.workbooks import read_xlsx
from botmux.content.files.worksheet import DateText, Worksheet
from botmux.content.files.writing import csv_bytes, guarded, put_text
from botmux.content.sheets.workbook import WorksheetChanges, patched_workbook, recalculated
from botmux.content.sheets.worksheet_xml import Position
from botmux.content.updating.patched_sheet import Cell, PatchedSheet
from botmux.content.updating.sheet_file import SheetFile
from botmux.errors import ContentError


def delimited_bytes(sheet: PatchedSheet, separator: str) -> bytes:
    def cell(row: int, column: int) -> str:
        changed = sheet.changes.get((row, column))
        return sheet.worksheet.get(row, column) if changed is None else guarded(changed)

    kept = (row for row in range(sheet.height) if row not in sheet.removed)
    return csv_bytes(([cell(row, column) for column in range(sheet.width)] for row in kept), separator)


def _read_cells(sheet: PatchedSheet) -> Iterator[tuple[Position, str]]:
    """The cells that botmux reads, each with the plain text that means the same. A date as shown may lack its year."""
    for name, columns in sheet.columns.items():
        for place in ((row, column) for row in range(sheet.height) for column in columns):
            text = Cell(sheet, place).text
            yield place, text.iso if isinstance(text, DateText) and name in ("from", "until") else text


def _converted(worksheets: Sequence[Worksheet], sheets: Sequence[PatchedSheet]) -> bytes:
    """For a file that is not xlsx. Its texts are kept and what is hidden stays so, but its formats are lost."""
    book, data = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.worksheets[0])
    for worksheet in worksheets:
        target = book.create_sheet(worksheet.place.sheet or None)
        target.sheet_state = "hidden" if worksheet.hidden else "visible"
        cells = {(row, column): text for row, texts in enumerate(worksheet.rows) for column, text in enumerate(texts)}
        for sheet in (sheet for sheet in sheets if sheet.worksheet is worksheet):
            cells |= dict(_read_cells(sheet)) | sheet.changes
            cells = {place: text for place, text in cells.items() if place[0] not in sheet.removed}
        for (row, column), text in cells.items():
            put_text(target.cell(row + 1, column + 1), text, row + 1)
        for row in worksheet.hidden_rows:
            target.row_dimensions[row + 1].hidden = row < len(worksheet.rows)
        for column in worksheet.hidden_columns:
            target.column_dimensions[openpyxl.utils.get_column_letter(column + 1)].hidden = True
    book.save(data)
    return data.getvalue()


def _worksheets_in(data: bytes, file: SheetFile) -> dict[str, Worksheet]:
    return {one.place.sheet: one for one in read_xlsx(data, file.name)}


def _can_recalculate(source: bytes, file: SheetFile) -> bool:
    """Only if that reproduces the saved results of the unchanged workbook, so that an export alters no other value."""
    try:
        results = _worksheets_in(recalculated(source, file.name), file)
    except ContentError:
        return False
    return all(results[saved.place.sheet].rows == saved.rows for saved in file.worksheets)


def _patched(file: SheetFile, sheets: Sequence[PatchedSheet]) -> bytes:
    source = file.path.read_bytes()
    recalculates = any(one.formulas for one in file.worksheets) and _can_recalculate(source, file)

    def written() -> bytes:
        changes = (
            WorksheetChanges(one.worksheet, one.changes, range(len(one.worksheet.rows), one.height), one.removed)
            for one in sheets
        )
        data = patched_workbook(source, changes)
        return recalculated(data, file.name) if recalculates else data

    # An edit must not change another entry, as it would through a formula that refers to the edited cell. Such a
    # cell gets its text instead. Without recalculating, that could be any formula.
    results, is_done = _worksheets_in(data := written(), file), True
    for sheet in sheets:
        result = results[sheet.worksheet.place.sheet]
        for place, text in _read_cells(sheet):
            is_doubtful = not recalculates and place in result.formulas and text
            if is_doubtful or cleaned(result.get(*place)) != Cell(sheet, place).text:
                sheet.changes[place], is_done = text, False
    return data if is_done else written()


def workbook_bytes(file: SheetFile, sheets: Sequence[PatchedSheet]) -> bytes:
    """As xlsx. A removed row is left empty."""
    return _patched(file, sheets) if file.is_xlsx else _converted(file.worksheets, sheets)
