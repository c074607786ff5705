"""One worksheet's XML. Rows and columns count from 0."""

from collections.abc import Collection, Iterator
from copy import deepcopy
from typing import Any

from lxml import etree
from openpyxl.formula.translate import Translator
from openpyxl.utils.cell import coordinate_to_tuple, get_column_letter, range_boundaries
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.xml.constants import SHEET_MAIN_NS, XML_NS

from botmux.content.files.cells import escaped

Element = Any
Position = tuple[int, int]


def tag(name: str) -> str:
    return f"{{{SHEET_MAIN_NS}}}{name}"


def parsed(data: bytes) -> Element:
    return etree.fromstring(data, etree.XMLParser(resolve_entities=False, huge_tree=True))


def serialised(root: Element) -> bytes:
    return bytes(etree.tostring(root, xml_declaration=True, encoding="UTF-8", standalone=True))


def expand(element: Element, right: int, down: int = 0) -> None:
    (cells := CellRange(element.get("ref"))).expand(right=right, down=down)
    element.set("ref", cells.coord)


def _name(row: int, column: int) -> str:
    return f"{get_column_letter(column + 1)}{row + 1}"


def _column_of(cell: Element) -> int:
    return coordinate_to_tuple(cell.get("r"))[1] - 1


def _drop(element: Element) -> None:
    """Removes an element, and also its parent if that is then empty, which the schema forbids."""
    (parent := element.getparent()).remove(element)
    parent.attrib.pop("count", None)
    if not len(parent):
        parent.getparent().remove(parent)


class WorksheetXml:
    def __init__(self, data: bytes) -> None:
        self.root = parsed(data)
        self._data, number = self.root.find(tag("sheetData")), -1
        self._rows: dict[int, Element] = {}
        for row in self._data:
            number = int(row.get("r", number + 2)) - 1  # The `r` attribute is optional.
            self._rows[number] = row
        for extent in self.root.findall(tag("dimension")):
            self.root.remove(extent)

    def cells(self, row: int) -> dict[int, Element]:
        """A row's cells, by column. A missing row is created."""
        if row not in self._rows:
            self._rows[row] = etree.Element(tag("row"), r=str(row + 1))
            self._rows[next(above for above in range(row - 1, -1, -1) if above in self._rows)].addnext(self._rows[row])
        self._rows[row].attrib.pop("spans", None)
        found, column = {}, -1
        for cell in self._rows[row].iterchildren(tag("c")):
            column = _column_of(cell) if cell.get("r") else column + 1
            cell.set("r", _name(row, column))
            found[column] = cell
        return found

    def cell(self, row: int, column: int) -> Element:
        if column not in (cells := self.cells(row)):
            cells[column] = etree.Element(tag("c"), r=_name(row, column))
            self._rows[row].insert(sorted(cells).index(column), cells[column])
        return cells[column]

    def put(self, row: int, column: int, value: str | float) -> None:
        """The cell keeps its style."""
        cell = self.cell(row, column)
        self._unshare(cell)
        cell[:] = []
        for name in set(cell.attrib) - {"r", "s"}:
            del cell.attrib[name]
        if not isinstance(value, str):
            etree.SubElement(cell, tag("v")).text = f"{value:.15g}"
        elif value:
            cell.set("t", "inlineStr")
            text = etree.SubElement(etree.SubElement(cell, tag("is")), tag("t"), {f"{{{XML_NS}}}space": "preserve"})
            text.text = escaped(value)

    def add_row(self, row: int, model: int | None) -> None:
        """Makes the row visible, with the styles and the formulas of `model`."""
        self.cells(row)
        for column, source in self.cells(model).items() if model is not None else ():
            self._unshare(source)
            cell, formula = self.cell(row, column), source.find(tag("f"))
            cell.set("s", source.get("s", "0"))
            if formula is not None:
                self.put(row, column, "")
                cell.append(copy := deepcopy(formula))
                copy.text = _moved(formula.text, source, cell)
                if copy.get("ref"):
                    copy.set("ref", cell.get("r"))
        self._rows[row].attrib.pop("hidden", None)

    def widen(self, first: int, old_width: int, width: int) -> None:
        """Extends what spans the table over its new columns. A banner would otherwise read as a row, and sorting by
        the filter would leave those columns behind.
        """
        for element in (*self.root.iterfind(f"*/{tag('mergeCell')}"), *self.root.iterfind(tag("autoFilter"))):
            left, _, right, _ = (bound or 0 for bound in range_boundaries(element.get("ref")))
            if left - 1 <= first < old_width - 1 < right < width:
                expand(element, width - right)

    def detach(self, changing: Collection[Position]) -> None:
        """Splits the merged cells that are about to change, so that the others keep their text, and drops links."""
        for merge, (first, *others) in list(self._ranges("mergeCell", changing)):
            source = self.cell(*first)
            self._unshare(source)
            for cell in (self.cell(*position) for position in others):
                cell.attrib.update({**source.attrib, "r": cell.get("r")})
                cell[:] = map(deepcopy, source)
            _drop(merge)
        for link, _ in list(self._ranges("hyperlink", changing)):
            _drop(link)

    def _ranges(self, name: str, touching: Collection[Position]) -> Iterator[tuple[Element, list[Position]]]:
        last = max([*self._rows, *(row for row, _ in touching)])
        for element in self.root.iterfind(f"*/{tag(name)}"):
            left, top, right, bottom = (bound or 1 for bound in range_boundaries(element.get("ref")))
            positions = [(r, c) for r in range(top - 1, min(bottom, last + 1)) for c in range(left - 1, right)]
            if any(position in touching for position in positions):
                yield element, positions

    def _unshare(self, cell: Element) -> None:
        """Expands a shared formula, which only its first cell stores, so that any of its cells can be changed."""
        if (own := cell.find(tag("f"))) is None or own.get("t") != "shared":
            return
        group = [f for f in self._data.iter(tag("f")) if f.get("t") == "shared" and f.get("si") == own.get("si")]
        first = next(formula for formula in group if formula.text)
        translator = Translator(f"={first.text}", first.getparent().get("r"))
        for formula in group:
            formula.text = translator.translate_formula(formula.getparent().get("r"))[1:]
            formula.attrib.clear()


def _moved(formula: str, source: Element, target: Element) -> str:
    return str(Translator(f"={formula}", source.get("r")).translate_formula(target.get("r")))[1:]
