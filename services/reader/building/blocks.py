"""Blocks: what every file format is read into."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from botmux.language.detection import HAN, HAN_RANGE

WIDE = re.compile(f"[{HAN_RANGE}\u3001-\u303f\uff01-\uff5e]")
_WRAP_IN_CHINESE = re.compile(rf"(?<={WIDE.pattern})\n(?={WIDE.pattern})")
_UNSEEN = re.compile("[\x00-\x08\x0e-\x1f\x7f\xad\u200b\ufeff\ufffe\ud800-\udfff]")
ENDS_SENTENCE = re.compile(r"[.!?。！？][\"'”’」』）)]*$")
BULLET = re.compile(r"[-*–]\s|[•·●○■□◆▪◦►➢✓\uf0b7]")
STEP = re.compile(r"(?i:step) ?\d{1,3}\b|第[\d一二三四五六七八九十]{1,3}步|步[骤驟] ?[\d一二三四五六七八九十]{1,3}")
ITEM = re.compile(
    rf"{BULLET.pattern}|{STEP.pattern}|\d{{1,2}}(?:[.．](?!\d)|[)）、])|[(（][\d一二三四五六七八九十]{{1,2}}[)）]|[①-⑳]"
    r"|\(?[a-h][.)]\s"
)
NOTE = re.compile(
    r"\W{0,3}(?:notes?|tips?|caution|warning|important|attention|danger|注意(?:事[项項])?|[注註]|[备備][注註]|警告|小心"
    r"|(?:[温溫]馨)?提示)\s?(?:[:：!！】\]]|$)",
    re.I,
)
# Levels up to this one are those that a format declares. Deeper headings are inferred, and may prove to be text.
DECLARED_LEVELS = 6
# A question, a bold line, or a short line that stands apart.
MINOR_LEVEL = 11

Reason = Literal[
    "hidden", "struck", "navigation", "contents", "margin", "picture", "boilerplate", "empty", "unreadable"
]


@dataclass(frozen=True, slots=True)
class Block:
    # An item's text starts with its number or bullet. A table's rows follow its header.
    # A heading with no text ends the section at its level.
    kind: Literal["heading", "text", "item", "header", "row"]
    text: str
    page: int = 0
    # How deep a heading or an item is, from 1. A title is of level 0. Text deeper than 1 is indented under an item.
    level: int = 1


@dataclass(frozen=True, slots=True)
class Omission:
    """Something in a file that nothing is answered from."""

    reason: Reason
    text: str
    page: int = 0


@dataclass(frozen=True, slots=True)
class Parsed:
    blocks: list[Block]
    omissions: list[Omission]
    # The document's public address, as the file gives it.
    url: str = ""


def tidy(text: str) -> str:
    """One line with single spaces. Chinese that was wrapped is joined without one."""
    lines = (" ".join(line.split()) for line in _UNSEEN.sub("", text).splitlines())
    return _WRAP_IN_CHINESE.sub("", "\n".join(filter(None, lines))).replace("\n", " ")


def has_words(text: str) -> bool:
    return any(map(str.isalnum, text))


def is_question(text: str) -> bool:
    return text.endswith(("?", "？"))


def width(text: str) -> int:
    """In columns, of which a Chinese character takes two."""
    return len(text) + len(HAN.findall(text))


def one_line(blocks: Iterable[Block]) -> str:
    """Blocks run together, as in a table's cell."""
    kept = [block for block in blocks if block.text]
    parts = []
    for block, following in zip(kept, [*kept[1:], None], strict=False):
        leads_in = following and block.kind == "heading" and block.text[-1].isalnum()
        parts.append(block.text + ("：" if WIDE.match(block.text[-1]) else ":") * bool(leads_in))
    return tidy("\n".join(parts))
