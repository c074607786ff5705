"""Finds the tables that are drawn with lines."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise, product
from typing import Any

from pdfplumber.table import cells_to_tables, edges_to_intersections, intersections_to_cells, merge_edges
from pdfplumber.utils.geometry import obj_to_edges

from botmux.services.reader.building.formats.pdf.pieces import Phrase, RuledTable

Edge = dict[str, Any]
_TOLERANCE = 3
# A page with more is a drawing, and the search for cells is quadratic.
_MAX_EDGES, _MAX_CROSSINGS = 10_000, 4000


def edges_of(page: Any) -> list[Edge]:
    """The lines that can be seen. The outline of a shaded area is none."""
    shapes = (*page.lines, *page.rects, *page.curves)
    drawn = (shape for shape in shapes if shape["stroke"] or min(shape["width"], shape["height"]) < _TOLERANCE)
    return [edge for shape in drawn for edge in obj_to_edges(shape) if edge["orientation"]]


def _open_sides(across: list[Edge], down: list[Edge]) -> Iterator[Edge]:
    """The outer lines of a table that has lines only between its columns."""
    alike = defaultdict(list)
    for edge in across:
        alike[round(edge["x0"]), round(edge["x1"])].append(edge["top"])
    for (left, right), heights in alike.items():
        inner = [edge for edge in down if left + _TOLERANCE < edge["x0"] < right - _TOLERANCE]
        for top, bottom in pairwise(sorted(heights)):
            if any(edge["top"] - _TOLERANCE < top and bottom < edge["bottom"] + _TOLERANCE for edge in inner):
                side = {"top": top, "bottom": bottom, "height": bottom - top, "orientation": "v", "object_type": "line"}
                yield from (side | {"x0": x, "x1": x} for x in (left, right))


def _merged(edges: list[Edge]) -> list[Edge]:
    merged = merge_edges(edges, _TOLERANCE, _TOLERANCE, _TOLERANCE, _TOLERANCE)
    return [edge for edge in merged if max(edge["x1"] - edge["x0"], edge["bottom"] - edge["top"]) > 2 * _TOLERANCE]


def _has_unruled_rows(rows: list[list[list[Phrase]]]) -> bool:
    """Whether only the header is ruled off, so that each cell below it is a whole column."""
    lines = [len({round(word.middle) for word in cell}) for cell in rows[-1] if cell]
    return len(rows) <= 2 and len(lines) > 1 and min(lines) == max(lines) > 1


def ruled_tables(edges: list[Edge], words: list[Phrase]) -> tuple[list[RuledTable], list[Phrase]]:
    """The tables, with single words in their cells, and the words outside them."""
    edges = _merged(edges) if len(edges) <= _MAX_EDGES else []
    across, down = ([edge for edge in edges if edge["orientation"] == way] for way in "hv")
    if not 0 < len(across) * len(down) <= _MAX_CROSSINGS:
        return [], words
    crossings = edges_to_intersections(_merged([*edges, *_open_sides(across, down)]), _TOLERANCE, _TOLERANCE)
    tables = []
    for boxes in cells_to_tables(intersections_to_cells(crossings)):
        xs, ys = (sorted({box[side] for box in boxes for side in sides}) for sides in ((0, 2), (1, 3)))
        rows: list[list[list[Phrase]]] = [[[] for _ in xs[1:]] for _ in ys[1:]]
        for left, top, right, bottom in boxes:
            cell: list[Phrase] = []
            spans = range(bisect_left(ys, top), bisect_left(ys, bottom)), range(xs.index(left), xs.index(right))
            for row, column in product(*spans):
                rows[row][column] = cell
        table, outside = RuledTable(xs[0], ys[0], xs[-1], ys[-1], rows), []
        for word in words:
            if table.holds(word):
                rows[bisect_right(ys, word.middle) - 1][bisect_right(xs, (word.left + word.right) / 2) - 1].append(word)
            else:
                outside.append(word)
        # A frame round a note or a page has no two cells side by side.
        if any(len({id(cell) for cell in row if cell}) > 1 for row in rows) and not _has_unruled_rows(rows):
            tables.append(table)
            words = outside
    return tables, words
