"""The one reader of tables: CSV, TSV, xlsx and xls, found by their headers."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, islice
from pathlib import Path

from botmux.content.files.delimited import SEPARATORS, checked_rows, lenient_rows
from botmux.content.files.folder import WORKBOOK_SUFFIXES, BotFolder
from botmux.content.files.worksheet import DateText, Worksheet
from botmux.errors import ContentError, Place
from botmux.language.folding import fold
from botmux.messages import tr

HEADER_WITHIN_ROWS = 30
FORMULA_SIGNS = "-=+@－＝＋＠"
# An apostrophe that keeps a spreadsheet from running the cell as a formula. It is no part of the text.
GUARDED = re.compile(f"'+[{FORMULA_SIGNS}]")
_MAX_NAMED = 20
_HEADER_NOISE = re.compile(r"[\W_]+")
_HEADER_NOTE = re.compile(r"\(.*\)|\d+$")


@dataclass(frozen=True)
class Column:
    """A column that a reader wants. `headers` are its other names. If it `repeats`, a sheet may have it many times."""

    name: str
    headers: tuple[str, ...] = ()
    required: bool = True
    repeats: bool = False
    # Whether the header may have no note or number after it, so that "Price" does not match "Price (cost)".
    exact: bool = False
    # For a column that is never shown to users. Hiding it must not lift a limit or change an id.
    even_if_hidden: bool = False
    # Whether a second column with this header counts among the other columns, instead of being an error.
    first_only: bool = False


@dataclass(frozen=True, slots=True)
class Table:
    # The header row.
    place: Place
    header: list[str]
    # The indexes of each wanted column that was found. The list is empty if the column is hidden.
    indexes: dict[str, list[int]]
    rows: Iterator[list[str]]
    # The index of every visible column, by its header. `others` has those among them that the reader did not ask for.
    names: dict[str, int]
    others: dict[str, int]


@dataclass(frozen=True, slots=True)
class Record:
    """One row. A column that the sheet lacks reads as empty."""

    table: Table
    _number: int
    _cells: list[str]

    @property
    def place(self) -> Place:
        return Place(self.table.place.file, self._number, sheet=self.table.place.sheet)

    def has(self, column: str) -> bool:
        return column in self.table.indexes

    def all(self, column: str) -> list[str]:
        """The cells of a column that repeats, without the empty ones."""
        cells = self._cells
        return [cells[index] for index in self.table.indexes.get(column, ()) if index < len(cells) and cells[index]]

    def others(self) -> dict[str, str]:
        """The non-empty cells of the columns that the reader did not ask for, by header."""
        cells = self._cells
        return {name: cells[index] for name, index in self.table.others.items() if index < len(cells) and cells[index]}

    def keyword(self, column: str) -> str:
        """A cell that holds one of a few fixed words, in whatever case or width, and with or without a full stop."""
        cell = self[column]
        return cell and fold(cell).strip(" .!。\N{VARIATION SELECTOR-16}")

    def date(self, column: str) -> str:
        """The cell, or its full ISO date if it is a workbook's date, whose format may hide the year."""
        cell = self[column]
        return cell.iso if isinstance(cell, DateText) else cell

    def __getitem__(self, column: str) -> str:
        indexes = self.table.indexes.get(column)
        return self._cells[indexes[0]] if indexes and indexes[0] < len(self._cells) else ""


def _key(header: str) -> str:
    return _HEADER_NOISE.sub("", fold(header))


def _match_header(
    cells: Sequence[str], columns: Sequence[Column], hidden: Collection[int]
) -> dict[str, list[int]] | None:
    exact = [_key(cell) for cell in cells]
    loose = [_key(_HEADER_NOTE.sub("", fold(cell))) for cell in cells]  # 相似问1, "Answer (required)"

    def find(column: Column, among: list[int]) -> list[int]:
        names = [_key(name) for name in (column.name, *column.headers)]
        if column.repeats:
            return [index for index in among if exact[index] in names or loose[index] in names]
        # The earliest name wins, so that `id` is preferred to a running number beside it.
        spellings = (exact,) if column.exact else (exact, loose)
        choices = ([index for index in among if keys[index] == name] for keys in spellings for name in names)
        return next(filter(None, choices), [])[: 1 if column.first_only else None]

    found: dict[str, list[int]] = {}
    for column in columns:
        free = [index for index in range(len(cells)) if not any(index in taken for taken in found.values())]
        if find(column, free):
            found[column.name] = find(column, [i for i in free if column.even_if_hidden or i not in hidden])
        elif column.required:
            return None
    return found


def cleaned(cell: str) -> str:
    if isinstance(cell, DateText):
        return cell
    text = cell.replace("\r\n", "\n").replace("\r", "\n").strip()
    return text[1:] if text[:1] == "'" and GUARDED.match(text) else text


def _records(table: Table, columns: Sequence[Column]) -> Iterator[Record]:
    header = table.header
    for number, raw in enumerate(table.rows, table.place.number + 1):
        cells = list(map(cleaned, raw))
        if not any(cells) or cells == header:
            continue
        record = Record(table, number, cells)
        if not table.place.sheet and any(cells[len(header) :]):
            problem = tr(
                "{count} {count:cell|cells} under {header} {header:header|headers}. Put quotes around a text that"
                " holds the separator.",
                count=len(cells),
                header=len(header),
            )
            raise ContentError(record.place, problem)
        for column in columns:
            if not column.repeats and len(table.indexes.get(column.name, ())) > 1:
                if len(set(record.all(column.name))) > 1:
                    raise ContentError(record.place, tr("two columns are headed {name}. Rename one.", name=column.name))
                cells += [""] * (len(header) - len(cells))
                cells[table.indexes[column.name][0]] = "".join(record.all(column.name)[:1])
        yield record


