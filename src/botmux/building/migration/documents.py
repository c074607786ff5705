"""Recovers each document as the blocks that its parser gave, so that citations keep their file, heading and page."""

import json
from collections.abc import Iterator
from typing import Any

from botmux.building.migration.files import OldRelease

# Kind, text, page and level.
Block = tuple[str, str, int, int]


def _text(quotes: list[str], pages: list[int]) -> Iterator[Block]:
    """Sentences are joined into a paragraph where they can be told apart again."""
    text = ""
    for quote, page, following in zip(quotes, pages, [*pages[1:], None], strict=True):
        text += quote + " " * quote[-1].isascii()
        if following != page or quote[-1] not in ".!?。！？":
            yield "text", text.strip(), page, 1
            text = ""


def _blocks(kind: str, quotes: list[str], pages: list[int], lead: str) -> Iterator[Block]:
    if kind == "text":
        yield from _text(quotes, pages)
        return
    yield "header", lead, pages[0], 1  # An empty one parts two lists.
    if kind == "table":
        yield from (("row", quote, page, 1) for quote, page in zip(quotes, pages, strict=True))
        return
    for number, line in enumerate(quotes[0].split("\n")):
        is_lead, indent = not number and line.endswith((":", "：")), len(line) - len(line.lstrip())
        yield "text" if is_lead else "item", line.strip(), pages[0], 1 + indent // 2


def documents(release: OldRelease) -> dict[str, list[dict[str, Any]]]:
    found: dict[str, list[Block]] = {}
    above: list[str] = []
    for record in release.strings("reader/passages/records", "reader/passages/starts"):
        file, _, headings, kind, quotes, pages, lead = json.loads(record)[0]
        # The last heading is said again on the way back to an outer section.
        outer = headings if headings == above else headings[:-1]
        shared = max(n for n in range(len(outer) + 1) if outer[:n] == above[:n]) if file in found else 0
        blocks, above = found.setdefault(file, []), headings
        blocks += [("heading", text, pages[0], level) for level, text in enumerate(headings[shared:], shared)]
        blocks += _blocks(kind, quotes, pages, lead)
    keys = "kind", "text", "page", "level"
    return {file: [dict(zip(keys, block, strict=True)) for block in blocks] for file, blocks in found.items()}
