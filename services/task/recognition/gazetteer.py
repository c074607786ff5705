"""Finds the values that examples have shown."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from botmux.language.phrases import PhraseFinder

# A folded value, and the task and the slot that an example has it in.
Value = tuple[str, str, str]
# For each folded value, the (task, slot, number of examples) that it was seen as.
Seen = Mapping[str, Sequence[tuple[str, str, int]]]
# A value's start and end, and a task and a slot that has it.
Hit = tuple[int, int, str, str]


class Gazetteer:
    def __init__(self, seen: Seen) -> None:
        self._values = list(seen.items())
        self._finder = PhraseFinder(list(seen))
        # The classifier and the tagger read the same message.
        self.find = lru_cache(maxsize=4)(self._find)

    def _find(self, folded: str, own: tuple[Value, ...]) -> list[Hit]:
        """Leave-one-out: `own` has a training example's values, which are not counted, or all would seem known."""
        hits = []
        for index, start, end in self._finder.every(folded):
            value, uses = self._values[index]
            hits += [(start, end, task, slot) for task, slot, count in uses if count > ((value, task, slot) in own)]
        return hits
