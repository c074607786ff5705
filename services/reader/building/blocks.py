"""Blocks: what every file format is read into."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from botmux.language.detection import HAN_RANGE

_WIDE = f"[{HAN_RANGE}\u3001-\u303f\uff01-\uff5e]"
_WRAP_IN_CHINESE = re.compile(rf"(?<={_WIDE})\n(?={_WIDE})")
_UNSEEN = re.compile("[\x00-\x08\x0e-\x1f\x7f\xad\u200b\ufeff\ufffe\ud800-\udfff]")
# A column's name or a merged cell is repeated in each row, up to this many characters.
MAX_REPEATED = 300
ENDS_SENTENCE = re.compile(r"[.!?。！？][\"'”’」』）)]*$")


@dataclass(frozen=True, slots=True)
class Block:
    # An item's text starts with its number or bullet. A table's rows follow its header.
    kind: Literal["heading", "text", "item", "header", "row"]
    text: str
    page: int = 0
    # How deep a heading or an item is, from 1. A title is a heading of level 0.
    level: int = 1


def tidy(text: str) -> str:
    """One line with single spaces. Chinese that was wrapped is joined without one."""
    lines = (" ".join(line.split()) for line in _UNSEEN.sub("", text).splitlines())
    return _WRAP_IN_CHINESE.sub("", "\n".join(filter(None, lines))).replace("\n", " ")


def table_blocks(rows: Sequence[Sequence[str]], has_header: bool, page: int = 0) -> Iterator[Block]:
    """Each row is worded so that it can be understood alone: its cells come with their columns' names."""
    header = [name[:MAX_REPEATED] for name in rows[0]] if has_header and len(rows) > 1 else []
    yield Block("header", " | ".join(filter(None, header))[:MAX_REPEATED], page)
    for row in rows[bool(header) :]:
        colon, semicolon = ("：", "；") if re.search(_WIDE, "".join((*header, *row))) else (": ", "; ")
        if len(row) == 2 and all(row):
            text = row[0].rstrip(":：") + colon + row[1]
        else:
            names = (*header, *[""] * len(row))
            text = semicolon.join(
                name + colon * bool(name) + cell for name, cell in zip(names, row, strict=False) if cell
            )
        yield Block("row", text, page)
