"""HTML, and the formats that a library turns into it: Markdown and Word."""

import re
import zipfile
from collections.abc import Iterator, Sequence
from html import escape
from itertools import count
from pathlib import Path
from typing import Any

import mammoth
from lxml import etree
from markdown_it import MarkdownIt
from markdown_it.token import Token

from botmux.errors import ContentError
from botmux.services.reader.building.blocks import ENDS_SENTENCE, MAX_REPEATED, Block, table_blocks, tidy

MAX_DEPTH = 100
MAX_COLUMNS = 100
MAX_UNPACKED_BYTES = 200 * 2**20
_LONGEST_BOLD_HEADING = 80
_FRONT_MATTER = re.compile(r"\A---[ \t]*\r?\n(?:[\w-]+:.*\n)(?:.*\n){0,100}?---[ \t]*\r?\n")
_WORD_STYLES = "\n".join(
    ["p[style-name='Title'] => h1.title:fresh", *(f"p[style-name='toc {level}'] => !" for level in range(1, 10))]
)
_FURNITURE = etree.XPath(
    "//script|//style|//nav|//footer|//noscript|//template|//svg|//select|//iframe|//dialog|//del|//s"
    "|//header[not(.//h1 or ancestor::article or ancestor::main or ancestor::section)]"
    "|//aside[not(ancestor::article or ancestor::main)]"
    "|//*[@role='navigation' or @role='banner' or @role='contentinfo' or @role='search']"
)
_FURNITURE_NAMES = re.compile(r"(site-|page-)?(nav|navbar|menu|footer|sidebar|breadcrumbs?|toc|cookies?(-\w+)?)", re.I)
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_INLINE_TAGS = """
a abbr b bdi big br button cite code em font i img ins kbd label mark q samp small span strong sub sup time tt u var wbr
"""
_INLINE = frozenset(_INLINE_TAGS.split())
_ALSO_IN_MARKDOWN = ("p", "div", "ul", "ol", "li", "s", "del", "script", "style")
# Markdown that was pasted from a web page has no-break spaces, after which "#" starts no heading.
_PASTED = str.maketrans({"\xa0": " ", "\0": None})
Element = Any


def _text(element: Element) -> str:
    return tidy("".join(_pieces(element)))


def _pieces(element: Element) -> Iterator[str]:
    yield element.text or ""
    for child in element:
        gap = "\n" if child.tag == "br" or child.tag not in _INLINE else ""
        yield from (gap, *_pieces(child), gap, child.tail or "")


def _is_all(element: Element, *tags: str) -> bool:
    """Whether all the element's words are inside these tags."""
    inside = "".join(text for child in element.iterdescendants(*tags) for text in child.itertext())
    return bool(inside) and sum(map(str.isalnum, inside)) >= sum(map(str.isalnum, "".join(element.itertext())))


def _number(element: Element, attribute: str) -> int:
    value = element.get(attribute, "").strip()
    return int(value) if value.isdecimal() and len(value) < 7 else 1


def _list(element: Element, level: int) -> Iterator[Block]:
    if _is_all(element, "a"):  # A menu or a table of contents.
        return
    numbers = count(_number(element, "start"))
    for item in element:
        if item.tag in ("ol", "ul"):
            yield from _list(item, level + 1)
            continue
        nested = item.xpath("ol|ul|*/ol|*/ul")
        inner = [block for child in nested for block in _list(child, level + 1)]
        for child in nested:
            child.clear(keep_tail=True)
        if text := _text(item):
            yield Block("item", f"{next(numbers)}. {text}" if element.tag == "ol" else f"- {text}", level=level)
        yield from inner


def _table(element: Element) -> Iterator[Block]:
    lines = element.xpath("tr|*/tr")
    rows: list[list[str]] = []
    # For each column, a merged cell's text and the last row that it covers.
    merged: dict[int, tuple[str, int]] = {}
    for number, line in enumerate(lines):
        row = {column: text for column, (text, last) in merged.items() if last >= number}
        free = (column for column in count() if column not in row)
        for cell in line.xpath("td|th"):
            for extra in range(min(_number(cell, "colspan"), MAX_COLUMNS) or 1):
                column = next(free)
                row[column] = "" if extra and number else _text(cell)
                if column < MAX_COLUMNS:
                    merged[column] = (row[column][:MAX_REPEATED], number + _number(cell, "rowspan") - 1)
        rows.append([row[column] for column in sorted(row)])
    yield from (Block("text", _text(caption)) for caption in element.findall("caption"))
    if rows and len(rows[0]) > 1 and len(set(rows[0])) == 1:  # A title across the table.
        yield Block("text", rows.pop(0)[0])
        lines.pop(0)
    if rows:
        yield from table_blocks(rows, lines[0].find("td") is None or len(rows[0]) > 2)


