"""Takes the markup out of a reply, for channels that show text as it is. A link keeps its address."""

import re
from collections.abc import Iterator, Sequence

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
_BOLD = re.compile(r"\*\*(?=[^\s*])([^\n*]{1,500}[^\w\s*]|[^\w\s*][^\n*]{1,500})\*\*")
_BREAKS = {"softbreak": "\n", "hardbreak": "\n", "paragraph_close": "\n", "heading_close": "\n", "tr_close": "\n"}


class _Parser(MarkdownIt):
    def normalizeLink(self, url: str) -> str:
        """As it was written, rather than percent-encoded."""
        return url


_PARSER = _Parser("commonmark", {"html": False}).enable(["table", "strikethrough"]).disable(["code", "reference"])


def _pieces(tokens: Sequence[Token]) -> Iterator[str]:
    opened = 0
    for at, token in enumerate(tokens):
        if token.type == "link_open":
            opened = at
        elif token.type == "link_close":
            address = re.sub("^(?:mailto|tel):", "", str(tokens[opened].attrs["href"]))
            if address not in "".join(_pieces(tokens[opened + 1 : at])):
                yield f" ({address})"
        elif token.type == "list_item_open" and token.info:
            yield f"{token.info}{token.markup} "
        elif token.type in ("th_open", "td_open") and tokens[at - 1].type != "tr_open":
            yield ", "
        else:
            yield from _pieces(token.children) if token.children else [_BREAKS.get(token.type, token.content)]


def plain_text(text: str) -> str:
    for pattern, replacement in _HTML:
        text = re.sub(pattern, replacement, text, flags=re.IGNORECASE)
    tokens = _PARSER.parse(_LITERAL.sub(lambda match: match[0].translate(_HIDE), text))
    text = _BOLD.sub(r"\1", "".join(_pieces(tokens))).translate(_SHOW)
    return "\n".join(" ".join(line.split()) for line in text.splitlines() if line.strip())
