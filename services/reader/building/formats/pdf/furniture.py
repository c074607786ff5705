"""Leaves out running heads, page numbers and the labels on pictures."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from botmux.services.reader.building.blocks import Omission, width
from botmux.services.reader.building.formats.lines import running_heads
from botmux.services.reader.building.formats.pdf.pages import Page
from botmux.services.reader.building.formats.pdf.pieces import Phrase
from botmux.services.reader.building.formats.pdf.strips import by_line
from botmux.services.reader.building.formats.pdf.typography import Typography

# The share of a page's height, at the top and at the bottom, where running heads stand.
_MARGIN = 0.12
_MOST_LINES_IN_MARGIN = 3
_LONGEST_LABEL = 30
_FIGURE_OR_SENTENCE = re.compile(r"^\W*\d|[.。:：]$")


def _in_margins(page: Page) -> Iterator[list[Phrase]]:
    """The lines near the top and the bottom that a wide space parts from the rest."""
    lines = by_line(page.phrases)
    for inward, edge in ((lines, 0), (lines[::-1], page.height)):
        for at, line in enumerate(inward[:_MOST_LINES_IN_MARGIN]):
            # A page number alone may stand further in.
            is_number = not at and len(line) == 1 and line[0].text.isdecimal()
            if abs(line[0].middle - edge) > _MARGIN * page.height * (1 + is_number):
                break
            after = inward[at + 1] if at + 1 < len(inward) else None
            # The rows of a table stand further apart than lines do.
            spacing = 3.5 if after and len(after) == len(line) > 1 else 2
            if not after or abs(after[0].middle - line[0].middle) > spacing * min(after[0].size, line[0].size):
                yield from inward[: at + 1]
                break


def _labels(page: Page, typography: Typography) -> Iterator[Phrase]:
    """The few words that point at parts of a picture. A picture under sentences or figures is a background."""
    for picture in page.pictures:
        over = [phrase for phrase in page.phrases if picture.holds(phrase)]
        if not any(
            width(one.text) > _LONGEST_LABEL or typography.is_large(one) or _FIGURE_OR_SENTENCE.search(one.text)
            for one in over
        ):
            yield from over


def without_furniture(pages: Sequence[Page], typography: Typography) -> Iterator[Page]:
    margins = [{Phrase.of(line): line for line in _in_margins(page)} for page in pages]
    texts = [(line.text, page.number) for page, lines in zip(pages, margins, strict=True) for line in lines]
    # Large type is a heading, unless it is on most pages.
    small, large = running_heads(texts, len(pages)), running_heads(texts, len(pages), max(3, len(pages) // 2))
    for page, lines in zip(pages, margins, strict=True):
        running_large = large if page.number > 1 else set()
        heads = [line for line in lines if line.text in (running_large if typography.is_large(line) else small)]
        labels = list(dict.fromkeys(_labels(page, typography)))
        removed = {*labels, *(phrase for line in heads for phrase in lines[line])}
        omissions = [Omission("margin", line.text, page.number) for line in heads]
        omissions += [Omission("picture", ", ".join(one.text for one in labels), page.number)] * bool(labels)
        kept = [phrase for phrase in page.phrases if phrase not in removed]
        yield replace(page, phrases=kept, omissions=page.omissions + omissions)
