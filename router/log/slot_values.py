"""Finds slots' values in a text: as whole words, however they are spaced or punctuated."""

import re
from collections.abc import Iterable
from itertools import accumulate

from botmux.language.detection import HAN_RANGE
from botmux.language.folding import fold
from botmux.router.log.identifiers import Span

_TOKEN = re.compile(rf"[{HAN_RANGE}]|\d+|[^\W\d_{HAN_RANGE}]+")


def _spaced(folded: str) -> str:
    """Each token between two spaces of its own, so that a plain search finds only whole ones."""
    return f" {'  '.join(tokens)} " if (tokens := _TOKEN.findall(folded)) else ""


class SlotValues:
    def __init__(self, values: Iterable[str]) -> None:
        self._wanted = {_spaced(fold(value)) for value in set(values)} - {""}

    def places_in(self, folded: str) -> list[Span]:
        text = _spaced(folded) if self._wanted else ""
        if not (present := [wanted for wanted in self._wanted if wanted in text]):
            return []
        tokens, spans = list(_TOKEN.finditer(folded)), []
        # For each place in the spaced text where a token begins, that token's number.
        numbers = {place: n for n, place in enumerate(accumulate((len(one[0]) + 2 for one in tokens), initial=0))}
        for wanted in present:
            end = 0
            while (start := text.find(wanted, end)) >= 0:
                end = start + len(wanted)
                spans.append((tokens[numbers[start]].start(), tokens[numbers[end] - 1].end(), "slot"))
        return spans
