"""Turns a document's blocks into passages."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from botmux.services.reader.building.blocks import ENDS_SENTENCE, Block, tidy
from botmux.services.reader.building.sentences import sentence_spans
from botmux.services.reader.retrieval.passages import Kind, Passage

MAX_PASSAGE_BYTES = 2400
# A longer list is a run of clauses, not steps to follow.
MAX_LIST_BYTES = 4000
MAX_HEADING_CHARACTERS = 200
_ROWS_IN_PASSAGE = 12
_BULLET = r"[-*–]\s|[•·●○■□◆▪\uf0b7]"
ITEM = re.compile(
    rf"{_BULLET}|\d{{1,2}}(?:[.．](?!\d)|[)）、])|[(（][\d一二三四五六七八九十]{{1,2}}[)）]|[①-⑳]"
    r"|(?i:step) ?\d+\b|第[\d一二三四五六七八九十]+步|步[骤驟][\d一二三四五六七八九十]+"
)
_BOILERPLATE = re.compile(
    r"^(?:©|copyright (?:©|\(c\)|\d{4})|版[权權]所有)|all rights reserved\W*$|ICP[备備]|[.…·]{5} ?\d+$"
    r"|^(?:back to top|skip to (?:main )?content|返回[顶頂]部|this page (?:is )?intentionally left blank)\W*$",
    re.I,
)
_LONGEST_BOILERPLATE = 160
Quote = tuple[str, int]


def _is_content(block: Block) -> bool:
    is_boilerplate = len(block.text) <= _LONGEST_BOILERPLATE and _BOILERPLATE.search(block.text)
    return block.kind == "header" or (any(map(str.isalnum, block.text)) and not is_boilerplate)


def _corrected(blocks: Sequence[Block]) -> Iterator[Block]:
    """Reclassifies blocks: hand-numbered text as list items, and overlong or empty-bodied headings as text."""
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        if block.kind == "text" and ITEM.match(block.text):
            yield replace(block, kind="item")
        elif block.kind == "row" and len(block.text.encode()) > MAX_LIST_BYTES:
            yield from (replace(block, kind="text"), Block("header", ""))
        elif block.kind == "heading" and (
            len(block.text) > MAX_HEADING_CHARACTERS
            or (block.level > 6 and (not following or (following.kind == "heading" and following.level <= block.level)))
        ):
            yield replace(block, kind="text")
        else:
            yield block


def _sentences(block: Block) -> list[Quote]:
    """A form feed in a block's text is a page break."""
    quotes, page = [], block.page
    for start, end in sentence_spans(block.text):
        sentence = block.text[start:end]
        if any(map(str.isalnum, sentence)):
            quotes.append((tidy(sentence), page + sentence.startswith("\f")))
        page += sentence.count("\f")
    return quotes


def _evenly(quotes: list[Quote]) -> Iterator[list[Quote]]:
    sizes = [len(text.encode()) for text, _ in quotes]
    share = sum(sizes) / (sum(sizes) // MAX_PASSAGE_BYTES + 1)
    start = filled = 0
    for index, size in enumerate(sizes, 1):
        filled += size
        if filled >= share or index == len(sizes):
            yield quotes[start:index]
            start, filled = index, 0


def _runs(blocks: Sequence[Block]) -> Iterator[list[Block]]:
    """Each list and each table as one run, and any other block alone."""
    run: list[Block] = []
    for block in blocks:
        if run and (run[-1].kind, block.kind) not in (("item", "item"), ("header", "row"), ("row", "row")):
            yield run
            run = []
        run.append(block)
    if run:
        yield run


def _list(items: list[Block], lead: list[Quote]) -> Iterator[tuple[Kind, list[Quote]]]:
    lines = [*(text for text, _ in lead), *("  " * (item.level - 1) + tidy(item.text) for item in items)]
    # Bullets that are sentences, with nothing to lead them in, are facts that each stand alone.
    are_facts = not lead and all(
        re.match(_BULLET, item.text) and (ENDS_SENTENCE.search(item.text) or re.search(": |：", item.text))
        for item in items
    )
    if len(items) > 1 and not are_facts and len("".join(lines).encode()) <= MAX_LIST_BYTES:
        yield "list", [("\n".join(lines), lead[0][1] if lead else items[0].page)]
        return
    bare = (replace(item, text=re.sub(rf"^(?:{_BULLET})", "", item.text)) for item in items)
    yield from (("text", part) for part in _evenly([*lead, *(quote for item in bare for quote in _sentences(item))]))


def title_of_file(file: str) -> str:
    return re.sub(r"[-_ ]+", " ", PurePosixPath(file).stem)


def _title(file: str, blocks: Sequence[Block]) -> str:
    headings = [block for block in blocks if block.kind == "heading"]
    if headings and headings[0] in blocks[:3] and all(other.level > headings[0].level for other in headings[1:]):
        return headings[0].text
    return title_of_file(file)


def passages_of(file: str, blocks: Sequence[Block]) -> list[Passage]:
    """`file` is the path inside docs/. A passage that is repeated under the same headings is kept once."""
    blocks = list(_corrected(list(filter(_is_content, blocks))))
    title = _title(file, blocks)
    runs = list(_runs(blocks))
    above: list[Block] = []
    lead: list[Quote] = []
    found: dict[object, Passage] = {}
    for run, following in zip(runs, [*(run[0].kind for run in runs[1:]), None], strict=False):
        first, header = run[0], ""
        parts: list[tuple[Kind, list[Quote]]] = []
        if first.kind == "heading":
            above = [*(heading for heading in above if heading.level < first.level), first]
        elif first.kind == "item":
            parts, lead = list(_list(run, lead)), []
        elif first.kind == "text":
            quotes = _sentences(first)
            if following in ("item", "header") and quotes and quotes[-1][0].endswith((":", "：")):
                lead = [quotes.pop()]
            parts = [("text", part) for part in _evenly(quotes)]
        else:
            header, lead = " ".join([*(text for text, _ in lead), first.text]).strip(), []
            rows = [(row.text, row.page) for row in run[1:]]
            parts = [("table", rows[at : at + _ROWS_IN_PASSAGE]) for at in range(0, len(rows), _ROWS_IN_PASSAGE)]
        headings = tuple(heading.text for heading in above)
        for kind, part in parts:
            texts, pages = zip(*part, strict=True)
            found.setdefault((headings, texts), Passage(file, title, headings, kind, texts, pages, header))
    return list(found.values())
