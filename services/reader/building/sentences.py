"""Splits a paragraph into sentences that are short enough to be a reply."""

import re
from collections.abc import Iterator

MAX_SENTENCE_BYTES = 600
_END = re.compile(
    r"[。！？]+(?![。！？]*[》〉])[”’」』）)]*|(?<=[\u3400-\u9fff])[!?]+(?=[\u3400-\u9fff])"
    r"|(?<![.!?])[.!?]+[\"'”’)]*(?:\[[\w ]{1,20}\])*(?=\s[\"'“‘(\[]?[A-Z0-9À-Þ\u3400-\u9fff])"
)
_ABBREVIATION = re.compile(
    r"(?:\b(?:Mrs?|Ms|Dr|Prof|St|Mt|Jr|Sr|Nos?|Fig|Vol|Rev|Gen|Col|Lt|Capt|Sen|Gov|Art|Tel|Jan|Feb|Aug|Sept?|Oct|Nov|Dec"
    r"|vs?|cf|ca?|pp?|al|approx|max|min|ext|e\.g|i\.e)|(?<![\w°])(?<!\d )[A-Z]|^\d{1,2})\.$"
)
_BREAKS = (re.compile(r"[;；]"), re.compile(r"[，:：]|, "), re.compile(r"[、\s]"))


def _shortened(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Cuts an over-long sentence at the strongest break that is late enough."""
    while len((head := text[start : min(end, start + MAX_SENTENCE_BYTES + 1)]).encode()) > MAX_SENTENCE_BYTES:
        fits = len(head.encode()[:MAX_SENTENCE_BYTES].decode(errors="ignore"))
        cuts = ([found.end() for found in pattern.finditer(head, fits // 3, fits)] for pattern in _BREAKS)
        cut = start + next(filter(None, cuts), [fits])[-1]
        yield start, cut
        start = cut
    yield start, end


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    """Where the sentences stand. Together they cover the text."""
    start = 0
    for end in _END.finditer(text):
        if not _ABBREVIATION.search(text, max(0, end.start() - 8), end.end()):
            yield from _shortened(text, start, end.end())
            start = end.end()
    if start < len(text):
        yield from _shortened(text, start, len(text))
