"""Corrects what a format's reader took for a heading, an item or text, by what stands round it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from botmux.services.reader.building.blocks import (
    DECLARED_LEVELS,
    ITEM,
    MINOR_LEVEL,
    NOTE,
    STEP,
    Block,
    Omission,
    is_question,
)
from botmux.services.reader.building.boilerplate import without_boilerplate
from botmux.services.reader.building.lists import MAX_LIST_BYTES
from botmux.services.reader.building.questions_and_answers import LONGEST_QUESTION, with_questions_as_headings


def _is_step(block: Block) -> bool:
    return block.kind == "heading" and bool(STEP.match(block.text))


def _with_steps_as_items(blocks: Sequence[Block]) -> Iterator[Block]:
    """Short sections headed "Step 1", "Step 2" and so on are one procedure."""
    start = 0
    while start < len(blocks):
        end = start + 1
        while _is_step(blocks[start]) and end < len(blocks):
            if blocks[end].kind not in ("text", "item") and not _is_step(blocks[end]):
                break
            end += 1
        run, start = blocks[start:end], end
        if sum(map(_is_step, run)) > 1 and sum(len(block.text.encode()) for block in run) < 0.9 * MAX_LIST_BYTES:
            for block in run:
                yield replace(block, kind="item", level=1) if _is_step(block) else replace(block, level=block.level + 1)
        else:
            yield from run


def _is_empty(heading: Block, after: Block | None) -> bool:
    return not after or (after.kind == "heading" and after.level <= heading.level)


def _is_text(heading: Block, after: Block | None) -> bool:
    is_empty = _is_empty(heading, after)
    if heading.level > DECLARED_LEVELS:
        return is_empty or bool(NOTE.match(heading.text))
    # A telephone number or a sentence in large type says something, even with nothing under it.
    return is_empty and bool(re.search(r"\d{3}|[.!。！]$", heading.text))


def _is_minor(block: Block | None, asks: bool) -> bool:
    """Whether it is a minor heading that is a question, or one that is not."""
    if not block or block.kind != "heading" or not block.text:
        return False
    return block.level == MINOR_LEVEL and is_question(block.text) == asks


def _corrected(blocks: Sequence[Block]) -> Iterator[Block]:
    for before, block, after in zip([None, *blocks], blocks, [*blocks[1:], None], strict=False):
        if block.kind == "row" and len(block.text.encode()) > MAX_LIST_BYTES:
            yield from (replace(block, kind="text"), Block("header", ""))
        elif block.kind != "heading" or not block.text:
            yield block
        elif _is_minor(block, asks=False) and _is_minor(before, asks=True):  # A bold answer.
            yield replace(block, kind="text", level=1)
        elif _is_minor(block, asks=False) and _is_minor(after, asks=True):  # The name of a group of questions.
            yield replace(block, level=MINOR_LEVEL - 1)
        elif _is_minor(block, asks=True) and _is_minor(after, asks=False):
            yield block
        elif len(block.text) > LONGEST_QUESTION or _is_text(block, after):
            yield replace(block, kind="text", level=1)
        else:
            yield block


def _with_items(blocks: Sequence[Block]) -> list[Block]:
    """Text that was numbered by hand is an item."""
    return [replace(one, kind="item") if one.kind == "text" and ITEM.match(one.text) else one for one in blocks]


def outline(blocks: Sequence[Block], omissions: list[Omission]) -> list[Block]:
    """What is left out is added to `omissions`."""
    blocks = with_questions_as_headings(_with_items(without_boilerplate(blocks, omissions)))
    blocks = _with_items(list(_corrected(list(_with_steps_as_items(blocks)))))
    for block, after in zip(blocks, [*blocks[1:], None], strict=False):
        if block.kind == "heading" and block.text and _is_empty(block, after):
            omissions.append(Omission("empty", block.text, block.page))
    return blocks
