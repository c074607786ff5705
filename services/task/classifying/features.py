"""The intent classifier's features."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from operator import itemgetter
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from botmux.language.ngrams import hashed_ngrams
from botmux.language.words import UNIT, units
from botmux.runtime.release.files import Floats, Ints
from botmux.services.task.recognition.gazetteer import Hit, Value
from botmux.services.task.recognition.resources import LexicalResources
from botmux.v1.bot_pb2 import Analysis

# The kinds of feature. A key's lowest bits hold its kind, and hashed_ngrams sets the very lowest.
KINDS = 5
WORDS, PIECES, FRAME, CLASSES, VALUES = range(KINDS)
_KIND_BITS = 7
# The L2 norm of each kind. VALUES is not normalised, since two values are more evidence than one.
_LENGTHS = np.array([0.7, 0.7, 0.6, 0.7, 0], np.float32)
_EACH_VALUE = 0.125
_VECTOR_LENGTH = 0.7
# How far from a value its neighbours are looked for, in characters.
_NEAR = 16


@dataclass(frozen=True, slots=True)
class MessageFeatures:
    keys: NDArray[np.uint32]
    kinds: Ints
    vector: Floats

    def familiarity(self, known: Ints) -> tuple[float, ...]:
        """The known share of its words and of its frame, and 1 / (1 + count) of each. `known` is 0 for a new key."""
        counts = np.bincount(2 * self.kinds + (known > 0), minlength=2 * KINDS).tolist()
        words, frame = (1 / (1 + counts[2 * kind] + counts[2 * kind + 1]) for kind in (WORDS, FRAME))
        return counts[2 * WORDS + 1] * words, counts[2 * FRAME + 1] * frame, words, frame

    def weights(self, idf: Floats) -> Floats:
        """`idf` is that of each key."""
        scales = (_LENGTHS / np.sqrt(np.bincount(self.kinds, idf * idf, KINDS) + 1e-9)).astype(np.float32)
        weights: Floats = idf * scales.take(self.kinds)
        weights[self.kinds == VALUES] = _EACH_VALUE
        return weights


def _frame(parts: Sequence[str], framing: Container[str]) -> set[str]:
    """N-grams of the message with a blank for each stretch that is likely a value: "where is _ playing"."""
    frame = ["^", *(part for part, _ in groupby(part if part in framing else "_" for part in parts)), "$"]
    return {*frame, *map(" ".join, pairwise(frame)), *map(" ".join, zip(frame, frame[1:], frame[2:], strict=False))}


def _classes(words: Sequence[str], classes: Sequence[str]) -> set[str]:
    """Chinese words, and their pairs with names, times and numbers standing for their class."""
    general = [
        kind if kind in ("t", "m") or (kind[:1] == "n" and kind != "n") else word
        for word, kind in zip(words, classes, strict=True)
    ]
    pairs = map(" ".join, pairwise(["^", *general, "$"]))
    return {*(word for word in words if len(word) > 1), *(f"#{kind}" for kind in classes), *pairs}


def _values(folded: str, hits: Iterable[Hit]) -> set[str]:
    """The values that examples have shown: of which task and slot, how long, and between which words."""
    found: set[str] = set()
    for (start, end), uses in groupby(hits, itemgetter(0, 1)):
        before = "".join(units(folded[max(0, start - _NEAR) : start])[-1:])
        after = match[0] if (match := UNIT.search(folded, end, end + _NEAR)) else ""
        size = min(len(units(folded[start:end])), 3)
        for _, _, task, slot in uses:
            found.update((f"{task} {slot}", f"{task}#{size}", f"{before}<{slot}", f"{slot}>{after}"))
    return found


def featurize(
    analysis: Analysis, resources: LexicalResources, framing: Container[str], own: tuple[Value, ...] = ()
) -> MessageFeatures:
    """`framing` has the carrier-phrase words. `own` has a training example's values, which the gazetteer leaves out."""
    text, folded = analysis.query, analysis.folded
    parts = units(text)
    named = {FRAME: _frame(parts, framing), VALUES: _values(folded, resources.gazetteer.find(folded, own))}
    if resources.classes and not text.isascii():
        words = list(analysis.words)
        named[CLASSES] = _classes(words, resources.classes.of(words))
    keys = [gram & ~6 for gram in hashed_ngrams(parts)]
    keys += [crc32(name.encode()) & ~_KIND_BITS | kind for kind, names in named.items() for name in names]
    # Sorted, so that sums do not depend on the order of a set.
    ordered = np.sort(np.array(keys, np.uint32))
    return MessageFeatures(
        ordered, (ordered & _KIND_BITS).astype(np.intp), _VECTOR_LENGTH * resources.vectors.vector(text)
    )
