"""Changes cells of an xlsx file in its XML, and recalculates its formulas.

Saving through openpyxl would drop the workbook's charts, and the results of its formulas, which are what a build reads.
"""

import io
from collections.abc import Iterable
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import openpyxl
from formualizer import recalculate_xlsx_bytes
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.utils.datetime import MAC_EPOCH
from openpyxl.worksheet.cell_range import CellRange

from botmux.content.files.tables import GUARDED
from botmux.content.files.workbooks import number_format
from botmux.content.sheets.merging import Patch
from botmux.content.sheets.values import number_for
from botmux.content.sheets.worksheet_xml import WorksheetXml, parsed, serialised, tag
from botmux.errors import ContentError
from botmux.messages import tr


def _patched_worksheet(data: bytes, source: Any, patch: Patch) -> bytes:
    xml, model = WorksheetXml(data), patch.grid.typical_row
    emptied = {(row, column): "" for row in patch.removed for column in {*xml.cells(row), *patch.grid.places.values()}}
    xml.detach(cells := patch.cells | emptied)
    for row in patch.added if model is not None else ():
        xml.fill_like(row, model or 0)
    for (row, column), text in cells.items():
        style = ReadOnlyCell(source, row, column, None, style_id=int(xml.cell(row, column).get("s", 0)))
        number = number_for(text, number_format(style), source.parent.epoch == MAC_EPOCH) if text else None
        xml.put(row, column, "'" * bool(GUARDED.match(text)) + text if number is None else number)
    return serialised(xml.root)


def _grown_tables(archive: ZipFile, part: str, patch: Patch) -> dict[str, bytes]:
    """Extends Excel tables over the rows added under them, so that references such as [@Cost] work in those rows."""
    grown, relations = {}, get_rels_path(part)
    for relation in get_dependents(archive, relations) if patch.added and relations in archive.namelist() else ():
        if relation.Type.endswith("/table"):
            table = parsed(archive.read(relation.target))
            cells = CellRange(table.get("ref"))
            if patch.added[0] <= cells.max_row <= patch.added[-1] and table.get("totalsRowCount", "0") == "0":
                cells.expand(down=patch.added[-1] + 1 - cells.max_row)
                for element in (table, *table.iterchildren(tag("autoFilter"))):
                    element.set("ref", cells.coord)
                grown[relation.target] = serialised(table)
    return grown


def _drop_calculation_order(parts: dict[str, bytes]) -> None:
    """Excel rebuilds calcChain.xml if it is missing, but reports damage if it lists a formula that was removed."""
    if parts.pop("xl/calcChain.xml", None):
        for name in ("[Content_Types].xml", "xl/_rels/workbook.xml.rels"):
            root = parsed(parts[name])
            root[:] = [item for item in root if not any(v.endswith("calcChain.xml") for v in item.attrib.values())]
            parts[name] = serialised(root)


def _recalculated(data: bytes, file: str) -> bytes:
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


def patched_workbook(source: bytes, file: str, patches: Iterable[Patch], has_formulas: bool) -> bytes:
    """A removed row is left empty, so that no formula's references have to move."""
    book = openpyxl.load_workbook(io.BytesIO(source), read_only=True, keep_links=False)
    with ZipFile(io.BytesIO(source)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
        for patch in patches:
            worksheet: Any = book[patch.grid.worksheet.place.sheet]
            part = worksheet._worksheet_path
            parts |= {part: _patched_worksheet(parts[part], worksheet, patch), **_grown_tables(archive, part, patch)}
    _drop_calculation_order(parts)
    with ZipFile(data := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return _recalculated(data.getvalue(), file) if has_formulas else data.getvalue()
