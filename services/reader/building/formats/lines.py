"""Finds the structure of text that has only lines: plain text, and what is taken from a PDF."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, islice

from botmux.language.detection import HAN
from botmux.services.reader.building.blocks import (
    DECLARED_LEVELS,
    ENDS_SENTENCE,
    ITEM,
    MINOR_LEVEL,
    NOTE,
    Block,
    is_question,
    tidy,
    width,
)
from botmux.services.reader.building.boilerplate import CONTENTS_LINE, PAGE_NUMBER
from botmux.services.reader.building.questions_and_answers import ANSWER_MARK, QUESTION_MARK

# From the outermost level inwards.
_NUMBERED_HEADINGS = [
    re.compile(r"第[\d一二三四五六七八九十百]+(?:[章篇]|部分)|(?i:chapter|part) \d+\b"),
    re.compile(r"第[\d一二三四五六七八九十百]+[节節]|[一二三四五六七八九十]+、|\d+\.\d+\.? (?![a-z])"),
    re.compile(r"\d+(?:\.\d+){2,}\.? "),
]
_STARTS = (ITEM, NOTE, QUESTION_MARK, ANSWER_MARK, re.compile("第[一二三四五六七八九十百]+[条條][ 　]"))
_BROKEN_WORD = re.compile(r"\b([A-Za-z]{2,30})-\n([a-z]{2,30})")
_LONGEST_HEADING, _LONGEST_NUMBERED_TITLE = 60, 24
_LIST_INDENT = 4.5


@dataclass(frozen=True, slots=True)
class Line:
    text: str
    page: int
    # Whether blank space precedes it, and whether it reaches the right margin.
    apart: bool
    full: bool
    # In widths of a letter.
    indent: float = 0
    # Its heading level, if its font or its underline marks it as a heading.
    level: int | None = None


def _shapes(text: str, page: int) -> Iterator[str]:
    """The text, and for each number in it the text as it would be on any page if that number counted the pages."""
    yield re.sub(r"\b[ivx]+\b", "#", text)
    for number in islice(re.finditer(r"\d{1,5}", text), 8):
        yield f"{text[: number.start()]}#{int(number[0]) - page}#{text[number.end() :]}"


def running_heads(in_margins: Sequence[tuple[str, int]], pages: int, often: int = 0) -> set[str]:
    """Of the lines in the top and bottom margins, each with its page, those that are page numbers or recur often."""
    counts = Counter(shape for text, page in set(in_margins) for shape in set(_shapes(text, page)))
    often = often or max(2, min(pages // 3, 5))
    return {
        text
        for text, page in in_margins
        if PAGE_NUMBER.fullmatch(text)
        or re.fullmatch(r"\d{1,4}( ?/ ?\d{1,4})?|[ivx]+", text)
        or any(counts[shape] >= often for shape in _shapes(text, page))
    }


def looks_like_heading(text: str) -> bool:
    return width(text) <= _LONGEST_HEADING and not re.search(r"[.!。！,，;；]$|[:：]", text) and not ITEM.match(text)


def _numbered_level(text: str) -> int | None:
    levels = enumerate(_NUMBERED_HEADINGS, DECLARED_LEVELS + 1)
    return next((level for level, pattern in levels if pattern.match(text)), None)


def _continues(first: Line, last: Line, line: Line) -> bool:
    has_ended = ENDS_SENTENCE.search(last.text)
    runs_on = line.text[0].islower() and not has_ended
    if line.apart:  # An icon in a line, or a page number after it, makes a space in the middle of a sentence.
        hangs = ITEM.match(first.text) and line.indent > first.indent + 1 and not has_ended
        is_chinese = HAN.match(last.text[-1]) and not _numbered_level(line.text) and not QUESTION_MARK.match(line.text)
        return (
            bool(runs_on or hangs or is_chinese)
            and last.full
            and last.level == line.level
            and not ITEM.match(line.text)
        )
    if CONTENTS_LINE.search(last.text[-20:]) or (has_ended and last.page != line.page):
        return False
    if last.level != line.level and {last.level, line.level} != {None, MINOR_LEVEL}:
        return False
    if last.level is not None and last.level == line.level:
        return last.page == line.page and (last.level < MINOR_LEVEL or last.full or runs_on)
    if any(pattern.match(line.text) for pattern in _STARTS) or _numbered_level(line.text):
        return False
    if first.level is not None or (is_question(last.text) and first is last):
        return runs_on and not is_question(last.text)
    if has_ended and (line.level or is_question(line.text) or (ITEM.match(first.text) and line.indent < last.indent)):
        return False
    return last.full or runs_on


def _paragraphs(lines: Sequence[Line]) -> Iterator[Sequence[Line]]:
    start = 0
    for index in range(1, len(lines) + 1):
        if index == len(lines) or not _continues(lines[start], lines[index - 1], lines[index]):
            yield lines[start:index]
            start = index


def compounds_in(texts: Iterable[str]) -> set[str]:
    """The words that a document spells with a hyphen, which they keep at the end of a line."""
    return {word for text in texts for word in re.findall(r"\b[a-z]{2,30}-[a-z]{2,30}", text.lower())}


def _joined(paragraph: Sequence[Line], compounds: set[str]) -> str:
    """With a form feed at each page break."""

    def mended(broken: re.Match[str]) -> str:
        compound = f"{broken[1]}-{broken[2]}"
        return compound if compound.lower() in compounds else broken[1] + broken[2]

    pages = ("\n".join(line.text for line in page) for _, page in groupby(paragraph, lambda line: line.page))
    text = "\f".join(tidy(re.sub(r"(?<=\w-)\n", "", _BROKEN_WORD.sub(mended, page))) for page in pages)
    return re.sub(r"(?<=[a-z])-\f([a-z]+) ?", "\\1\f", text)


def _guessed_level(text: str, first: Line, following: Line | None) -> int | None:
    """The level of a heading that has no type of its own."""
    if not following:
        return None
    if (number := ITEM.match(text)) and text[0].isdigit():  # "2. Fees", over a paragraph.
        title = text[number.end() :]
        is_title = width(title) <= _LONGEST_NUMBERED_TITLE and looks_like_heading(title)
        is_over_text = following.indent <= first.indent and not any(one.match(following.text) for one in _STARTS)
        return DECLARED_LEVELS + 1 if is_title and first.apart and is_over_text else None
    if not looks_like_heading(text) or text[0].islower():
        return None
    return _numbered_level(text) or (MINOR_LEVEL if first.apart or following.full else None)


def line_blocks(lines: Sequence[Line], compounds: set[str], guess: bool, before_table: bool = False) -> Iterator[Block]:
    """With `guess`, a short line that stands apart is a heading, whatever its type."""
    paragraphs = list(_paragraphs(lines))
    last = Line("", 0, True, False) if before_table else None
    # The indents of the lists that are open, from the outermost.
    indents: list[float] = []
    lead: Line | None = None
    for paragraph, following in zip(paragraphs, [*(one[0] for one in paragraphs[1:]), last], strict=False):
        first, text = paragraph[0], _joined(paragraph, compounds)
        level = first.level if paragraph[-1].level else None
        if level and (level == MINOR_LEVEL or text.endswith((".", "。"))):
            is_label = looks_like_heading(text.rstrip(":：" if level == MINOR_LEVEL else ".。")) or is_question(text)
            level = (_numbered_level(text) or MINOR_LEVEL) if is_label else None
        guessed = _guessed_level(text, first, following)
        level = level or (guessed if guess or guessed != MINOR_LEVEL else None)
        while indents and (level or first.indent < indents[-1] + 1):
            indents.pop()
        # What is indented under a colon is a list, whose bullets may have been pictures.
        if lead and not level and min(line.indent for line in paragraph) > lead.indent + _LIST_INDENT:
            text = text if ITEM.match(text) else f"• {text}"
        else:
            lead = first if text.endswith((":", "：")) and not ITEM.match(text) and not indents else None
        if level:
            yield Block("heading", tidy(text), first.page, level)
        elif ITEM.match(text):
            indents.append(first.indent)
            yield Block("item", text, first.page, len(indents))
        else:
            yield Block("text", text, first.page, len(indents) + 1)
