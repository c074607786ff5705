"""Finds a value by the exact words that an example has around it: a fallback for tasks with very few examples."""

import re
from collections.abc import Iterator, Sequence

from botmux.language.values.found import bounded
from botmux.language.words import UNIT
from botmux.services.task.tagging.features import Mark

# A slot, the words before its value, and the word after it, which is empty at the end of a message.
Surrounding = tuple[str, str, str]
_WORDS_BEFORE = 2


def surroundings(text: str, values: Sequence[Mark]) -> Iterator[Surrounding]:
    for index, (start, end, slot) in enumerate(values):
        following = values[index + 1][0] if index + 1 < len(values) else len(text)
        before = list(UNIT.finditer(text, values[index - 1][1] if index else 0, start))[-_WORDS_BEFORE:]
        after = UNIT.search(text, end, following)
        if len(before) == _WORDS_BEFORE and (after or following == len(text)):
            yield slot, text[before[0].start() : start].strip(), after[0] if after else ""


class Surroundings:
    def __init__(self, known: Sequence[Surrounding]) -> None:
        self._known = [
            (slot, bounded(re.escape(before)), after and bounded(re.escape(after))) for slot, before, after in known
        ]

    def complete(self, text: str, found: Sequence[Mark]) -> list[Mark]:
        """Adds slots that were not found, where nothing else was."""
        marks = list(found)
        for slot, before, after in self._known:
            if any(slot == name for *_, name in marks) or not (opening := before.search(text)):
                continue
            closing = after.search(text, opening.end() + 1) if after else None
            inside = list(UNIT.finditer(text, opening.end(), closing.start() if closing else len(text)))
            if inside and (closing or not after):
                start, end = inside[0].start(), inside[-1].end()
                if not any(first < end and start < last for first, last, _ in marks):
                    marks.append((start, end, slot))
        return sorted(marks)
