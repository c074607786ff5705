"""PDF files: PDFium gives the characters, and their sizes and places give the structure."""

import itertools
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pypdfium2

from botmux.errors import ContentError
from botmux.services.reader.building.blocks import Block, tidy
from botmux.services.reader.building.formats.lines import FULL_LINE, Line, line_blocks

_WORD = re.compile(r"\S+")
# PDFium marks a hyphen that ends a line, and leaves the line break out.
_LINE = re.compile(r"[^\r\n\x02\ufffe]+[\x02\ufffe]?")
_HYPHENS = ("\x02", "\ufffe")
_PAGE_NUMBER = re.compile(r"\W*(page|第)? ?# ?(页|頁)?\W*((of|共)? ?# ?(页|頁)?)?\W*", re.I)
# The share of a page's height, at the top and at the bottom, where running heads stand.
_MARGIN = 0.1
_HEADING_SCALE = 1.12


@dataclass(frozen=True, slots=True)
class _Printed:
    text: str
    page: int
    left: float
    right: float
    bottom: float
    size: int
    in_margin: bool


def _printed(page: Any, number: int) -> Iterator[_Printed]:
    with closing(page.get_textpage()) as chars:
        codes = (pypdfium2.raw.FPDFText_GetUnicode(chars.raw, index) for index in range(chars.count_chars()))
        text = "".join(chr(code) if code < 0x110000 else " " for code in codes)
        for line in _LINE.finditer(text):
            words = list(_WORD.finditer(text, *line.span()))
            if not tidy(line[0]):
                continue
            firsts = [chars.get_charbox(word.start(), loose=True) for word in words]
            rights = [chars.get_charbox(word.end() - 1, loose=True)[2] for word in words]
            # The middle word's, since a bullet or a symbol may be in another font.
            _, bottom, _, top = firsts[len(firsts) // 2]
            gaps = [
                "\t" if box[0] - right > top - bottom else " " for box, right in zip(firsts[1:], rights, strict=False)
            ]
            spaced = "".join(gap + word[0] for gap, word in zip(["", *gaps], words, strict=True))
            in_margin = not _MARGIN < (bottom + top) / 2 / (page.get_height() or 1) < 1 - _MARGIN
            yield _Printed(spaced, number, firsts[0][0], rights[-1], bottom, round(top - bottom), in_margin)


def _without_running_heads(printed: list[_Printed], body: int) -> list[_Printed]:
    def shape(line: _Printed) -> tuple[str, int]:
        return re.sub(r"\d+", "#", tidy(line.text)), line.size

    pages = Counter(form for form, _ in {(shape(line), line.page) for line in printed if line.in_margin})
    often = max(2, printed[-1].page // 3)

    def is_running(line: _Printed) -> bool:
        is_repeated = pages[shape(line)] >= often and line.size < _HEADING_SCALE * body
        return line.in_margin and (is_repeated or bool(_PAGE_NUMBER.fullmatch(shape(line)[0])))

    return [line for line in printed if not is_running(line)]


def _lines(printed: list[_Printed], body: int) -> list[Line]:
    sizes = sorted({line.size for line in printed if line.size >= _HEADING_SCALE * body}, reverse=True)
    widths = sorted(line.right - line.left for line in printed)
    drops = Counter(
        round(above.bottom - line.bottom)
        for above, line in itertools.pairwise(printed)
        if above.size == line.size == body and 0 < above.bottom - line.bottom < 2.2 * body
    )
    spacing = drops.most_common(1)[0][0] / body if drops else 1.2
    lines: list[Line] = []
    for above, line in zip([printed[0], *printed], printed, strict=False):
        apart = above.page == line.page and above.bottom - line.bottom > 1.25 * spacing * line.size
        full = line.right - line.left >= FULL_LINE * widths[len(widths) * 9 // 10]
        text = line.text
        if lines and lines[-1].text.endswith(_HYPHENS):
            broken = lines.pop()
            lines.append(Line(broken.text[:-1] + text, broken.page, broken.apart, full, broken.level))
        else:
            lines.append(Line(text, line.page, apart, full, sizes.index(line.size) + 1 if line.size in sizes else None))
    return lines


def read_pdf(name: str, path: Path, warn: Callable[[str], None]) -> list[Block]:
    printed: list[_Printed] = []
    try:
        with closing(pypdfium2.PdfDocument(path)) as document:
            count = len(document)
            for index in range(count):
                with closing(document[index]) as page:
                    printed += _printed(page, index + 1)
    except pypdfium2.PdfiumError as error:
        cause = "it needs a password" if "password" in str(error).lower() else "it is damaged, or is not a PDF"
        raise ContentError(name, f"this file cannot be opened: {cause}.") from None
    if not printed:
        return []
    if blank := sorted(set(range(1, count + 1)) - {line.page for line in printed}):
        listed = ", ".join(map(str, blank[:10])) + ", ..." * (len(blank) > 10)
        warn(f"{name}: no text on page {listed}. If that is a scan, run OCR on it.")
    lengths: Counter[int] = Counter()
    for line in printed:
        lengths[line.size] += len(line.text)
    body = lengths.most_common(1)[0][0] or 1
    printed = _without_running_heads(printed, body)
    return line_blocks(_lines(printed, body)) if printed else []
