"""Annotated examples: `send [KD2048](order) to [Leeds](city)`."""

import re
from bisect import bisect_left
from dataclasses import dataclass

from botmux.language.folding import Folded
from botmux.language.values.found import blanked
from botmux.services.task.recognition.gazetteer import Value
from botmux.services.task.tagging.features import Mark

_ANNOTATION = re.compile(r"\[([^\[\]]*)\][(（]\s*([^()（）]*?)\s*[)）]")


@dataclass(frozen=True, slots=True)
class Utterance:
    """A message as typed, and where its slots' values stand."""

    text: str
    values: tuple[Mark, ...] = ()

    @classmethod
    def parse(cls, annotated: str) -> "Utterance":
        first, *rest = _ANNOTATION.split(annotated)
        text, values = first, []
        for value, slot, after in zip(rest[0::3], rest[1::3], rest[2::3], strict=True):
            values.append((len(text), len(text) + len(value), slot))
            text += value + after
        return cls(text, tuple(values))

    def frame(self, blank: str) -> str:
        """The text with its values blanked out."""
        return blanked(self.text, ((start, end) for start, end, _ in self.values), blank)

    def said(self, task: str) -> tuple[Value, ...]:
        return tuple((self.text[start:end], task, slot) for start, end, slot in self.values)

    def with_values(self, values: list[str]) -> "Utterance":
        text, marks, done = "", [], 0
        for (start, end, slot), value in zip(self.values, values, strict=True):
            text += self.text[done:start]
            marks.append((len(text), len(text) + len(value), slot))
            text, done = text + value, end
        return Utterance(text + self.text[done:], tuple(marks))

    def folded(self) -> "Utterance":
        """Values lose the spaces around them, and one that folds to nothing is dropped."""
        folded = Folded.of(self.text)
        offsets = folded.offsets or range(len(folded.text))
        marks = []
        for typed_start, typed_end, slot in self.values:
            start = bisect_left(offsets, typed_start)
            value = folded.text[start : bisect_left(offsets, typed_end)]
            if value.strip():
                start += value.startswith(" ")
                marks.append((start, start + len(value.strip()), slot))
        return Utterance(folded.text, tuple(marks))
