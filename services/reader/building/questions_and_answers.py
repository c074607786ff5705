"""Makes each question that a document answers the heading of its answer."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from botmux.services.reader.building.blocks import ITEM, MINOR_LEVEL, Block, is_question, tidy

_NUMBER = r" ?[\d一二三四五六七八九十]{0,3} ?"
QUESTION_MARK = re.compile(rf"(?:Q|Ｑ|(?i:question)|[问問][题題]?){_NUMBER}[:：]|Q\d{{0,3}}[.、](?!\d)|【[问問]】")
ANSWER_MARK = re.compile(rf"(?:A|Ａ|(?i:answer)|答案?|[回解]答){_NUMBER}[:：]|【答】")
_FIRST_ANSWER_MARK = re.compile(rf"{ANSWER_MARK.pattern}|A\d{{0,3}}[.、](?!\d)")
_BEFORE_MARK = re.compile(rf"(?<=[\s。？！?])(?={QUESTION_MARK.pattern}|{ANSWER_MARK.pattern})")
LONGEST_QUESTION = 300
_LONGEST_UNMARKED = 150


def _unnumbered(text: str) -> str:
    number = ITEM.match(text)
    return text[number.end() :].lstrip() if number else text


def _divided(blocks: Sequence[Block]) -> Iterator[Block]:
    """Questions and answers that share a paragraph get one each."""
    is_open = False
    for block in blocks:
        bare = _unnumbered(block.text)
        is_marked = QUESTION_MARK.match(bare) or (is_open and ANSWER_MARK.match(bare))
        is_open = bool(is_marked or is_question(bare))
        if block.kind in ("text", "item") and (is_marked or _answers_itself(bare)):
            yield from (Block("text", part.strip(), block.page) for part in _BEFORE_MARK.split(bare))
        else:
            yield block


def _answers_itself(text: str) -> bool:
    """Whether it is a question with no mark, and then an answer with one."""
    question, *rest = _BEFORE_MARK.split(text[:_LONGEST_UNMARKED], maxsplit=1)
    return bool(rest) and is_question(question.strip())


def _asks(before: Block | None, block: Block, after: Block | None) -> bool:
    if not after or block.kind in ("header", "row") or len(block.text) > LONGEST_QUESTION:
        return False
    is_marked = bool(QUESTION_MARK.match(block.text))
    if ANSWER_MARK.match(after.text):
        return is_marked or is_question(block.text) or block.kind == "heading"
    if not is_question(block.text) or (after.kind == "heading" and block.kind != "heading"):
        return False
    if is_marked or block.kind == "heading":
        return True
    # A question among steps or bullets is one of them.
    in_list = before is not None and before.kind == "item" and "item" in (block.kind, after.kind)
    is_listed = block.kind == "item" and after.kind == "item" and after.level <= block.level
    is_indented = block.kind == "text" and block.level > 1
    return len(block.text) <= _LONGEST_UNMARKED and not (in_list or is_listed or is_indented or is_question(after.text))


def with_questions_as_headings(blocks: Sequence[Block]) -> list[Block]:
    parts, found = list(_divided(blocks)), list[Block]()
    is_answer = was_item = False
    for block, after in zip(parts, [*parts[1:], None], strict=False):
        if is_answer and (mark := _FIRST_ANSWER_MARK.match(block.text)):
            block = replace(block, kind="text", text=block.text[mark.end() :].strip(), level=1)
            if not block.text:
                continue
        is_answer = _asks(found[-1] if found else None, block, after)
        if is_answer:
            text, was_item = _unnumbered(block.text), block.kind == "item"
            text = text[mark.end() :] if (mark := QUESTION_MARK.match(text)) else text
            block = Block("heading", tidy(text), block.page, block.level if block.kind == "heading" else MINOR_LEVEL)
        elif was_item and block.level > 1 and block.kind != "heading":  # The answer was indented under its question.
            block = replace(block, level=block.level - 1)
        else:
            was_item = False
        found.append(block)
    return found