def _names(header: Sequence[str], hidden: Collection[int]) -> dict[str, int]:
    """The visible columns' indexes, by header. A repeated header gets a suffix: " (2)", " (3)" and so on."""
    names, seen = {}, Counter[str]()
    for index, name in enumerate(" ".join(cell.split()) for cell in header):
        if name and index not in hidden:
            seen[name] += 1
            names[f"{name} ({seen[name]})" if seen[name] > 1 else name] = index
    return names


def find_table(
    place: Place, rows: Iterator[list[str]], columns: Sequence[Column], hidden_columns: Collection[int] = ()
) -> Table | None:
    for number, header in enumerate(islice(rows, HEADER_WITHIN_ROWS), 1):
        if indexes := _match_header(header, columns, hidden_columns):
            names, wanted = _names(cells := list(map(cleaned, header)), hidden_columns), set().union(*indexes.values())
            others = {name: index for name, index in names.items() if index not in wanted}
            return Table(replace(place, number=number), cells, indexes, rows, names, others)
    return None


def separator_of(text: str, columns: Sequence[Column]) -> str:
    """The one with which the header is found, so that nothing is guessed from the data. Empty if there is none."""
    return next((one for one in SEPARATORS if find_table(Place(""), lenient_rows(text, one), columns)), "")


def _no_header(columns: Sequence[Column]) -> str:
    wanted = [tr("{names:or}", names=(c.name, *c.headers[:1])) for c in columns if c.required]
    return tr(
        "no header row in the first {header_within_rows} rows. It needs the columns: {wanted}.",
        header_within_rows=HEADER_WITHIN_ROWS,
        wanted=wanted,
    )


def _runs(indexes: Iterable[int], name: Callable[[int], str]) -> str:
    """Lists zero-based indexes as one-based ranges, such as "3, 7-9"."""
    runs = ([index for _, index in run] for _, run in groupby(enumerate(indexes), lambda pair: pair[1] - pair[0]))
    named = ["-".join(dict.fromkeys((name(run[0] + 1), name(run[-1] + 1)))) for run in runs]
    return ", ".join(named[:_MAX_NAMED]) + tr(" and more") * (len(named) > _MAX_NAMED)


def _warn_of_hidden(folder: BotFolder, sheet: Worksheet, read: Collection[int]) -> None:
    from openpyxl.utils import get_column_letter

    if rows := [number for number in sorted(sheet.hidden_rows) if any(map(any, sheet.rows[number : number + 1]))]:
        folder.warn(
            tr(
                "{place}: hidden, filtered or collapsed rows were left out: {runs}.",
                place=sheet.place,
                runs=_runs(rows, str),
            )
        )
    unread = sheet.hidden_columns.difference(read)
    if columns := unread and {i for row in sheet.rows for i, cell in enumerate(row) if cell and i in unread}:
        folder.warn(
            tr(
                "{place}: hidden columns were left out: {runs}.",
                place=sheet.place,
                runs=_runs(sorted(columns), get_column_letter),
            )
        )


def _read_worksheets(folder: BotFolder, sheets: list[Worksheet], columns: Sequence[Column]) -> Iterator[Record]:
    visible = [sheet for sheet in sheets if not sheet.hidden]
    tables = {s.place: find_table(s.place, s.visible_rows(), columns, s.hidden_columns) for s in visible}
    if sheets and not any(tables.values()):
        hides = any(sheet.hidden or sheet.hidden_rows for sheet in sheets)
        problem = _no_header(columns) + tr(" Hidden rows and worksheets are not read.") * hides
        raise ContentError(sheets[0].place.file, problem)
    for sheet in sheets:
        if table := tables.get(sheet.place):
            _warn_of_hidden(folder, sheet, [index for indexes in table.indexes.values() for index in indexes])
            yield from _records(table, columns)
        else:
            folder.warn(
                tr(
                    "{place} was not read: {reason}",
                    place=sheet.place,
                    reason=tr("it is hidden.") if sheet.hidden else _no_header(columns),
                )
            )


def read_table(folder: BotFolder, path: Path, columns: Sequence[Column]) -> Iterator[Record]:
    """The visible rows under the header, of every visible worksheet that has one."""
    file = folder.name_of(path)
    if path.suffix.lower() in WORKBOOK_SUFFIXES and path.stat().st_size:
        from botmux.content.files.workbooks import read_workbook  # Slow to import, and a server never needs it.

        folder.check_size(path)
        yield from _read_worksheets(folder, read_workbook(path, file), columns)
        return
    text = folder.read_text(path)
    separator = separator_of(text, columns)
    if separator and (table := find_table(Place(file), checked_rows(text, separator, file, folder.warn), columns)):
        yield from _records(table, columns)
        return
    # An empty file is what a failed export leaves. Building from it would silently drop all that it held.
    raise ContentError(
        file, _no_header(columns) if text.strip() else tr("the file is empty. Delete it if that is meant.")
    )
