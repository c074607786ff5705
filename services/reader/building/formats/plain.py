"""Plain text, whether typed or taken from a PDF."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from botmux.language.detection import HAN_RANGE
from botmux.services.reader.building.blocks import ITEM, MINOR_LEVEL, Block, Omission, Parsed, tidy, width
from botmux.services.reader.building.formats.lines import (
    Line,
    compounds_in,
    line_blocks,
    looks_like_heading,
    running_heads,
)
from botmux.services.reader.building.formats.tables import TableCell, table_blocks

_RULE = re.compile(r"([-=_*~])\1{2,}")
# Text that was wrapped is between these many columns wide.
_WRAP_WIDTHS = range(30, 133)
_BROKEN_SENTENCE = re.compile(rf"[\w,，、-] {{0,9}}\r?\n {{0,40}}[a-z{HAN_RANGE}]")
_FULL_LINE = 0.8


def _is_row(line: Line) -> bool:
    return "\t" in line.text.strip() and not ITEM.match(line.text)


def _without_running_heads(pages: list[list[str]]) -> Iterator[Omission]:
    edges = []
    for number, page in enumerate(pages, 1):
        filled = [at for at, line in enumerate(page) if line.strip()]
        outermost = dict.fromkeys(filled[:1] + filled[-1:])
        edges += [(tidy(page[at]), number, at) for at in outermost if "\t" not in page[at]]
    running = running_heads([(text, number) for text, number, _ in edges], len(pages))
    for text, number, at in edges:
        if text in running:
            pages[number - 1][at] = ""
            yield Omission("margin", text, number)


def _lines(pages: Sequence[Sequence[str]], is_wrapped: bool) -> list[Line]:
    widths = sorted(width(line.rstrip()) for page in pages for line in page if line.strip()) or [0]
    margin = widths[len(widths) * 9 // 10]
    lines: list[Line] = []
    for number, page in enumerate(pages, 1):
        apart, has_begun = not lines, False
        for line in page:
            text = line.strip()
            if _RULE.fullmatch(text) and lines and not apart and looks_like_heading(lines[-1].text):
                lines[-1] = replace(lines[-1], level=1 if text[0] == "=" else 2)
            if not tidy(text) or _RULE.fullmatch(text):
                apart = apart or has_begun
                continue
            full = is_wrapped and margin in _WRAP_WIDTHS and width(line.rstrip()) >= _FULL_LINE * margin
            # Ideographic spaces start a paragraph. They do not put it under an item.
            apart = apart or line.startswith("\u3000") or not (has_begun or lines[-1].full)
            indent = len(line[: len(line) - len(line.lstrip(" \t"))].expandtabs(4))
            text = line.strip(" ") if "\t" in text and not ITEM.match(text) else text
            lines.append(Line(text, number if len(pages) > 1 else 0, apart, full, indent))
            apart, has_begun = False, True
    return lines


def _unspaced(lines: list[Line]) -> Iterator[Line]:
    """In wrapped text with no blank lines, a short line between sentences is a heading. Others run on to a stop."""
    has_ended = True
    for line, following in zip(lines, [*lines[1:], None], strict=False):
        is_open = not re.search(r"[.!?:;。！？：；][\"'”’)）]*$", line.text)
        leads = following is not None and not following.text[0].islower()
        is_heading = has_ended and leads and not line.full and looks_like_heading(line.text) and "," not in line.text
        is_long = width(line.text) >= _WRAP_WIDTHS.start
        yield replace(line, apart=line.apart or is_heading, full=line.full or (is_open and is_long and not is_heading))
        has_ended = is_heading or not is_open


def read_plain(text: str) -> Parsed:
    """Form feeds, where there are any, divide the pages, and tabs the cells of a row."""
    pages = [page.splitlines() for page in text.lstrip("\ufeff").replace("\uf0b7", "•").split("\f")]
    omissions = list(_without_running_heads(pages)) if len(pages) > 1 else []
    lines = _lines(pages, bool(_BROKEN_SENTENCE.search(text)))
    if (
        sum(line.full for line in lines) > len(lines) / 5
        and sum(line.apart for line in lines) < len(pages) + len(lines) / 10
    ):
        lines = list(_unspaced(lines))
    compounds = compounds_in([text])
    blocks: list[Block] = []
    for are_rows, group in groupby(lines, _is_row):
        run = list(group)
        if are_rows:
            blocks += table_blocks(
                [[TableCell(tidy(cell), page=row.page) for cell in row.text.split("\t")] for row in run]
            )
        else:
            blocks += line_blocks(run, compounds, guess=True, before_table=run[-1] is not lines[-1])
    if blocks and blocks[0].level == MINOR_LEVEL and blocks[0].text[-1] not in "?？":
        blocks[0] = replace(blocks[0], level=1)
    return Parsed(blocks, omissions)
