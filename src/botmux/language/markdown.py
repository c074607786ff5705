"""Reads the Markdown of an answer, and the little HTML that may stand in it."""

import re

from markdown_it import MarkdownIt
from markdown_it.token import Token

# Only these tags count as HTML, so that an author's <order number> stays.
_HTML = (
    (r"""<a\s[^<>]*?href=["']([^"'<>]+)["'][^<>]*>([^\[\]]*?)</a>""", r"[\2](<\1>)"),
    (r"<br ?/?>|</(?:p|div|li|tr|h[1-6])>", "\n"),
    (r"</?(?:a|b|i|u|s|p|em|strong|span|div|ul|ol|li|img|code|pre|font|table|t[rdh]|h[1-6])(?:\s[^<>]*)?/?>", ""),
)
# Signs that CommonMark would take for emphasis, in 2*3*4, 138****0000 or an address, hide as private-use characters.
_LITERAL = re.compile(r"(?<=[A-Za-z0-9])\*+(?=[A-Za-z0-9])|\*{4,}(?=\d)|(?<=\d)\*{4,}|https?://[!-~]*[A-Za-z0-9/]")
_HIDE, _SHOW = str.maketrans("*_", "\U0010fff0\U0010fff1"), str.maketrans("\U0010fff0\U0010fff1", "*_")
# CommonMark misses bold text that ends in punctuation with no space after it, as in **注意：**请.
BOLD = re.compile(r"\*\*(?=[^\s*])([^\n*]{1,500}[^\w\s*]|[^\w\s*][^\n*]{1,500})\*\*")


class _Parser(MarkdownIt):
    def normalizeLink(self, url: str) -> str:
        """As it was written, rather than percent-encoded."""
        return url


_PARSER = _Parser("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable(["code", "reference"])


def markdown_tokens(text: str) -> list[Token]:
    """Pass any text that is taken from them through `unhidden`."""
    for pattern, replacement in _HTML:
        text = re.sub(pattern, replacement, text, flags=re.IGNORECASE)
    return _PARSER.parse(_LITERAL.sub(lambda match: match[0].translate(_HIDE), text))


def unhidden(text: str) -> str:
    return text.translate(_SHOW)
