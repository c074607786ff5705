"""The slot tagger's token features."""

import re
from bisect import bisect_left
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from botmux.language.detection import HAN, HAN_RANGE
from botmux.language.parts_of_speech import PartsOfSpeech, hashes
from botmux.language.values.found import Span
from botmux.language.values.numerals import find_numbers
from botmux.language.words import words
from botmux.runtime.release.files import Floats, Ints
from botmux.services.task.recognition.gazetteer import Hit, Value
from botmux.services.task.recognition.resources import LexicalResources

TOKEN = re.compile(rf"\d+|[^\W\d_{HAN_RANGE}]+|\S")
MAX_TOKENS = 256
# A neighbour is described by the strongest axes of its vector.
NEIGHBOUR_AXES = 32
_LONGEST_WORD = 5

# A token's attributes, each as a hash, or 0 where it does not apply. `token` is `word`, but absent in the padding.
_TRAITS = ("one", "word", "token", "shape", "kind", "start", "end2", "end3", "end4", "cut", "spaced", "familiar")
_REACH = 5
# A feature joins up to three traits, of the token itself or of a neighbour. It is absent if its first one is.
_FEATURES = [
    *("one", "word", "word-1", "word+1", "word-2", "word+2", "start", "end2", "end3", "end4"),
    *("word-1 word", "word word+1", "word-2 word-1", "word+1 word+2"),
    *("shape spaced", "word-1 shape cut", "shape word+1", "kind-1 kind kind+1"),
    *("familiar", "familiar-1 familiar familiar+1", "cut", "cut-1", "cut+1"),
]
# Bag-of-words features of the left and right context, which ignore distance.
_NAMED = [(feature, feature) for feature in _FEATURES]
_NAMED += [(side, f"token{side}{distance}") for side in "-+" for distance in range(1, _REACH + 1)]

# A labelled span: its start, its end and its label.
Mark = tuple[int, int, str]
# Added to the hash of a mark's name, to tell where a token stands in it.
_BEFORE, _ALONE, _FIRST, _MIDDLE, _LAST, _AFTER = range(6)


@dataclass(frozen=True, slots=True)
class Sentence:
    tokens: list[Span]
    # The hash of each feature, and the token that has it.
    keys: NDArray[np.uint32]
    owners: Ints
    dense: Floats


def _cell(part: str) -> int:
    """Where "word-1" stands in the flat table of traits, for the first token."""
    trait, *distance = re.split(r"(?=[-+])", part)
    return (_REACH + sum(map(int, distance))) * len(_TRAITS) + _TRAITS.index(trait)


# These two have a row for each of a feature's three traits, and a column for each feature of each token.
_CELLS = np.tile(
    [[_cell([*feature.split(), "one", "one"][place]) for _, feature in _NAMED] for place in range(3)], MAX_TOKENS
)
_CELLS += len(_TRAITS) * np.arange(MAX_TOKENS).repeat(len(_NAMED))
# A feature's hash is the sum of its traits' hashes, each times an odd number of its own. No text is put together.
_FACTORS = np.tile([hashes([f"{name} {place}" for name, _ in _NAMED]) | np.uint32(1) for place in range(3)], MAX_TOKENS)


def _shape(word: str) -> str:
    if word.isdigit():
        return f"d{min(len(word), 5)}"
    if HAN.match(word):
        return "n" if word in "零〇一二两三四五六七八九十百千万" else "h"
    return f"a{min(len(word), 4)}" if word.isalpha() else "p"


@lru_cache(maxsize=2**14)
def _traits(word: str, cut: int, spaced: bool, familiar: bool) -> bytes:
    shape, affixes = _shape(word), (word[:3], word[-2:], word[-3:], word[-4:]) if len(word) > 3 else ("",) * 4
    return hashes(["1", word, word, shape, shape[0], *affixes, f"cut {cut}", str(spaced), str(familiar)]).tobytes()


_OPENING, _CLOSING = (
    hashes([{"token": "", "familiar": "False"}.get(trait, edge) for trait in _TRAITS] * _REACH).tobytes()
    for edge in ("<s>", "</s>")
)


