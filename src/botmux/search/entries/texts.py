"""Indexes what entries say. The build makes one segment of the index, and live edits make a second in the same way."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from botmux.runtime.release.files import Floats, Ints, read_json, write_json
from botmux.search.retrieval.hybrid import HybridIndex

# About what the encoder and the cross-encoder read of a text.
_PIECE_BYTES = 380
_MAX_PIECES = 12
_SENTENCE = re.compile(r".{1,120}?(?:[.!?;](?=\s)|[。！？；\n]|$)|.{1,120}(?=\s)|.{1,120}", re.DOTALL)
_LINK = re.compile(r"\]\([^)\s]*\)|https?://\S{40,}|<[^<>]{1,200}>")


def pieces_of(answer: str) -> list[str]:
    """A long answer in runs of whole sentences, without its markup."""
    pieces = [""]
    for sentence in _SENTENCE.findall(_LINK.sub(" ", answer[: 2 * _MAX_PIECES * _PIECE_BYTES])):
        if pieces[-1] and len(f"{pieces[-1]}{sentence}".encode()) > _PIECE_BYTES:
            pieces.append("")
        pieces[-1] += sentence
    return [piece.strip() for piece in pieces[:_MAX_PIECES]]


@dataclass(frozen=True, slots=True)
class Row:
    """A question with a piece of its entry's answer, or a question alone."""

    entry: int
    question: str
    piece: str | None = None


def answer_rows(entry: int, questions: Sequence[str], answers: Sequence[str]) -> Iterator[Row]:
    """Of an entry's two answers, one may be in each language. Further ones are small talk's variations."""
    return (Row(entry, questions[0], piece) for answer in answers[:2] for piece in pieces_of(answer))


class Segment:
    """Rows are in the order of their entries."""

    def __init__(self, rows: Sequence[Row], index: HybridIndex) -> None:
        self.rows, self.index = rows, index
        self.entries: Ints = np.array([row.entry for row in rows], np.int64)

    @classmethod
    def of(
        cls,
        rows: Sequence[Row],
        prepare: Callable[[str], str],
        split: Callable[[str], list[str]],
        vectors: Callable[[Sequence[str]], Floats],
    ) -> "Segment":
        texts = [prepare(f"{row.question} {row.piece}" if row.piece else row.question) for row in rows]
        return cls(rows, HybridIndex.of(texts, vectors(texts), split))

    @classmethod
    def load(cls, folder: Path) -> "Segment":
        return cls([Row(*row) for row in read_json(folder / "rows.json")], HybridIndex.load(folder))

    def save(self, folder: Path) -> None:
        write_json(folder / "rows.json", [(row.entry, row.question, row.piece) for row in self.rows])
        self.index.save(folder)

    def rows_of(self, entries: Mapping[int, object]) -> Iterator[int]:
        for entry in entries:
            yield from range(*self.entries.searchsorted([entry, entry + 1]).tolist())