def _blocks(element: Element) -> Iterator[Block]:
    if element.tag in _HEADINGS:
        level = 0 if element.get("class") == "title" and element.tag == "h1" else _HEADINGS[element.tag]
        yield Block("heading", _text(element).rstrip("¶ "), level=level)
    elif element.tag in ("ol", "ul"):
        yield from _list(element, 1)
    # A table that holds headings or tables lays out the page.
    elif element.tag == "table" and not element.xpath(".//table|.//h1|.//h2|.//h3"):
        yield from _table(element)
    elif element.tag in ("dt", "summary") or (element.tag == "p" and _is_bold_heading(element)):
        yield Block("heading", _text(element), level=len(_HEADINGS) + 1)
    elif element.tag != "p" or not _is_all(element, "a"):
        run = [element.text or ""]
        for child in element:
            if child.tag in _INLINE and child.tag != "br" and all(d.tag in _INLINE for d in child.iterdescendants()):
                run += _pieces(child)
            else:
                yield Block("text", tidy("".join(run)))
                yield from _blocks(child)
                run = []
            run.append(child.tail or "")
        yield Block("text", tidy("".join(run)))


def _is_bold_heading(element: Element) -> bool:
    if not _is_all(element, "b", "strong"):
        return False
    text = _text(element)
    return len(text) <= _LONGEST_BOLD_HEADING and (text.endswith(("?", "？")) or not ENDS_SENTENCE.search(text))


def _too_deep(name: str) -> ContentError:
    return ContentError(name, f"its parts are nested more than {MAX_DEPTH} deep, which is the limit.")


def read_html(name: str, html: str) -> list[Block]:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root: Element = etree.fromstring(html.encode(errors="replace") or b" ", parser)
    if root is None or (body := root.find("body")) is None:
        return []
    if root.xpath("/*" * (MAX_DEPTH + 1)):
        raise _too_deep(name)
    named = (
        element
        for element in body.xpath(".//*[@class or @id]")
        if any(map(_FURNITURE_NAMES.fullmatch, (*element.get("class", "").split(), element.get("id", ""))))
        and element.tag not in _HEADINGS
        and element.find(".//h1") is None
    )
    furniture: Any = _FURNITURE(root)
    for element in (*furniture, *named):
        element.clear(keep_tail=True)
    blocks = [block for block in _blocks(body) if block.text or block.kind == "header"]
    title = tidy(root.findtext("head/title") or "")
    has_title = any(block.kind == "heading" and block.level <= 1 for block in blocks)
    return blocks if has_title or not title else [Block("heading", title, level=0), *blocks]


def _inline_tag(renderer: object, tokens: Sequence[Token], index: int, *_: object) -> str:
    """Something like <order number> is the author's text, not a tag."""
    tag = tokens[index].content
    name = re.split(r"[\s/>]", tag.lstrip("</").lower())[0]
    return tag if name in _INLINE or name in _ALSO_IN_MARKDOWN or name.startswith("!") else escape(tag)


def read_markdown(name: str, text: str) -> list[Block]:
    markdown = MarkdownIt("commonmark", {"maxNesting": MAX_DEPTH + 1}).enable(["table", "strikethrough"])
    markdown.add_render_rule("html_inline", _inline_tag)
    return read_html(name, markdown.render(_FRONT_MATTER.sub("", text.lstrip("\ufeff").translate(_PASTED))))


def read_word(name: str, path: Path) -> list[Block]:
    try:
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(part.file_size for part in archive.infolist() if "/media/" not in part.filename)
        if unpacked > MAX_UNPACKED_BYTES:
            raise ContentError(name, f"its text unpacks to over the limit of {MAX_UNPACKED_BYTES >> 20} MB.")
        with path.open("rb") as file:
            html = mammoth.convert_to_html(file, style_map=_WORD_STYLES, convert_image=lambda _: []).value
    except RecursionError:
        raise _too_deep(name) from None
    except ContentError:
        raise
    except Exception:  # The zip and XML layers each have errors of their own for a damaged file.
        problem = "this is not a Word file that can be opened. Remove any password, and save it as .docx."
        raise ContentError(name, problem) from None
    return read_html(name, html)
