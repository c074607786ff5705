"""Turns text into a tree of a few harmless elements. The widget builds that tree, and so never parses any markup."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NotRequired, TypedDict

from markdown_it.token import Token

from botmux.language.markdown import BOLD, markdown_tokens, unhidden


class Element(TypedDict):
    tag: str
    children: "list[Node]"
    href: NotRequired[str]
    # A list item's number, or the first of a list's.
    number: NotRequired[int]


Node = str | Element

_TAGS = {"p", "ul", "ol", "li", "strong", "em", "s", "blockquote", "table", "thead", "tbody", "tr", "th", "td"}
_SAFE_ADDRESS = re.compile(r"(?:https?://|mailto:|tel:)[^\x00-\x1f]+", re.IGNORECASE)
_BARE_ADDRESS = re.compile(
    r"(?P<web>https?://[!#-;=?-~]*[A-Za-z0-9/=_#-])|(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63})+", re.ASCII
)
_ITEM = re.compile(r"(?:([0-9]{1,3})[.)]|[-•*]) +(?=\S)")
_DEEPEST = 12


def link(address: str, children: list[Node]) -> list[Node]:
    """With any other scheme than those of pages, e-mail and telephones, only its words are left."""
    return [Element(tag="a", href=address, children=children)] if _SAFE_ADDRESS.fullmatch(address) else children


def _linked(text: str) -> Iterator[Node]:
    """An address that is written out links to just what it shows."""
    start = 0
    for found in _BARE_ADDRESS.finditer(text):
        yield text[start : found.start()]
        yield from link(found["web"] or f"mailto:{found[0]}", [found[0]])
        start = found.end()
    yield text[start:]


def _line(text: str) -> list[Node]:
    return [node for node in _linked(text) if node]


def _list_of(line: str) -> str:
    return ("ol" if found[1] else "ul") if (found := _ITEM.match(line)) else ""


def literal(text: str) -> list[Node]:
    """Every character stays as it is. Lines that are marked or numbered are laid out as a list."""
    nodes: list[Node] = []
    for tag, lines in groupby(text.split("\n"), _list_of):
        if tag:
            nodes.append(Element(tag=tag, children=[_item(found) for found in map(_ITEM.match, lines) if found]))
        elif paragraph := "\n".join(lines).strip():
            nodes.append(Element(tag="p", children=_line(paragraph)))
    return nodes


def _item(marker: re.Match[str]) -> Element:
    item = Element(tag="li", children=_line(marker.string[marker.end() :]))
    if marker[1]:
        item["number"] = int(marker[1])
    return item


def _words(text: str, in_link: bool) -> Iterator[Node]:
    for place, part in enumerate(BOLD.split(text)):
        nodes: list[Node] = [unhidden(part)] if in_link else _line(unhidden(part))
        yield from [Element(tag="strong", children=nodes)] if place % 2 else nodes


def _leaf(token: Token, in_link: bool) -> list[Node]:
    if token.type == "image":  # Loading it would tell another site about the visitor.
        address, label = unhidden(str(token.attrs["src"])), unhidden(token.content)
        return [label] if in_link else link(address, [label or address])
    if token.type in ("code_inline", "fence"):
        return [Element(tag="pre" if token.block else "code", children=[unhidden(token.content)])]
    if token.type == "hr":
        return [Element(tag="hr", children=[])]
    return ["\n"] if token.tag == "br" else list(_words(token.content, in_link))


def _closed(opening: Token, children: list[Node]) -> list[Node]:
    if opening.tag == "a":
        return link(unhidden(str(opening.attrs["href"])), children)
    if opening.type == "heading_open":  # A real heading would enter the outline of the page around the widget.
        return [Element(tag="p", children=[Element(tag="strong", children=children)])]
    if "start" in opening.attrs:
        return [Element(tag="ol", number=int(opening.attrs["start"]), children=children)]
    return [Element(tag=opening.tag, children=children)] if opening.tag in _TAGS else children


def _flattened(tokens: Sequence[Token]) -> Iterator[Token]:
    for token in tokens:
        yield from token.children or () if token.type == "inline" else [token]


def markdown(text: str) -> list[Node]:
    opened: list[Token] = []
    contents: list[list[Node]] = [[]]
    for token in _flattened(markdown_tokens(text)):
        if token.nesting > 0:
            opened.append(token)
            contents.append([])
        elif token.nesting < 0:
            opening, children = opened.pop(), contents.pop()
            contents[-1] += _closed(opening, children) if len(opened) < _DEEPEST else children
        else:
            contents[-1] += _leaf(token, any(outer.tag == "a" for outer in opened))
    return contents[0]
