"""Reads xlsx and xls workbooks as a person sees them: formats applied, merged cells filled."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Context, Decimal
from pathlib import Path

import openpyxl
import xlrd

from botmux.errors import ContentError, Place

MAX_UNPACKED_BYTES = 2 * 2**30
_DIGITS = re.compile(r"[#0][#0,]*(?:\.([#0]*))?")
_LITERAL = re.compile(r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].')


@dataclass(frozen=True)
class Worksheet:
    name: str
    hidden: bool
    rows: list[list[str]]


def _literal(part: str) -> str:
    return _LITERAL.sub(lambda match: match[1] or match[2] or match[3] or "", part)


def _shown_number(value: float, pattern: str) -> str:
    number = Decimal(f"{value:.15g}")
    sections = pattern.split(";")
    if value < 0 and len(sections) > 1:
        number, sections = -number, sections[1:]
    masked = _LITERAL.sub(lambda match: " " * len(match[0]), sections[0])
    digits = _DIGITS.search(masked)
    if not digits or re.search(r"[Ee][+-]|[/?]|[#0]", masked[digits.end() :]):
        before, general, after = sections[0].partition("General")
        return _literal(before) + f"{number:f}" + _literal(after) if general else f"{Decimal(f'{value:.15g}'):f}"
    decimals = digits[1] or ""
    rounded = abs(number * (100 if "%" in masked else 1)).quantize(
        Decimal(1).scaleb(-len(decimals)), ROUND_HALF_UP, Context(prec=400)
    )
    whole, _, fraction = f"{rounded:{',' if ',' in digits[0] else ''}f}".partition(".")
    fraction = fraction.rstrip("0").ljust(decimals.count("0"), "0")
    text = whole.zfill(digits[0].partition(".")[0].count("0")) + (f".{fraction}" if fraction else "")
    before, after = _literal(sections[0][: digits.start()]), _literal(sections[0][digits.end() :])
    return ("-" if number < 0 else "") + before + text + after


def _shown_moment(value: datetime.datetime, pattern: str) -> str:
    # Excel shows most dates in the reader's locale, so there is no one spelling to keep. ISO's is not ambiguous.
    date = f"{value.year}年{value.month}月{value.day}日" if "年" in pattern else value.date().isoformat()
    time = value.strftime("%H:%M:%S").removesuffix(":00")
    codes = _LITERAL.sub("", pattern.lower())
    if "h" not in codes:
        return date
    return f"{date} {time}" if "d" in codes else time


def shown(value: object, pattern: str) -> str:
    """A cell's value under its number format."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _shown_number(value, pattern)
    if isinstance(value, datetime.datetime):
        return _shown_moment(value, pattern)
    if isinstance(value, datetime.time):
        return value.strftime("%H:%M:%S").removesuffix(":00")
    return "" if value is None else str(value).replace("_x000D_", "")


def _fill_merged(rows: list[list[str]], ranges: Iterable[tuple[int, int, int, int]]) -> list[list[str]]:
    used = [index for row in rows for index, cell in enumerate(row) if cell]
    first, last = min(used, default=0), max(used, default=0)
    for top, bottom, left, right in ranges:
        if top >= len(rows) or left >= len(rows[top]):
            continue
        # A cell across the whole table is a title or a banner between groups of rows.
        value = "" if left <= first < last < right else rows[top][left]
        for row in rows[top:bottom]:
            end = min(right, last + 1)
            row += [""] * (end - len(row))
            row[left:end] = [value] * (end - left)
    return rows


def _xlsx(data: bytes, file: str) -> Iterator[Worksheet]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise ContentError(file, f"unpacked, the workbook is over the limit of {MAX_UNPACKED_BYTES >> 30} GB.")
    with warnings.catch_warnings(action="ignore"):
        book = openpyxl.load_workbook(io.BytesIO(data), data_only=True)
    for sheet in book.worksheets:
        rows: list[list[str]] = []
        # Only the cells that exist: one stray format in the last row and column would make iter_rows visit 17 billion.
        for (row, column), cell in sorted(sheet._cells.items()):
            if text := shown(cell.value, cell.number_format):
                if cell.data_type == "e":
                    raise ContentError(Place(file, row, sheet=sheet.title), f"a cell shows the error {text}.")
                link = cell.hyperlink.target if cell.hyperlink else None
                rows += [[] for _ in range(row - len(rows))]
                rows[-1] += [""] * (column - 1 - len(rows[-1])) + [_with_link(text, link)]
        merged = [(r.min_row - 1, r.max_row, r.min_col - 1, r.max_col) for r in sheet.merged_cells.ranges]
        yield Worksheet(sheet.title, sheet.sheet_state != "visible", _fill_merged(rows, merged))


def _xls(data: bytes, file: str) -> Iterator[Worksheet]:
    book = xlrd.open_workbook(file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO())
    for sheet in book.sheets():
        rows: list[list[str]] = [[] for _ in range(sheet.nrows)]
        for number, row in enumerate(rows):
            for column, cell in enumerate(sheet.row(number)):
                value = cell.value
                if cell.ctype == xlrd.XL_CELL_ERROR:
                    raise ContentError(Place(file, number + 1, sheet=sheet.name), "a cell shows an error.")
                if cell.ctype == xlrd.XL_CELL_DATE:
                    value = xlrd.xldate_as_datetime(value, book.datemode)
                elif cell.ctype == xlrd.XL_CELL_BOOLEAN:
                    value = bool(value)
                pattern = book.format_map[book.xf_list[cell.xf_index].format_key].format_str or "General"
                link = sheet.hyperlink_map.get((number, column))
                row.append(_with_link(shown(value, pattern), link.url_or_path if link else None))
        yield Worksheet(sheet.name, bool(sheet.visibility), _fill_merged(rows, sheet.merged_cells))


def _with_link(text: str, link: object) -> str:
    hidden = isinstance(link, str) and link.startswith("http") and link.partition("://")[2].rstrip("/") not in text
    return f"{text} ({link})" if text and hidden else text


def read_workbook(path: Path, file: str) -> list[Worksheet]:
    data = path.read_bytes()
    try:
        return list(_xlsx(data, file) if zipfile.is_zipfile(path) else _xls(data, file))
    except ContentError:
        raise
    except Exception as error:  # Both libraries raise whatever a damaged file leads them to.
        raise ContentError(
            file, f"the workbook cannot be opened ({error}). Save it again as .xlsx or .csv, with no password."
        ) from None
