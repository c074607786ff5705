"""Finds where a list ends. A procedure goes on past the notes between its steps."""

import re
import unicodedata
from collections.abc import Sequence

from botmux.services.reader.building.blocks import BULLET, ITEM, NOTE, Block, tidy

# A longer list is a run of clauses, not steps to follow.
MAX_LIST_BYTES = 4000
_MOST_BLOCKS_BETWEEN_STEPS = 6
_LONGEST_ASIDE_BYTES = 600


def _number(block: Block) -> tuple[str, int] | None:
    """How an item is numbered, such as "#." or "第#步", and its number."""
    marker = ITEM.match(block.text) if block.kind == "item" else None
    found = marker and re.search(r"\d+|[一二三四五六七八九十①-⑳]", marker[0])
    if not marker or not found:
        return None
    value = int(found[0] if found[0].isdecimal() else unicodedata.numeric(found[0]))
    return marker[0].replace(found[0], "#"), value


def _next_step(blocks: Sequence[Block], start: int, last: tuple[str, int]) -> int | None:
    size = 0
    for at in range(start, min(start + _MOST_BLOCKS_BETWEEN_STEPS + 1, len(blocks))):
        number = _number(blocks[at])
        if number and number[0] == last[0]:
            return at if number[1] == last[1] + 1 else None
        size += len(blocks[at].text.encode())
        if blocks[at].kind == "heading" or size > _LONGEST_ASIDE_BYTES:
            break
    return None


def list_end(blocks: Sequence[Block], start: int) -> int:
    """Where the list that begins with this item ends."""
    end, step = start + 1, _number(blocks[start])
    while end < len(blocks):
        block, last = blocks[end], blocks[end - 1]
        is_note = NOTE.match(block.text) or (last.kind == "text" and NOTE.fullmatch(last.text))
        if step and (following := _next_step(blocks, end, step)) is not None:
            end, step = following, _number(blocks[following])
        elif block.kind == "item":
            number = _number(block)
            if step and number and number[0] == step[0] and block.level <= blocks[start].level:
                if number[1] == 1 and (step[1] > 1 or last.kind == "text"):  # Another procedure.
                    break
                step = number
        elif block.kind != "text" or not (block.level > 1 or (step and is_note)):
            break
        end += 1
    return end


def list_lines(blocks: Sequence[Block]) -> list[str]:
    """Notes, and bullets between numbered steps, are indented under their step."""
    lines, is_numbered = [], _number(blocks[0]) is not None
    for block in blocks:
        is_under = block.kind != "item" or (is_numbered and BULLET.match(block.text))
        if block.kind != "header":
            lines.append("  " * max(block.level - blocks[0].level, bool(is_under)) + tidy(block.text))
    return lines
