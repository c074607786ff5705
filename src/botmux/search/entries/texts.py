"""Indexes what entries say. The build makes one segment of the index, and live edits make a second in the same way."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from botmux.runtime.release.files import Floats, Ints, read_json, write_json
from botmux.search.evidence_text import pieces_of
from botmux.search.retrieval.hybrid import HybridIndex


@dataclass(frozen=True, slots=True)
class EntryText:
    """A question with a piece of its entry's answer, or a question alone."""

    entry: int
    question: str
    piece: str | None = None


def answer_rows(entry: int, questions: Sequence[str], answers: Sequence[str]) -> Iterator[EntryText]:
    """Of an entry's two answers, one may be in each language. Further ones are small talk's variations."""
    return (EntryText(entry, questions[0], piece) for answer in answers[:2] for piece in pieces_of(answer))


class Segment:
    """Rows are in the order of their entries."""

    def __init__(self, rows: Sequence[EntryText], index: HybridIndex) -> None:
        self.rows, self.index = rows, index
        self.entries: Ints = np.array([row.entry for row in rows], np.int64)

    @classmethod
    def of(
        cls,
        rows: Sequence[EntryText],
        prepare: Callable[[str], str],
        split: Callable[[str], list[str]],
        vectors: Callable[[Sequence[str]], Floats],
    ) -> "Segment":
        texts = [prepare(f"{row.question} {row.piece}" if row.piece else row.question) for row in rows]
        return cls(rows, HybridIndex.of(texts, vectors(texts), split))

    @classmethod
    def load(cls, folder: Path) -> "Segment":
        return cls([EntryText(*row) for row in read_json(folder / "rows.json")], HybridIndex.load(folder))

    def save(self, folder: Path) -> None:
        write_json(folder / "rows.json", [(row.entry, row.question, row.piece) for row in self.rows])
        self.index.save(folder)

    def rows_of(self, entries: Iterable[int]) -> Iterator[int]:
        for entry in entries:
            yield from range(*self.entries.searchsorted([entry, entry + 1]).tolist())
