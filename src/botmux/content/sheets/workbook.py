"""Changes cells of an xlsx file in its XML, and recalculates its formulas.

Saving through openpyxl would drop the workbook's charts, and the results of its formulas, which are what a build reads.
"""

import io
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl
from formualizer import recalculate_xlsx_bytes
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.utils.datetime import MAC_EPOCH
from openpyxl.worksheet.cell_range import CellRange

from botmux.content.files.workbooks import number_format
from botmux.content.files.worksheet import Worksheet
from botmux.content.files.writing import cell_text
from botmux.content.sheets.values import number_for
from botmux.content.sheets.worksheet_xml import Position, WorksheetXml, expand, parsed, serialised, tag
from botmux.errors import ContentError
from botmux.messages import tr


@dataclass(frozen=True)
class WorksheetChanges:
    """Rows and columns count from 0. New ones go last and a removed row is left empty, so that no reference moves."""

    worksheet: Worksheet
    cells: Mapping[Position, str]
    added: Sequence[int]
    removed: Collection[int]
    # The row whose formats and formulas the added rows take.
    model_row: int | None = None
    # Whether a text that its cell's format can show as a number or a date is stored as one.
    parses_values: bool = False

    @cached_property
    def old_width(self) -> int:
        return max(map(len, self.worksheet.rows))

    @cached_property
    def width(self) -> int:
        return max([self.old_width, *(column + 1 for _, column in self.cells)])


def _patched_worksheet(data: bytes, source: Any, changes: WorksheetChanges) -> bytes:
    xml = WorksheetXml(data)
    if changes.width > changes.old_width:
        first = min(index for row in changes.worksheet.rows for index, text in enumerate(row) if text)
        xml.widen(first, changes.old_width, changes.width)
    emptied = {(row, column): "" for row in changes.removed for column in {*xml.cells(row), *range(changes.width)}}
    xml.detach(cells := {**changes.cells, **emptied})
    for row in changes.added:
        xml.add_row(row, changes.model_row)
    for (row, column), text in cells.items():
        number = None
        if text and changes.parses_values:
            style = ReadOnlyCell(source, row, column, None, style_id=int(xml.cell(row, column).get("s", 0)))
            number = number_for(text, number_format(style), source.parent.epoch == MAC_EPOCH)
        xml.put(row, column, cell_text(text, row + 1) if number is None else number)
    return serialised(xml.root)


def _grown_table(data: bytes, changes: WorksheetChanges) -> bytes:
    """Takes in the rows added under an Excel table, so that references such as [@Cost] work in them, and the columns
    added beside it, so that they are sorted with it.
    """
    table, added = parsed(data), changes.added
    cells, columns = CellRange(table.get("ref")), table.find(tag("tableColumns"))
    down = right = 0
    if added and added[0] <= cells.max_row <= added[-1] and table.get("totalsRowCount", "0") == "0":
        down = added[-1] + 1 - cells.max_row
    while cells.max_col == changes.old_width and (
        name := changes.cells.get((cells.min_row - 1, cells.max_col + right))
    ):
        if name.casefold() in (column.get("name").casefold() for column in columns):
            break  # Excel reports damage if two columns share a name.
        number = max(int(column.get("id")) for column in columns) + 1
        columns.append(columns.makeelement(tag("tableColumn"), id=str(number), name=name))
        columns.set("count", str(len(columns)))
        right += 1
    for element in (table, *table.iterchildren(tag("autoFilter"))):
        expand(element, right, down)
    return serialised(table)


def _tables_of(archive: ZipFile, part: str) -> list[str]:
    relations = get_dependents(archive, path) if (path := get_rels_path(part)) in archive.namelist() else ()
    return [relation.target for relation in relations if relation.Type.endswith("/table")]


def _drop_calculation_order(parts: dict[str, bytes]) -> None:
    """Excel rebuilds calcChain.xml if it is missing, but reports damage if it lists a formula that was removed."""
    if parts.pop("xl/calcChain.xml", None):
        for name in ("[Content_Types].xml", "xl/_rels/workbook.xml.rels"):
            root = parsed(parts[name])
            root[:] = [item for item in root if not any(v.endswith("calcChain.xml") for v in item.attrib.values())]
            parts[name] = serialised(root)


def recalculated(data: bytes, file: str) -> bytes:
    try:
        result = recalculate_xlsx_bytes(data)
        unknown = [function["name"] for function in result["summary"].get("unknown_functions", ())]
    except Exception as error:  # It raises whatever a workbook leads it to.
        unknown = [str(error)]
    if unknown:
        problem = tr(
            "its formulas cannot be worked out here ({reason}). Change it in Excel, and upload it.", reason=unknown
        )
        raise ContentError(file, problem)
    return bytes(result["bytes"])


def patched_workbook(source: bytes, all_changes: Iterable[WorksheetChanges]) -> bytes:
    """Formulas keep their saved results until the workbook is `recalculated`."""
    book = openpyxl.load_workbook(io.BytesIO(source), read_only=True, keep_links=False)
    with ZipFile(io.BytesIO(source)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
        for changes in all_changes:
            worksheet: Any = book[changes.worksheet.place.sheet]
            part = worksheet._worksheet_path
            parts[part] = _patched_worksheet(parts[part], worksheet, changes)
            parts |= {table: _grown_table(parts[table], changes) for table in _tables_of(archive, part)}
    _drop_calculation_order(parts)
    with ZipFile(data := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return data.getvalue()
