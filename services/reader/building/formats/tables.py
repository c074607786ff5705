"""Words each row of a table so that it can be understood alone: its cells come with their columns' names."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from botmux.services.reader.building.blocks import MINOR_LEVEL, WIDE, Block, is_question, tidy

# A column's name or a merged cell is repeated in each row, up to this many characters for one and for all columns.
_MAX_REPEATED, _MAX_REPEATED_IN_ROW = 300, 3000
_MAX_HEADER_ROWS = 4
_LONGEST_GROUP_NAME = 60


@dataclass(frozen=True, slots=True, eq=False)
class TableCell:
    """A merged cell is the same object at each position that it covers."""

    text: str
    # Whether it is marked as a header, or is all bold.
    is_header: bool = False
    page: int = 0


Row = Sequence[TableCell]


def _filled(row: Row) -> list[TableCell]:
    return [cell for cell in dict.fromkeys(row) if cell.text]


def _is_marked(row: Row) -> bool:
    return all(cell.is_header for cell in _filled(row))


def _is_banner(row: Row) -> bool:
    return len(row) > 1 and row[0] is row[1] and len(_filled(row)) == 1


def _subdivides(upper: Row, lower: Row) -> bool:
    """Whether the lower row names the columns that the upper one groups."""
    pairs = zip(pairwise(upper), pairwise(lower), strict=False)
    groups = any(a.text and (a is b or not b.text) and c is not d and c.text and d.text for (a, b), (c, d) in pairs)
    return groups and (upper[0] is lower[0] or not lower[0].text or not upper[0].text or _is_marked(lower))


def _header(rows: Sequence[Row]) -> list[list[str]]:
    """The names in each row of the header. A blank in an upper row belongs to the group on its left."""
    if len(rows) < 2 or not (_is_marked(rows[0]) or len(set(rows[0])) > 2 or _subdivides(rows[0], rows[1])):
        return []
    count = 1
    while count < min(len(rows) - 1, _MAX_HEADER_ROWS) and not _is_banner(rows[count]):
        is_second = count == 1 and _is_marked(rows[1]) and not _is_marked(rows[2]) and len(_filled(rows[1])) > 1
        has_figures = any(map(str.isdigit, "".join(cell.text for cell in _filled(rows[count]))))
        if not (_subdivides(rows[count - 1], rows[count]) or (is_second and not has_figures)):
            break
        count += 1
    names = [[cell.text for cell in row] for row in rows[:count]]
    for upper in names[:-1]:
        for column in range(2, len(upper)):
            upper[column] = upper[column] or upper[column - 1]
    return names


def _name(header: list[list[str]], columns: list[int]) -> str:
    """What the header says of all these columns."""
    parts = (set(row[columns[0] : columns[-1] + 1]) for row in header)
    return tidy("\n".join(dict.fromkeys(part.pop() for part in parts if len(part) == 1)))


def _worded(row: Row, above: Row, header: list[list[str]], group: str, limit: int) -> str:
    repeated, cells = set(above), []
    for cell, columns in groupby(range(len(row)), row.__getitem__):
        if cell.text:
            cells.append((_name(header, list(columns))[:limit], cell.text[: limit if cell in repeated else None]))
    is_chinese = any(WIDE.search(name + text) for name, text in cells)
    colon, semicolon = ("：", "；") if is_chinese else (": ", "; ")
    if len(row) == len(cells) == 2:
        cells = [(cells[0][1], cells[1][1])]
    named = (name.rstrip(":：") + colon * bool(name) + text for name, text in cells)
    return semicolon.join(filter(None, (group, *named)))


def table_blocks(table: Sequence[Row]) -> Iterator[Block]:
    rows = [row for row in table if _filled(row)]
    if rows and _is_banner(rows[0]):
        yield Block("text", rows[0][0].text, rows.pop(0)[0].page)
    if not rows:
        return
    limit = min(_MAX_REPEATED, _MAX_REPEATED_IN_ROW // len(rows[0]) + 1)
    header = [[name[:limit] for name in row] for row in _header(rows)]
    rows = rows[len(header) :]
    pairs = [cells[-2:] for cells in map(_filled, rows) if len(cells) == 2 or cells[0].text.isdecimal()]
    questions = [pair for pair in pairs if len(pair) == 2 and is_question(pair[0].text)]
    if questions and len(questions) == len(rows):
        for question, answer in questions:
            yield Block("heading", question.text, question.page, MINOR_LEVEL)
            yield Block("text", answer.text, answer.page)
        yield Block("heading", "", level=MINOR_LEVEL)
        return
    names = (_name(header, [column]) for column in range(len(header[0]) if header else 0))
    yield Block("header", " | ".join(filter(None, dict.fromkeys(names)))[:_MAX_REPEATED], rows[0][0].page)
    group = ""
    for above, row, below in zip([(), *rows], rows, [*rows[1:], ()], strict=False):
        if not _is_banner(row):
            yield Block("row", _worded(row, above, header, group, limit), max(cell.page for cell in row))
        elif below and not _is_banner(below) and len(row[0].text) <= _LONGEST_GROUP_NAME:
            group = row[0].text
        elif row[0] not in above:
            yield Block("row", row[0].text, row[0].page)
