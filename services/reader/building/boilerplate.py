"""Leaves out what documents of any format have beside their content."""

import re
from collections.abc import Sequence
from itertools import pairwise

from botmux.services.reader.building.blocks import Block, Omission, Reason, has_words, tidy

CONTENTS_LINE = re.compile(r"(?:(?:[.·] ?){4}|……) ?(?:\d{1,4}|[ivx]{1,5})$")
_CONTENTS_TITLE = re.compile(r"(?:table of )?contents|目 ?[录錄次]", re.I)
_ENDS_IN_PAGE = re.compile(r"\D\d{1,4}$")
PAGE_NUMBER = re.compile(
    r"[-–—] ?\d{1,4} ?[-–—]|page \d+(?: ?(?:of|/) ?\d+)?|第 ?\d+ ?[页頁](?:\W*共 ?\d+ ?[页頁])?", re.I
)
_BOILERPLATE = re.compile(
    rf"^(?:©|copyright (?:©|\(c\)|\d{{4}})|版[权權]所有)|all rights reserved\W*$|ICP[备備]|^(?:{PAGE_NUMBER.pattern})$"
    r"|^(?:back to top|skip to (?:main )?content|返回[顶頂]部|this page (?:is )?intentionally left blank)\W*$",
    re.I,
)
_LONGEST = 160
_PAGE_MARK = re.compile(r"(?<!\S)[-–—] (\d{1,4}) [-–—](?!\S) ?")
_FEWEST_PAGES = 5


def without_page_marks(text: str) -> str:
    """Text that was copied out of a PDF has "- 12 -" amid its sentences. Such marks are known by counting up."""
    numbers = list(map(int, _PAGE_MARK.findall(text)))
    in_turn = sum(after == before + 1 for before, after in pairwise(numbers))
    return _PAGE_MARK.sub("", text) if in_turn >= max(_FEWEST_PAGES - 1, len(numbers) / 2) else text


def _reason(block: Block, in_contents: bool) -> Reason | None:
    if CONTENTS_LINE.search(block.text[-20:]) or (in_contents and _ENDS_IN_PAGE.search(block.text[-6:])):
        return "contents"
    return "boilerplate" if len(block.text) <= _LONGEST and _BOILERPLATE.search(block.text) else None


def without_boilerplate(blocks: Sequence[Block], omissions: list[Omission]) -> list[Block]:
    """What is left out is added to `omissions`."""
    kept: list[Block] = []
    in_contents = False
    for block in blocks:
        if not has_words(block.text):
            kept += [block] if block.kind == "header" or (block.kind == "heading" and not block.text) else []
        elif reason := _reason(block, in_contents):
            if reason == "contents" and kept and _CONTENTS_TITLE.fullmatch(kept[-1].text):
                kept.pop()
            omissions.append(Omission(reason, tidy(block.text), block.page))
        else:
            in_contents = bool(_CONTENTS_TITLE.fullmatch(block.text))
            kept.append(block)
    return kept
