"""HTML, which Markdown and Word files are also turned into."""

import re
from collections.abc import Iterator
from dataclasses import replace

from lxml import etree

from botmux.errors import ContentError
from botmux.messages import tr
from botmux.services.reader.building.blocks import (
    ENDS_SENTENCE,
    MINOR_LEVEL,
    Block,
    Omission,
    Parsed,
    has_words,
    is_question,
    one_line,
    tidy,
)
from botmux.services.reader.building.formats.cleaning import HEADINGS, clean, is_toggle, share_inside, text_of
from botmux.services.reader.building.formats.styles import Element
from botmux.services.reader.building.formats.tables import TableCell, table_blocks

MAX_DEPTH = 100
# Past this column, cells are not merged.
MAX_COLUMNS = 100
_LONGEST_BOLD_HEADING = 80
_INLINE_TAGS = """
a abbr b bdi big button cite code del em font i img ins kbd label mark q s samp small span strike strong sub sup time
tt u var wbr
"""
INLINE = frozenset(_INLINE_TAGS.split())
_BOLD = ("b", "strong")
# A browser shows what follows these, and the parser would drop it.
_END_OF_PAGE = re.compile(r"</(?:body|html)\s*>", re.I)
_ADDRESS = etree.XPath("//link[@rel='canonical']/@href"), etree.XPath("//meta[@property='og:url']/@content")
_END_OF_SECTION = Block("heading", "", level=MINOR_LEVEL)
# Text, and whether it is bold.
Run = tuple[str, bool]


def _number(element: Element, attribute: str, default: int = 1) -> int:
    value = element.get(attribute, "").strip()
    return int(value) if value.isdecimal() and len(value) < 10 else default


def _is_inline(element: Element) -> bool:
    return all(part.tag in INLINE and not is_toggle(part) for part in element.iter())


def _runs(element: Element, bold: bool) -> Iterator[Run]:
    bold = bold or element.tag in _BOLD
    yield element.text or "", bold
    for child in element:
        yield from _runs(child, bold)
        yield child.tail or "", bold


def _line(runs: list[Run]) -> Iterator[Block]:
    """A bold line is a heading, and so is a bold question that starts a line."""
    plain = next((at for at, (text, bold) in enumerate(runs) if not bold and has_words(text)), len(runs))
    start, rest = (tidy("".join(text for text, _ in part)) for part in (runs[:plain], runs[plain:]))
    is_label = not rest and len(start) <= _LONGEST_BOLD_HEADING and not ENDS_SENTENCE.search(start)
    if has_words(start) and (is_label or is_question(start)):
        yield Block("heading", start, level=MINOR_LEVEL)
    else:
        rest = tidy("".join(text for text, _ in runs))
    if rest:
        yield Block("text", rest)


