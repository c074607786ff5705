"""Marks the stretches of a text that are known: values that examples showed, numbers, dates and times."""

from collections.abc import Collection, Mapping, Sequence

from botmux.services.task.tagging.features import Mark
from botmux.text.numerals import find_numbers
from botmux.text.phrases import PhraseFinder

# For each folded value, the (task, slot, number of examples) that it was seen as.
Seen = Mapping[str, Sequence[tuple[str, str, int]]]


class Marker:
    def __init__(self, seen: Seen) -> None:
        self._values = list(seen.items())
        self._finder = PhraseFinder(list(seen))

    def marks(self, text: str, task: str, own: Collection[tuple[int, int, str]] = ()) -> list[Mark]:
        """`own` are a training example's annotations. They are not counted, or every value would seem known."""
        marks = [(number.start, number.end, "number") for number in find_numbers(text)]
        for index, start, end in self._finder.every(text):
            value, uses = self._values[index]
            for where, slot, count in uses:
                if count > (where == task and (start, end, slot) in own):
                    size = "long" if " " in value or (len(value) > 2 and not value.isascii()) else "short"
                    marks += [(start, end, f"seen {slot}"), (start, end, f"seen {size} {where == task}")]
        return sorted(set(marks))
