"""Reads xlsx and xls workbooks as a person sees them: formats applied, merged cells filled."""

import io
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import xlrd
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.cell.text import Text
from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils.datetime import MAC_EPOCH, to_excel
from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.xml.constants import SHARED_STRINGS, SHEET_MAIN_NS
from openpyxl.xml.functions import iterparse

from botmux.content.files.archives import check_unpacked_size
from botmux.content.files.cells import BUILT_IN_FORMATS, shown
from botmux.content.files.worksheet import Worksheet
from botmux.errors import ContentError, Place
from botmux.messages import tr


class _Reader(ExcelReader):
    def read_strings(self) -> None:
        """Overrides openpyxl's version, which drops the escape that tells a typed _x000D_ from a carriage return."""
        if part := self.package.find(SHARED_STRINGS):
            for _, node in iterparse(self.archive.open(part.PartName[1:])):
                if node.tag == f"{{{SHEET_MAIN_NS}}}si":
                    text: Any = Text.from_tree(node)
                    self.shared_strings.append(text.content)
                    node.clear()


class _Parser(WorkSheetParser):
    def parse_cell(self, element: Any) -> Any:
        return {**super().parse_cell(element), "has_formula": element.find(FORMULA_TAG) is not None}


def number_format(cell: ReadOnlyCell) -> str:
    return BUILT_IN_FORMATS.get(cell.style_array.numFmtId) or cell.number_format


def _put(sheet: Worksheet, row: int, column: int, value: object, pattern: str, from_1904: bool) -> None:
    try:
        text = shown(value, pattern, from_1904)
    except (ValueError, ArithmeticError):
        # Excel shows this for a value that does not fit its format, such as a phone number in a column of dates.
        text = "#####"
        sheet.errors.append((row, column))
    if text:
        sheet.put(row, column, text)


def _is_hidden(attributes: Mapping[str, Any], size: str) -> bool:
    return attributes.get("hidden") in ("1", "true") or float(attributes.get(size, 1)) == 0


def _xlsx_sheet(source: Any, archive: ZipFile, file: str) -> Worksheet:
    """Uses openpyxl's parser directly. Its worksheets make an object for each cell of a merged range, which is a
    million for a column, and its read-only ones drop merges, links and what is hidden.
    """
    sheet, epoch = Worksheet(Place(file, sheet=source.title), source.sheet_state != "visible"), source.parent.epoch
    parser = _Parser(archive.open(source._worksheet_path), source._shared_strings, data_only=True)
    for fields in (fields for _, row in parser.parse() for fields in row):
        row, column = fields["row"] - 1, fields["column"] - 1
        if fields.pop("has_formula"):
            sheet.formulas.add((row, column))
        if fields["value"] is None:
            continue
        cell = ReadOnlyCell(source, **fields)
        # The strict form of xlsx spells its dates out.
        value = to_excel(cell.value, epoch) if cell.data_type == "d" else cell.value
        _put(sheet, row, column, value, number_format(cell), epoch == MAC_EPOCH)
        if cell.data_type == "e":
            sheet.errors.append((row, column))
    sheet.hidden_rows = {int(row) - 1 for row, about in parser.row_dimensions.items() if _is_hidden(about, "ht")}
    for about in parser.column_dimensions.values():
        if _is_hidden(about, "width"):
            sheet.hidden_columns.update(range(int(about["min"]) - 1, min(int(about["max"]), 2**14)))
    if links := [link for link in parser.hyperlinks.hyperlink if link.id]:
        targets = {rel.id: rel.Target for rel in get_dependents(archive, get_rels_path(source._worksheet_path))}
        for link in links:
            top, bottom, left, right = _bounds(CellRange(link.ref))
            for row, cells in enumerate(sheet.rows[top:bottom], top):
                for column in range(left, min(right, len(cells))):
                    sheet.link(row, column, targets.get(link.id))
    sheet.fill_merged(map(_bounds, parser.merged_cells.mergeCell if parser.merged_cells else ()))
    return sheet


def _bounds(cells: CellRange) -> tuple[int, int, int, int]:
    return cells.min_row - 1, cells.max_row, cells.min_col - 1, cells.max_col


def read_xlsx(data: bytes, file: str) -> list[Worksheet]:
    with ZipFile(io.BytesIO(data)) as archive, warnings.catch_warnings(action="ignore"):
        check_unpacked_size(archive, file)
        (reader := _Reader(io.BytesIO(data), read_only=True, keep_links=False)).read()
        return [_xlsx_sheet(source, archive, file) for source in reader.wb.worksheets]


def _xls(data: bytes, file: str) -> Iterator[Worksheet]:
    book = xlrd.open_workbook(file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO())
    for source in book.sheets():
        sheet = Worksheet(Place(file, sheet=source.name), bool(source.visibility))
        for row, cells in enumerate(source.get_rows()):
            for column, cell in enumerate(cells):
                value = bool(cell.value) if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value
                if cell.ctype == xlrd.XL_CELL_ERROR:
                    value = xlrd.error_text_from_code[value]
                    sheet.errors.append((row, column))
                key = book.xf_list[cell.xf_index].format_key
                pattern = book.format_map[key].format_str or BUILT_IN_FORMATS.get(key, "General")
                _put(sheet, row, column, value, pattern, bool(book.datemode))
                if link := source.hyperlink_map.get((row, column)):
                    sheet.link(row, column, link.url_or_path if link.type == "url" else None)
        sheet.hidden_rows = {row for row, about in source.rowinfo_map.items() if about.hidden}
        sheet.hidden_columns = {column for column, about in source.colinfo_map.items() if about.hidden}
        sheet.fill_merged(source.merged_cells)
        yield sheet


def read_workbook(path: Path, file: str) -> list[Worksheet]:
    """The worksheets that hold anything."""
    data = path.read_bytes()
    try:
        # By the first bytes: an xls file may have a zip archive inside it, which holds its theme.
        sheets = [sheet for sheet in (read_xlsx if data.startswith(b"PK") else _xls)(data, file) if sheet.rows]
    except ContentError:
        raise
    except Exception as error:  # Both libraries raise whatever a damaged file leads them to.
        raise ContentError(
            file,
            tr(
                "the workbook cannot be opened ({error}). Save it again as .xlsx or .csv, with no password.",
                error=error,
            ),
        ) from None
    for sheet in sheets:
        for row, column in sheet.errors:
            if not (sheet.hidden or row in sheet.hidden_rows or column in sheet.hidden_columns):
                place = replace(sheet.place, number=row + 1)
                raise ContentError(place, tr("a cell shows the error {error}.", error=sheet.get(row, column)))
    return sheets
