"""Takes the phrases, ruled tables and pictures from a page."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, islice, pairwise
from typing import Any

from pdfplumber.utils.text import extract_words

from botmux.services.reader.building.blocks import ITEM, WIDE, Omission, Reason, has_words, tidy
from botmux.services.reader.building.formats.pdf.pieces import Box, Phrase, RuledTable
from botmux.services.reader.building.formats.pdf.rulings import Edge, edges_of, ruled_tables
from botmux.services.reader.building.formats.superscripts import superscript

_BOLD = re.compile(r"bold|black|heavy|demi|-medi|cmbx|simhei|黑体", re.I)
_SYMBOL = re.compile("[\ue000-\uf8ff]")
_SPACE_OF_ICON = re.compile(r"(?<=\w) +(?=[,.](?: |$))")
# Some fonts give a radical for the character that looks the same.
_RADICALS = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0x2F00, 0x2FD6)}
_LABEL = re.compile(r"\d+(\.\d+)+\.?|[QA问答]\d*[:：.]")
# Gaps, as shares of the type's size: between words, and between the cells of a row.
_SPACE, _WIDE_GAP = 0.15, 0.9
_MAX_PICTURES = 100
_BLANK = "\u200b"


@dataclass(frozen=True, slots=True)
class Page:
    number: int
    height: float
    phrases: list[Phrase]
    tables: list[RuledTable]
    pictures: list[Box]
    omissions: list[Omission]


def _is_struck(char: dict[str, Any], strokes: dict[int, list[Edge]]) -> bool:
    slack, centre = 0.3 * char["size"], (char["x0"] + char["x1"]) / 2
    heights = range(round(char["top"] + slack), round(char["bottom"] - slack) + 1)
    return any(edge["x0"] < centre < edge["x1"] for height in heights for edge in strokes.get(height, ()))


def _fault(char: dict[str, Any], sheet: Box, strokes: dict[int, list[Edge]]) -> Reason | None:
    if char["text"].startswith("(cid:"):  # Its font does not say which character it is.
        return "unreadable"
    if abs(char["matrix"][1]) > 0.1 * abs(char["matrix"][0]):  # A watermark, or a tab on the page's edge.
        return "margin"
    is_on_sheet = sheet.left <= char["x1"] and char["x0"] <= sheet.right and sheet.top <= char["top"] <= sheet.bottom
    if not is_on_sheet or not 1 <= char["size"] <= sheet.bottom - sheet.top:
        return "hidden"
    return "struck" if _is_struck(char, strokes) else None


def _once(chars: Sequence[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """Bold type is sometimes made by printing each character again, slightly aside."""
    seen: dict[tuple[str, int], list[float]] = defaultdict(list)
    for char in chars:
        places = seen[char["text"], round(char["top"] / 2)]
        if all(abs(char["x0"] - place) > 0.3 * char["width"] for place in places[-200:]):
            places.append(char["x0"])
            yield char


def _words(chars: list[dict[str, Any]]) -> Iterator[Phrase]:
    found = extract_words(chars, use_text_flow=True, x_tolerance_ratio=_SPACE, extra_attrs=["fontname", "size"])
    for order, word in enumerate(found):
        box = word["x0"], word["top"], word["x1"], word["bottom"]
        text = word["text"].translate(_RADICALS)
        yield Phrase(*box, text, round(word["size"] * 2) / 2, bool(_BOLD.search(word["fontname"])), order)


def _follows(words: list[Phrase], word: Phrase, starts_line: bool) -> bool:
    last = words[-1]
    size, gap = max(last.size, word.size), word.left - last.right
    if abs(word.middle - last.middle) > 0.6 * size or gap < -size:
        return False
    is_marker = starts_line and len(words) == 1 and (ITEM.fullmatch(last.text) or ITEM.fullmatch(f"{last.text} "))
    is_label = starts_line and len(words) == 1 and _LABEL.fullmatch(last.text)
    return gap < (4 if is_marker else 2 if is_label else _WIDE_GAP) * size


def _text(words: list[Phrase]) -> str:
    parts = [words[0].text]
    for last, word in pairwise(words):
        is_raised = word.size < 0.85 * last.size and word.bottom < last.bottom - 0.25 * last.size
        # Justified Chinese has gaps that are no spaces.
        least = 0.45 if WIDE.match(last.text[-1]) and WIDE.match(word.text) else _SPACE
        space = " " * (word.left - last.right > least * word.size)
        parts.append(superscript(last.text, word.text) if is_raised else space + word.text)
    return _SPACE_OF_ICON.sub("", _SYMBOL.sub("", "".join(parts)))


def _with_icon(word: Phrase, pictures: Sequence[Box]) -> Phrase:
    """A word is widened over an icon that follows it, so that this leaves no gap in the line."""
    beside = Box(word.right, word.top - word.size / 2, word.right + 2 * word.size, word.bottom)
    icons = (one for one in pictures if one.width < 3 * word.size and beside.holds(one))
    return next((replace(word, right=icon.right - _SPACE * word.size) for icon in icons), word)


def _dots(page: Any) -> list[Box]:
    """Bullets that are drawn, not typed."""
    small = (
        one for one in (*page.curves, *page.rects) if 2 < one["width"] < 7 and abs(one["width"] - one["height"]) < 1
    )
    return [Box(one["x0"], one["top"], one["x1"], one["bottom"]) for one in islice(small, _MAX_PICTURES)]


def _phrases(words: Sequence[Phrase], pictures: Sequence[Box], dots: Sequence[Box]) -> list[Phrase]:
    groups: list[list[Phrase]] = []
    starts_line = True
    for word in (_with_icon(word, pictures) for word in words) if pictures else words:
        if groups and _follows(groups[-1], word, starts_line):
            groups[-1].append(word)
            continue
        starts_line = not groups or abs(word.middle - groups[-1][-1].middle) > word.size / 2
        # A symbol font's character, or Word's "o" for a second level, is a bullet there.
        is_bullet = starts_line and (_SYMBOL.fullmatch(word.text) or word.text in ("o", "§"))
        before = Box(word.left - 2 * word.size, word.top, word.left, word.bottom)
        drawn = [replace(word, left=dot.left, right=dot.right, text="•") for dot in dots if before.holds(dot)]
        groups.append([replace(word, text="•")] if is_bullet else [*drawn[:starts_line], word])
    return [phrase for group in groups if (phrase := Phrase.of(group, _text(group))).text]


def read_page(page: Any) -> Page:
    number, sheet = page.page_number, Box(*page.bbox)
    edges, strokes = edges_of(page), defaultdict(list)
    for edge in edges:
        if edge["orientation"] == "h":
            strokes[round(edge["top"])].append(edge)
    chars, omissions = [], []
    for fault, group in groupby(page.chars, lambda char: _fault(char, sheet, strokes)):
        run = list(group)
        if not fault:
            chars += run
        elif has_words(text := tidy("".join(char["text"] for char in run))):
            omissions.append(Omission(fault, "" if fault == "unreadable" else text, number))
        if fault == "struck":  # Blanks keep its place, so that it leaves no gap in the line.
            chars += (char | {"text": _BLANK} for char in run)
    if sum(not char["upright"] for char in page.chars) > len(page.chars) / 2:
        omissions.append(Omission("unreadable", "", number))
    pictures = [Box(image["x0"], image["top"], image["x1"], image["bottom"]) for image in page.images[:_MAX_PICTURES]]
    dots = _dots(page)
    tables, words = ruled_tables(edges, list(_words(list(_once(chars)))))
    for cell in (cell for table in tables for cell in table.cells):
        cell[:] = _phrases(cell, pictures, dots)
    return Page(number, sheet.bottom, _phrases(words, pictures, dots), tables, pictures, omissions)
