"""Describes each token of a sentence to the tagger."""

import re
from bisect import bisect_left
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from botmux.release.files import Floats, Ints
from botmux.services.task.tagging.knowledge import Span, WordClasses, WordVectors, hashes
from botmux.text.language import HAN, HAN_RANGE
from botmux.text.words import words

TOKEN = re.compile(rf"\d+|[^\W\d_{HAN_RANGE}]+|\S")
MAX_TOKENS = 256
# A neighbour is described by the strongest axes of its vector.
NEIGHBOUR_AXES = 32
_LONGEST_WORD = 5
_PLACES = {(True, True): "S", (True, False): "B", (False, True): "E", (False, False): "M"}

# A stretch of the text that is known to be something: its start, its end, and what.
Mark = tuple[int, int, str]


@dataclass(frozen=True, slots=True)
class Sentence:
    tokens: list[Span]
    # The hash of each feature, and the token that has it.
    keys: NDArray[np.uint32]
    owners: Ints
    dense: Floats


def _shape(word: str) -> str:
    if word.isdigit():
        return f"d{min(len(word), 5)}"
    if HAN.match(word):
        return "n" if word in "零〇一二两三四五六七八九十百千万" else "h"
    return f"a{min(len(word), 4)}" if word.isalpha() else "p"


def _of_words(text: str, tokens: Sequence[Span], cuts: Sequence[str], familiar: Container[str]) -> list[list[str]]:
    word = ["^", "^", "^", *(text[start:end] for start, end in tokens), "$", "$", "$"]
    shape = ["^", "^", "^", *map(_shape, word[3:-3]), "$"]
    cut = ["^", "^", "^", *cuts, "$"]
    known = "".join("y" if each in familiar else "n" for each in word)
    rows = []
    for i, (start, _) in enumerate(tokens, 3):
        before2, before, here, after, after2 = word[i - 2 : i + 3]
        row = [
            "",
            f"w {here}",
            f"-1 {before}",
            f"+1 {after}",
            f"-2 {before2}",
            f"+2 {after2}",
            f"-1w {before} {here}",
            f"w+1 {here} {after}",
            f"-2-1 {before2} {before}",
            f"+1+2 {after} {after2}",
            f"s {shape[i]} {text[start - 1 : start] == ' '}",
            f"-1s {before} {shape[i]} {cut[i]}",
            f"s+1 {shape[i]} {after}",
            f"sss {shape[i - 1][0]} {shape[i][0]} {shape[i + 1][0]}",
            f"k {known[i]}",
            f"kkk {known[i - 1 : i + 2]}",
            f"c {cut[i]}",
            f"c-1 {cut[i - 1]}",
            f"c+1 {cut[i + 1]}",
        ]
        if len(here) > 3:
            row += f"p {here[:3]}", f"x2 {here[-2:]}", f"x3 {here[-3:]}", f"x4 {here[-4:]}"
        row += [f"< {other}" for other in word[max(3, i - 5) : i]]
        row += [f"> {other}" for other in word[i + 1 : min(i + 6, len(word) - 3)]]
        rows.append(row)
    return rows


def _add_marks(rows: list[list[str]], tokens: Sequence[Span], marks: Iterable[Mark]) -> None:
    starts = [start for start, _ in tokens]
    for start, end, name in marks:
        first, last = bisect_left(starts, start), bisect_left(starts, end) - 1
        if first > last:
            continue
        for index in range(first, last + 1):
            rows[index].append(f"m {_PLACES[index == first, index == last]} {name}")
        if first:
            rows[first - 1].append(f"m+1 {name}")
        if last + 1 < len(rows):
            rows[last + 1].append(f"m-1 {name}")


class Featurizer:
    def __init__(self, folder: Path, tokenizer: Tokenizer, chinese: bool) -> None:
        self._vectors = WordVectors(folder, tokenizer)
        self._classes = WordClasses(folder) if chinese else None

    def describe(self, text: str, marks: Iterable[Mark], familiar: Container[str]) -> Sentence:
        """`text` is folded, and `familiar` has the tokens that the task's examples show outside their slots."""
        tokens = [match.span() for match in TOKEN.finditer(text)][:MAX_TOKENS]
        text = text[: tokens[-1][1]] if tokens else ""
        vectors, cuts = self._vectors.read(text, tokens)
        rows = _of_words(text, tokens, cuts, familiar)
        _add_marks(rows, tokens, marks)
        if self._classes and not text.isascii():
            _add_marks(rows, tokens, _chinese_words(text, self._classes))
        near = np.zeros((len(tokens) + 2, NEIGHBOUR_AXES), np.float32)
        near[1:-1] = vectors[:, :NEIGHBOUR_AXES]
        return Sentence(
            tokens,
            hashes([feature for row in rows for feature in row]),
            np.repeat(np.arange(len(rows)), [len(row) for row in rows]),
            np.hstack([vectors, near[:-2], near[2:]]),
        )


def _chinese_words(text: str, classes: WordClasses) -> list[Mark]:
    """The words as jieba cuts them, and every name that its dictionary has, since a cut is often wrong at a name."""
    marks = []
    cut, end = words(text), 0
    for word, kind in zip(cut, classes.of(cut), strict=True):
        start = text.find(word, end)
        end = start + len(word)
        marks += [(start, end, "cut"), (start, end, f"cut {kind}"), (start, end, f"word {word}")]
    spans = [(i, j) for i in range(len(text)) for j in range(i + 2, min(i + _LONGEST_WORD, len(text)) + 1)]
    kinds = classes.of([text[i:j] for i, j in spans])
    return marks + [(i, j, f"any {kind}") for (i, j), kind in zip(spans, kinds, strict=True) if kind[:1] == "n"]
