"""Markdown, by way of HTML."""

import re
from collections.abc import Sequence
from dataclasses import replace
from html import escape

from markdown_it import MarkdownIt
from markdown_it.token import Token

from botmux.services.reader.building.blocks import Parsed
from botmux.services.reader.building.formats.html import INLINE, MAX_DEPTH, read_html
from botmux.services.reader.building.questions_and_answers import ANSWER_MARK, QUESTION_MARK

_FRONT_MATTER = re.compile(r"(?:---[ \t]*\n(?:[\w-]+:.*\n)(?:.*\n){0,100}?---[ \t]*\n)?")
_URL = re.compile(r"""^url:[ \t]*["']?([^\s"']+)""", re.M)
# Markdown would run a question and its answer together.
_MARKED_LINE = re.compile(rf"(?<!\n)\n(?=\**(?:{QUESTION_MARK.pattern}|{ANSWER_MARK.pattern}))")
_QUESTION_LINE = re.compile(r"(\A\n?|\n[ \t]*\n)(\w.{0,150}[?？])[ \t]*\n(?=\w)")
_TAGS = INLINE | {"br", "p", "div", "ul", "ol", "li", "script", "style", "details", "summary"}
# Markdown that was pasted from a web page has no-break spaces, after which "#" starts no heading.
_PASTED = str.maketrans({"\xa0": " ", "\0": None})


def _inline_tag(renderer: object, tokens: Sequence[Token], index: int, *_: object) -> str:
    """Something like <order number> is the author's text, not a tag."""
    tag = tokens[index].content
    name = re.split(r"[\s/>]", tag.lstrip("</").lower())[0]
    return tag if name in _TAGS or name.startswith("!") else escape(tag)


def read_markdown(name: str, text: str) -> Parsed:
    markdown = MarkdownIt("commonmark", {"maxNesting": MAX_DEPTH + 1}).enable(["table", "strikethrough"])
    markdown.add_render_rule("html_inline", _inline_tag)
    text = re.sub(r"\r\n?", "\n", text.lstrip("\ufeff").translate(_PASTED))
    front_matter = next(_FRONT_MATTER.finditer(text))[0]
    url = _URL.search(front_matter)
    html = markdown.render(_QUESTION_LINE.sub("\\1\\2\n\n", _MARKED_LINE.sub("\n\n", text.removeprefix(front_matter))))
    return replace(read_html(name, html), url=url[1] if url else "")
