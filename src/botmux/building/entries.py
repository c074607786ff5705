"""Builds a bot of entries: the FAQ, or chit-chat."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar

from botmux.building.context import BuildContext, Content
from botmux.content.entries import Entry
from botmux.release.files import write_json
from botmux.training.matcher import train_matcher


@dataclass(frozen=True)
class EntryContent(Content):
    uses_names: ClassVar[bool] = True

    entries: Sequence[Entry]
    rejects: Sequence[str]

    def texts(self) -> Iterator[str]:
        for entry in self.entries:
            yield from entry.questions

    def build(self, context: BuildContext) -> list[str]:
        questions = [list(entry.questions) for entry in self.entries]
        rows = [(entry.id, asked, list(entry.answers)) for entry, asked in zip(self.entries, questions, strict=True)]
        write_json(context.out / "entries.json", rows)
        chose = train_matcher(questions, context.out / "matcher", context, self.rejects, [e.id for e in self.entries])
        return [f"{len(questions):,} entries, {sum(map(len, questions)):,} questions", *chose]
