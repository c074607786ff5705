"""Finds the structure of text that has only lines: plain text, and what is taken from a PDF."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from botmux.language.detection import HAN, HAN_RANGE
from botmux.services.reader.building.blocks import ENDS_SENTENCE, Block, table_blocks, tidy
from botmux.services.reader.building.structure import ITEM

_RULE = re.compile(r"([-=_*~])\1{2,}")
_NUMBERED_HEADING = re.compile(r"第[\d一二三四五六七八九十百]+[章节節篇]|[一二三四五六七八九十]+、|\d+(\.\d+)+ ")
_LONGEST_HEADING = 60
# Text that was wrapped is between these many columns wide.
_WRAP_WIDTHS = range(40, 133)
_BROKEN_SENTENCE = re.compile(rf"[\w,，、] *\r?\n *[a-z{HAN_RANGE}]")
FULL_LINE = 0.75


@dataclass(frozen=True, slots=True)
class Line:
    # A tab stands between the cells of a row.
    text: str
    page: int
    # Whether blank space precedes it, and whether it reaches the right margin.
    apart: bool
    full: bool
    # Its heading level, if its font or its underline marks it as a heading.
    level: int | None = None


def _width(text: str) -> int:
    return len(text) + len(HAN.findall(text))


def _is_row(line: Line) -> bool:
    return "\t" in line.text and not ITEM.match(line.text)


def _looks_like_heading(text: str) -> bool:
    return _width(text) <= _LONGEST_HEADING and not re.search(r"[.!。！,，;；]$|[:：]", text) and not ITEM.match(text)


def _continues(last: Line, line: Line) -> bool:
    if last.level is not None or line.level is not None:
        return last.level == line.level and not line.apart and last.page == line.page
    if line.apart or ITEM.match(line.text) or _NUMBERED_HEADING.match(line.text):
        return False
    return last.full or (line.text[0].islower() and not ENDS_SENTENCE.search(last.text))


def _paragraphs(lines: Sequence[Line]) -> Iterator[list[Line]]:
    start = 0
    for index in range(1, len(lines) + 1):
        if index == len(lines) or not _continues(lines[index - 1], lines[index]):
            yield list(lines[start:index])
            start = index


def line_blocks(lines: Sequence[Line]) -> list[Block]:
    blocks: list[Block] = []
    for are_rows, group in groupby(lines, _is_row):
        run = list(group)
        if are_rows:
            rows = [[tidy(cell) for cell in line.text.split("\t")] for line in run]
            table = list(table_blocks(rows, len(rows[0]) > 2, run[0].page))
            skipped = len(run) + 1 - len(table)
            blocks += [
                table[0],
                *(replace(b, page=line.page) for b, line in zip(table[1:], run[skipped:], strict=True)),
            ]
            continue
        for paragraph in _paragraphs(run):
            first, text = paragraph[0], tidy("\n".join(line.text for line in paragraph))
            if first.level is not None:
                blocks.append(Block("heading", text, first.page, first.level))
            elif _looks_like_heading(text) and (first.apart or first is lines[0] or _NUMBERED_HEADING.match(text)):
                blocks.append(Block("heading", text, first.page, 8 if blocks else 1))
            else:
                turns = [i for i in range(1, len(paragraph)) if paragraph[i].page != paragraph[i - 1].page]
                pieces = (paragraph[start:end] for start, end in zip([0, *turns], [*turns, None], strict=True))
                text = "\f".join(tidy("\n".join(line.text for line in piece)) for piece in pieces)
                blocks.append(Block("text", text, first.page))
    return blocks


def read_plain(text: str) -> list[Block]:
    """Form feeds, where there are any, divide the pages."""
    pages = [[line.strip() for line in page.splitlines()] for page in text.lstrip("\ufeff").split("\f")]
    widths = sorted(_width(line) for page in pages for line in page if line) or [0]
    margin = widths[len(widths) * 9 // 10]
    is_wrapped = margin in _WRAP_WIDTHS and bool(_BROKEN_SENTENCE.search(text))
    lines: list[Line] = []
    for number, page in enumerate(pages, 1):
        apart = False
        for line in page:
            if _RULE.fullmatch(line) and lines and not apart and _looks_like_heading(lines[-1].text):
                lines[-1] = replace(lines[-1], level=1 if line[0] == "=" else 2)
            if not tidy(line) or _RULE.fullmatch(line):
                apart = True
                continue
            full = is_wrapped and _width(line) >= FULL_LINE * margin
            lines.append(Line(line, number if len(pages) > 1 else 0, apart, full))
            apart = False
    return line_blocks(lines)