def _of_words(
    text: str, tokens: Sequence[Span], cuts: Sequence[int], familiar: Container[str]
) -> tuple[NDArray[np.uint32], Ints]:
    traits = [
        _traits(word := text[start:end], cut, text[start - 1 : start] == " ", word in familiar)
        for (start, end), cut in zip(tokens, cuts, strict=True)
    ]
    size = len(tokens) * len(_NAMED)
    parts = np.frombuffer(b"".join([_OPENING, *traits, _CLOSING]), np.uint32).take(_CELLS[:, :size])
    present = parts[0].nonzero()[0]
    parts *= _FACTORS[:, :size]
    return (parts[0] + parts[1] + parts[2]).take(present), present // len(_NAMED)


def _of_marks(tokens: Sequence[Span], marks: Iterable[Mark]) -> tuple[NDArray[np.uint32], Ints]:
    starts = [start for start, _ in tokens]
    keys: list[int] = []
    owners: list[int] = []
    for start, end, name in marks:
        first, after = bisect_left(starts, start), bisect_left(starts, end)
        if first < after:
            key, size = crc32(name.encode()) & ~7, after - first
            inside = (key + _FIRST, *(key + _MIDDLE,) * (size - 2), key + _LAST) if size > 1 else (key + _ALONE,)
            before, beyond = first > 0, after < len(tokens)
            keys += (key + _BEFORE,) * before + inside + (key + _AFTER,) * beyond
            owners += range(first - before, after + beyond)
    return np.array(keys, np.uint32), np.array(owners, np.intp)


class Featurizer:
    def __init__(self, resources: LexicalResources) -> None:
        self._vectors, self._gazetteer, self._classes = resources.vectors, resources.gazetteer, resources.classes

    def describe(
        self,
        text: str,
        task: str,
        familiar: Container[str],
        split: Sequence[str] | None = None,
        own: tuple[Value, ...] = (),
    ) -> Sentence:
        """`text` is folded, and `split` its words, if they are at hand.

        `familiar` has the tokens that the task's examples show outside their slots, and `own` is for
        the gazetteer.
        """
        tokens = [match.span() for match in TOKEN.finditer(text)][:MAX_TOKENS]
        if len(tokens) == MAX_TOKENS:
            text, split = text[: tokens[-1][1]], None
        marks = _known_values(text, task, self._gazetteer.find(text, own))
        if self._classes and not text.isascii():
            marks += _chinese_words(text, split or words(text), self._classes)
        vectors, cuts = self._vectors.read(text, tokens)
        keys, owners = zip(_of_words(text, tokens, cuts, familiar), _of_marks(tokens, marks), strict=True)
        near = np.zeros((len(tokens) + 2, NEIGHBOUR_AXES), np.float32)
        near[1:-1] = vectors[:, :NEIGHBOUR_AXES]
        dense = np.concatenate([vectors, near[:-2], near[2:]], axis=1)
        return Sentence(tokens, np.concatenate(keys), np.concatenate(owners), dense)


def _known_values(text: str, task: str, hits: Iterable[Hit]) -> list[Mark]:
    marks = {(number.start, number.end, "number") for number in find_numbers(text)}
    for start, end, where, slot in hits:
        value = text[start:end]
        size = "long" if " " in value or (len(value) > 2 and not value.isascii()) else "short"
        marks.update(((start, end, f"seen {slot}"), (start, end, f"seen {size} {where == task}")))
    return sorted(marks)


def _chinese_words(text: str, cut: Sequence[str], classes: PartsOfSpeech) -> list[Mark]:
    """jieba's words, and every noun that its dictionary has, since segmentation is often wrong at a name."""
    spans = [(i, j) for i in range(len(text)) for j in range(i + 2, min(i + _LONGEST_WORD, len(text)) + 1)]
    kinds = classes.of([*(text[i:j] for i, j in spans), *cut])
    marks = [(i, j, f"any {kind}") for (i, j), kind in zip(spans, kinds, strict=False) if kind[:1] == "n"]
    end = 0
    for word, kind in zip(cut, kinds[len(spans) :], strict=True):
        start = text.find(word, end)
        end = start + len(word)
        marks += [(start, end, "cut"), (start, end, f"cut {kind}"), (start, end, f"word {word}")]
    return marks
