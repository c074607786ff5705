"""Takes the markup out of a reply, for channels that show text as it is. A link keeps its address."""

import re
from collections.abc import Iterator, Sequence

from markdown_it.token import Token

from botmux.language.markdown import BOLD, markdown_tokens, unhidden

_BREAKS = {"softbreak": "\n", "hardbreak": "\n", "paragraph_close": "\n", "heading_close": "\n", "tr_close": "\n"}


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
    text = unhidden(BOLD.sub(r"\1", "".join(_pieces(markdown_tokens(text)))))
    return "\n".join(" ".join(line.split()) for line in text.splitlines() if line.strip())
