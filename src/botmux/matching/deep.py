"""Serves the networks that were trained on a bot's own questions."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from botmux.matching.vocabulary import Grams, GramTable
from botmux.matching.word_vectors import WordVectors
from botmux.models.onnx_model import OnnxModel
from botmux.release.files import Floats, Ints
from botmux.text.words import units

UNIT_BUCKETS = 8192
SEQUENCE_LENGTH = 24

Inputs = dict[str, NDArray[Any]]


def gram_inputs(grams: Grams) -> Inputs:
    return {"grams": grams.rows, "weights": grams.weights * (grams.rows > 0)}


def gist_of(words: Sequence[str], vectors: WordVectors) -> Floats:
    gist: Floats = vectors.of(words).sum(0)
    return gist / np.float32(max(float(gist @ gist) ** 0.5, 1e-9))


def bag_inputs(grams: Grams, words: Sequence[str], vectors: WordVectors) -> Inputs:
    """A text without its order: its known n-grams, and the sum of its words' vectors."""
    return gram_inputs(grams) | {"gist": gist_of(words, vectors)}


def sequence_inputs(text: str, vectors: WordVectors) -> Inputs:
    """A text's first units, in order, padded with zeros."""
    found = units(text)[:SEQUENCE_LENGTH]
    ids, rows = np.zeros(SEQUENCE_LENGTH, np.int64), np.zeros((SEQUENCE_LENGTH, vectors.size), np.float32)
    ids[: len(found)] = [1 + crc32(unit.encode()) % (UNIT_BUCKETS - 1) for unit in found]
    rows[: len(found)] = vectors.of(found)
    return {"ids": ids, "vectors": rows}


class DeepMatcher:
    """Any of the networks that botmux.training.deep and botmux.training.linear export. Its scores are logits."""

    def __init__(self, path: Path, grams: GramTable, vectors: WordVectors) -> None:
        self._model = OnnxModel(path)
        self._grams, self._vectors = grams, vectors

    def score_all(self, text: str, words: Sequence[str], grams: Grams | None = None) -> Floats:
        """Every entry's score, from a network that represents the message alone."""
        if "gist" in self._model.inputs:
            inputs = bag_inputs(grams or self._grams.of(text), words, self._vectors)
        elif "grams" in self._model.inputs:
            inputs = gram_inputs(grams or self._grams.of(text))
        else:
            inputs = sequence_inputs(text, self._vectors)
        scores: Floats = self._model.run(**{name: value[None] for name, value in inputs.items()})[0][0]
        return scores

    def score(self, text: str, words: Sequence[str], entries: Ints, questions: Sequence[str]) -> Floats:
        """The scores of some entries, each given with one of its questions."""
        if "other_ids" not in self._model.inputs:
            return self.score_all(text, words)[entries]
        own = {name: value[None] for name, value in sequence_inputs(text, self._vectors).items()}
        others = [sequence_inputs(question, self._vectors) for question in questions]
        stacked = {f"other_{name}": np.array([[other[name] for other in others]]) for name in own}
        scores: Floats = self._model.run(**own, **stacked)[0][0]
        return scores