class _Page:
    def __init__(self, omissions: list[Omission]) -> None:
        self.omissions = omissions

    def blocks(self, element: Element, bold: bool = False) -> Iterator[Block]:
        if element.tag in HEADINGS or element.tag in ("dt", "summary") or is_toggle(element):
            is_title = element.tag == "h1" and element.get("class") == "title"
            level = 0 if is_title else HEADINGS.get(element.tag, MINOR_LEVEL)
            if text := tidy("\n".join(block.text for block in self._children(element))).rstrip(" +▼▾›"):
                yield Block("heading", text, level=level)
        elif element.tag in ("ol", "ul", "p") and self._is_only_links(element):
            self.omissions.append(Omission("navigation", tidy(" ".join(element.itertext()))))
        elif element.tag in ("ol", "ul"):
            yield from self._list(element)
        # A table that holds headings or tables lays out the page, and one with a single cell is a box.
        elif element.tag == "table" and not element.xpath(".//table|.//h1|.//h2|.//h3") and element.xpath(".//tr/*[2]"):
            yield from self._table(element)
        else:
            yield from self._children(element, bold)
            if element.tag in ("details", "dl"):
                yield _END_OF_SECTION

    @staticmethod
    def _is_only_links(element: Element) -> bool:
        """A menu or a table of contents. An address that is spelled out is content."""
        return share_inside(element, "a") >= 1 and not re.search(r"://|www\.|@|\d{3}[ -]?\d{4}", text_of(element))

    def _children(self, element: Element, bold: bool = False) -> Iterator[Block]:
        bold = bold or element.tag in _BOLD
        runs = [(element.text or "", bold)]
        for child in element:
            if _is_inline(child):
                runs += _runs(child, bold)
            else:
                yield from _line(runs)
                yield from self.blocks(child, bold)
                runs = []
            runs.append((child.tail or "", bold))
        yield from _line(runs)

    def _list(self, element: Element) -> Iterator[Block]:
        number = _number(element, "start")
        for item in element:
            inner = list(self.blocks(item))
            if not any(block.text for block in inner):
                continue
            first = inner[0]
            is_section = first.kind == "heading" and (
                is_question(first.text) or any(is_toggle(part) or part.tag in HEADINGS for part in item.iter())
            )
            if is_section and len(inner) > 1 and (element.tag == "ul" or is_question(first.text)):
                yield from (*inner, replace(_END_OF_SECTION, level=first.level))
                continue
            if item.tag == "li" and first.kind in ("heading", "text"):
                number = _number(item, "value", number)
                yield Block("item", f"{number}. {first.text}" if element.tag == "ol" else f"- {first.text}")
                inner, number = inner[1:], number + 1
            for block in inner:
                if block.kind == "item":
                    yield replace(block, level=block.level + 1)
                elif block.text and block.kind != "header":
                    yield Block("text", block.text, level=block.level + 1 if block.kind == "text" else 2)

    def _cell(self, element: Element) -> TableCell:
        is_header = element.tag == "th" or element.getparent().getparent().tag == "thead"
        is_bold = share_inside(element, *_BOLD) >= 1
        blocks = (replace(one, kind="text") if is_bold else one for one in self._children(element))
        return TableCell(one_line(blocks), is_header or is_bold)

    def _table(self, element: Element) -> Iterator[Block]:
        rows: list[list[TableCell]] = []
        # For each column, a merged cell and the last row that it covers.
        merged: dict[int, tuple[TableCell, int]] = {}
        for number, line in enumerate(element.xpath("tr|*/tr")):
            row = {column: cell for column, (cell, last) in merged.items() if last >= number}
            column, is_new = 0, False
            for source in line.iterchildren("td", "th"):
                while column in row:
                    column += 1
                cell, last = self._cell(source), number + _number(source, "rowspan") - 1
                end = max(column + 1, min(column + _number(source, "colspan"), MAX_COLUMNS))
                row |= dict.fromkeys(range(column, end), cell)
                merged |= dict.fromkeys(range(column, min(end, MAX_COLUMNS)), (cell, last))
                is_new = is_new or bool(cell.text)
            if is_new:
                rows.append([row.get(at) or TableCell("") for at in range(max(row) + 1)])
        yield from (Block("text", text_of(caption)) for caption in element.findall("caption"))
        yield from table_blocks(rows)


def too_deep(name: str) -> ContentError:
    return ContentError(name, tr("its parts are nested more than {limit} deep, which is the limit.", limit=MAX_DEPTH))


def read_html(name: str, html: str) -> Parsed:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root: Element = etree.fromstring(_END_OF_PAGE.sub("", html).encode(errors="replace") or b" ", parser)
    if root is None:
        return Parsed([], [])
    if root.xpath("/*" * (MAX_DEPTH + 1)):
        raise too_deep(name)
    title = tidy(root.findtext("head/title") or "")
    page = _Page(clean(name, root))
    # Not only the body: where its tag is missing, the parser leaves <main> and its like in the head.
    blocks = list(page.blocks(root))
    if title and not any(block.kind == "heading" and block.level <= 1 for block in blocks):
        blocks.insert(0, Block("heading", title, level=0))
    addresses = (address for find in _ADDRESS for address in find(root) if "://" in address)
    return Parsed(blocks, page.omissions, next(addresses, "").strip())
