"""Reads a PDF's pages into blocks."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import dropwhile
from pathlib import Path

import pdfplumber
from pdfminer.pdfdocument import PDFEncryptionError

from botmux.errors import ContentError
from botmux.messages import tr
from botmux.services.reader.building.blocks import (
    Block,
    Omission,
    Parsed,
    one_line,
    tidy,
)
from botmux.services.reader.building.formats.lines import Line, compounds_in, line_blocks
from botmux.services.reader.building.formats.pdf.furniture import without_furniture
from botmux.services.reader.building.formats.pdf.layout import regions
from botmux.services.reader.building.formats.pdf.pages import Page, read_page
from botmux.services.reader.building.formats.pdf.pieces import Phrase, RuledTable
from botmux.services.reader.building.formats.pdf.strips import by_line
from botmux.services.reader.building.formats.pdf.typography import Typography
from botmux.services.reader.building.formats.tables import TableCell, table_blocks

MAX_PAGES = 10_000
Rows = list[list[TableCell]]


def _pages(name: str, path: Path) -> Iterator[Page]:
    logging.getLogger("pdfminer").setLevel(logging.ERROR)  # It warns of each flaw in a font that it works round.
    try:
        with pdfplumber.open(path) as document:
            if len(document.pages) > MAX_PAGES:
                raise ContentError(name, tr("it has more pages than the limit of {limit:,}.", limit=MAX_PAGES))
            for page in document.pages:
                yield read_page(page)
                page.close()
    except ContentError:
        raise
    except Exception as error:  # The parser has many kinds of error for a damaged file.
        is_locked = any(isinstance(cause, PDFEncryptionError) for cause in error.args)
        cause = tr("it needs a password") if is_locked else tr("it is damaged, or is not a PDF")
        raise ContentError(name, tr("this file cannot be opened: {cause}.", cause=cause)) from None


def _rows(table: RuledTable, page: int, typography: Typography, compounds: set[str]) -> Rows:
    cells: dict[int, TableCell] = {}
    for phrases in table.cells:
        is_bold = all(phrase.bold for phrase in phrases) and not typography.is_all_bold
        lines = typography.lines([Phrase.of(line) for line in by_line(phrases)], page)
        plain = [replace(line, level=None) if is_bold else line for line in lines]
        cells[id(phrases)] = TableCell(one_line(line_blocks(plain, compounds, guess=False)), is_bold, page)
    return [[cells[id(cell)] for cell in row] for row in table.rows]


def _go_on(table: Rows, rows: Rows) -> bool:
    """Adds the rows to the table if they are its continuation on the next page, less any header that is repeated."""
    if len(table[-1]) != len(rows[0]) or table[-1][-1].page == rows[0][-1].page:
        return False
    header = [[cell.text for cell in row] for row in table[:3]]
    rest = list(dropwhile(lambda row: [cell.text for cell in row] in header, rows))
    if len(rest) == len(rows) and all(cell.is_header for cell in rows[0]):
        return False
    if rest and not (blank := rest[0][0]).text:
        if len(rest[0]) == 2 or not all(cell.text for cell in rest[0][1:]):  # The page break cut a row.
            halves = zip(table[-1], rest.pop(0), strict=True)
            table[-1] = [replace(a, text=tidy(f"{a.text}\n{b.text}")) if b.text else a for a, b in halves]
        rest = [[table[-1][0] if cell is blank else cell for cell in row] for row in rest]  # Or a merged cell.
    table += rest
    return True


def _blocks(pages: Sequence[Page], typography: Typography) -> Iterator[Block]:
    compounds = compounds_in(phrase.text for page in pages for phrase in page.phrases)
    # Where headings have type of their own, a short line in the body's type is none.
    guess = len(typography.heading_sizes) < 2
    lines: list[Line] = []
    table: Rows = []
    for page in pages:
        for region in regions([*page.phrases, *page.tables], typography.size):
            if not isinstance(region, RuledTable):
                lines += typography.lines(region, page.number)
                continue
            rows = _rows(region, page.number, typography, compounds)
            if lines or not table or not _go_on(table, rows):
                yield from table_blocks(table)
                yield from line_blocks(lines, compounds, guess, before_table=True)
                lines, table = [], rows
    yield from table_blocks(table)
    yield from line_blocks(lines, compounds, guess)


def read_pdf(name: str, path: Path) -> Parsed:
    pages = list(_pages(name, path))
    blank = [Omission("unreadable", "", page.number) for page in pages if not page.phrases and not page.tables]
    in_tables = [phrase for page in pages for table in page.tables for cell in table.cells for phrase in cell]
    typography = Typography([phrase for page in pages for phrase in page.phrases], in_tables)
    pages = list(without_furniture(pages, typography))
    omissions = (one for page in pages for one in page.omissions)
    return Parsed(list(_blocks(pages, typography)), list(dict.fromkeys([*omissions, *blank])))
