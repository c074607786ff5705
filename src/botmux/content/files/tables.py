"""The one reader of tables: CSV, TSV, xlsx and xls, found by their headers."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from botmux.content.files.folder import BotFolder
from botmux.errors import ContentError, Place
from botmux.language.folding import fold

MAX_CELL_CHARACTERS = 100_000
HEADER_WITHIN_ROWS = 30
FORMULA_SIGNS = "-=+@－＝＋＠"
# An apostrophe that keeps a spreadsheet from running the cell as a formula. It is no part of the text.
GUARDED = re.compile(f"'+[{FORMULA_SIGNS}]")
_SEPARATORS = ",\t;|，"
_HEADER_NOISE = re.compile(r"[\W_]+")
_HEADER_NOTE = re.compile(r"\(.*\)|\d+$")


@dataclass(frozen=True)
class Column:
    """A column that a reader wants. `headers` are its other names; a sheet may have several that `repeat`."""

    name: str
    headers: tuple[str, ...] = ()
    required: bool = True
    repeats: bool = False
    # Whether the header must stand as given, with no note or number after it: "Price" is then not "Price (cost)".
    exact: bool = False


@dataclass(frozen=True, slots=True)
class _Layout:
    """Where each wanted column stands in one sheet."""

    file: str
    sheet: str
    indexes: dict[str, list[int]]


@dataclass(frozen=True, slots=True)
class Record:
    """One row. A column that the sheet lacks reads as empty."""

    _layout: _Layout
    _number: int
    _cells: list[str]

    @property
    def place(self) -> Place:
        return Place(self._layout.file, self._number, sheet=self._layout.sheet)

    def has(self, column: str) -> bool:
        return column in self._layout.indexes

    def all(self, column: str) -> list[str]:
        """The cells of a column that repeats, without the empty ones."""
        cells = self._cells
        return [cells[index] for index in self._layout.indexes.get(column, ()) if index < len(cells) and cells[index]]

    def __getitem__(self, column: str) -> str:
        indexes = self._layout.indexes.get(column)
        return self._cells[indexes[0]] if indexes and indexes[0] < len(self._cells) else ""


def _key(header: str) -> str:
    return _HEADER_NOISE.sub("", fold(header))


def _match_header(cells: Sequence[str], columns: Sequence[Column]) -> dict[str, list[int]] | None:
    exact = [_key(cell) for cell in cells]
    loose = [_key(_HEADER_NOTE.sub("", fold(cell))) for cell in cells]  # 相似问1, "Answer (required)"
    found: dict[str, list[int]] = {}
    for column in columns:
        names = [_key(name) for name in (column.name, *column.headers)]
        free = [index for index in range(len(cells)) if not any(index in taken for taken in found.values())]
        if column.repeats:
            indexes = [index for index in free if exact[index] in names or loose[index] in names]
        else:
            # The earliest name wins, so that `id` is preferred to a running number beside it.
            spellings = (exact,) if column.exact else (exact, loose)
            choices = ([index for index in free if keys[index] == name] for keys in spellings for name in names)
            indexes = next(filter(None, choices), [])
        if indexes:
            found[column.name] = indexes
        elif column.required:
            return None
    return found


def _records(
    layout: _Layout, rows: Iterable[list[str]], header: list[str], start: int, columns: Sequence[Column], typed: bool
) -> Iterator[Record]:
    for number, raw in enumerate(rows, start + 1):
        cells = [cell.replace("\r\n", "\n").replace("\r", "\n").strip() for cell in raw]
        if not any(cells) or cells == header:
            continue
        cells = [cell[1:] if cell[:1] == "'" and GUARDED.match(cell) else cell for cell in cells]
        record = Record(layout, number, cells)
        if typed and any(cells[len(header) :]):
            problem = (
                f"{len(cells)} cells under {len(header)} headers. Put quotes around a text that holds the separator."
            )
            raise ContentError(record.place, problem)
        for column in columns:
            if not column.repeats and len(layout.indexes.get(column.name, ())) > 1:
                if len(set(record.all(column.name))) > 1:
                    raise ContentError(record.place, f"two columns are headed {column.name}. Rename one.")
                cells += [""] * (len(header) - len(cells))
                cells[layout.indexes[column.name][0]] = "".join(record.all(column.name)[:1])
        yield record


def _read_sheet(
    file: str, sheet: str, rows: Iterator[list[str]], columns: Sequence[Column], typed: bool
) -> Iterator[Record] | None:
    for number, header in enumerate(islice(rows, HEADER_WITHIN_ROWS), 1):
        if indexes := _match_header(header, columns):
            return _records(_Layout(file, sheet, indexes), rows, [c.strip() for c in header], number, columns, typed)
    return None


def _csv_rows(file: str, text: str, separator: str, strict: bool) -> Iterator[list[str]]:
    number = 0
    try:
        for row in csv.reader(io.StringIO(text, newline=""), delimiter=separator, strict=strict, skipinitialspace=True):
            number += 1
            yield row
    except csv.Error:
        if strict:
            raise ContentError(
                Place(file, number + 1),
                f"a quote is not closed, or a cell is over {MAX_CELL_CHARACTERS:,} characters. "
                'Inside quotes, write " as "".',
            ) from None


def _no_header(columns: Sequence[Column]) -> str:
    wanted = ", ".join(" or ".join((c.name, *c.headers[:1])) for c in columns if c.required)
    return f"no header row in the first {HEADER_WITHIN_ROWS} rows. It needs the columns: {wanted}."


def read_table(folder: BotFolder, path: Path, columns: Sequence[Column]) -> Iterator[Record]:
    """The rows under the header, of every visible worksheet that has one. Other columns are not read."""
    file = folder.name_of(path)
    if path.suffix.lower() in (".xlsx", ".xls"):
        from botmux.content.files.workbooks import read_workbook  # Slow to import, and a server never needs it.

        sheets = [sheet for sheet in read_workbook(path, file) if any(map(any, sheet.rows))]
        tables = {s.name: _read_sheet(file, s.name, iter(s.rows), columns, False) for s in sheets if not s.hidden}
        if sheets and not any(tables.values()):
            raise ContentError(file, _no_header(columns))
        for sheet in sheets:
            if table := tables.get(sheet.name):
                yield from table
            else:
                reason = "it is hidden." if sheet.hidden else _no_header(columns)
                folder.warn(f"{Place(file, sheet=sheet.name)} was not read: {reason}")
        return
    csv.field_size_limit(MAX_CELL_CHARACTERS)
    text = folder.read_text(path)
    # The separator is the one under which the header appears, so nothing is guessed from the data.
    for separator in _SEPARATORS:
        if _read_sheet(file, "", _csv_rows(file, text, separator, strict=False), columns, True):
            yield from _read_sheet(file, "", _csv_rows(file, text, separator, strict=True), columns, True) or ()
            return
    # An empty file is what a failed export leaves. Building from it would silently drop all that it held.
    raise ContentError(file, _no_header(columns) if text.strip() else "the file is empty. Delete it if that is meant.")
