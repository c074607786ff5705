"""Turns a document's blocks into passages."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from botmux.services.reader.building.blocks import BULLET, ENDS_SENTENCE, Block, has_words, tidy
from botmux.services.reader.building.lists import MAX_LIST_BYTES, list_end, list_lines
from botmux.services.reader.building.sentences import MAX_SENTENCE_BYTES, sentence_spans
from botmux.services.reader.retrieval.passages import Kind, Passage

MAX_PASSAGE_BYTES = 2400
_ROWS_IN_PASSAGE = 12
Quote = tuple[str, int]


def _sentences(block: Block) -> list[Quote]:
    """A form feed in a block's text is a page break."""
    quotes, page = [], block.page
    for start, end in sentence_spans(block.text):
        sentence = block.text[start:end]
        if has_words(sentence):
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
    start = 0
    while start < len(blocks):
        end = list_end(blocks, start) if blocks[start].kind == "item" else start + 1
        while blocks[start].kind == "header" and end < len(blocks) and blocks[end].kind == "row":
            end += 1
        yield list(blocks[start:end])
        start = end


def _list(items: list[Block], lead: list[Quote]) -> Iterator[tuple[Kind, list[Quote]]]:
    lines = [*(text for text, _ in lead), *list_lines(items)]
    # Bullets that are sentences, with nothing to lead them in, are facts that each stand alone.
    are_facts = not lead and all(
        BULLET.match(item.text) and (ENDS_SENTENCE.search(item.text) or re.search(": |：", item.text)) for item in items
    )
    if len(lines) > 1 and not are_facts and len("".join(lines).encode()) <= MAX_LIST_BYTES:
        yield "list", [("\n".join(lines), lead[0][1] if lead else items[0].page)]
        return
    bare = (replace(item, text=re.sub(rf"^(?:{BULLET.pattern})", "", item.text)) for item in items)
    yield from (("text", part) for part in _evenly([*lead, *(quote for item in bare for quote in _sentences(item))]))


def title_of_file(file: str) -> str:
    return re.sub(r"[-_ ]+", " ", PurePosixPath(file).stem)


def _title(file: str, blocks: Sequence[Block]) -> str:
    headings = [block for block in blocks if block.kind == "heading" and block.text]
    if headings and headings[0] in blocks[:3] and all(other.level > headings[0].level for other in headings[1:]):
        return headings[0].text
    return title_of_file(file)


def passages_of(file: str, blocks: Sequence[Block], url: str = "") -> list[Passage]:
    """`file` is the path inside docs/. A passage that is repeated under the same headings is kept once."""
    title = _title(file, blocks)
    runs = list(_runs(blocks))
    above: list[Block] = []
    lead: list[Quote] = []
    found: dict[object, Passage] = {}
    for run, following in zip(runs, [*(run[0].kind for run in runs[1:]), None], strict=False):
        first, header = run[0], ""
        parts: list[tuple[Kind, list[Quote]]] = []
        if first.kind == "heading":
            above = [*(heading for heading in above if heading.level < first.level and heading.text), first]
        elif first.kind == "item":
            parts, lead = list(_list(run, lead)), []
        elif first.kind == "text":
            quotes = _sentences(first)
            if lead:  # A line that leads in is no answer alone.
                quotes[0] = tidy(f"{lead[0][0]}\n{quotes[0][0]}"), lead[0][1]
            last = quotes[-1][0]
            leads_in = following not in ("heading", None) and last.endswith((":", "："))
            lead = [quotes.pop()] if leads_in and len(last.encode()) <= MAX_SENTENCE_BYTES else []
            parts = [("text", part) for part in _evenly(quotes)]
        else:
            header, lead = " ".join([*(text for text, _ in lead), first.text]).strip(), []
            rows = [(row.text, row.page) for row in run[1:]]
            parts = [("table", rows[at : at + _ROWS_IN_PASSAGE]) for at in range(0, len(rows), _ROWS_IN_PASSAGE)]
        headings = tuple(heading.text for heading in above if heading.text)
        for kind, part in parts:
            texts, pages = zip(*part, strict=True)
            found.setdefault((headings, texts), Passage(file, title, headings, kind, texts, pages, header, url))
    return list(found.values())
