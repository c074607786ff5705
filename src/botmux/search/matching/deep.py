"""Serves the networks that were trained on a bot's own questions."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from botmux.language.words import units
from botmux.runtime.release.files import Floats
from botmux.search.matching.questions import IndexedText
from botmux.search.matching.vocabulary import Grams
from botmux.search.matching.word_vectors import WordVectors
from botmux.search.models.onnx_model import OnnxModel

UNIT_BUCKETS = 8192
SEQUENCE_LENGTH = 24

Inputs = dict[str, NDArray[Any]]


def gram_inputs(grams: Grams) -> Inputs:
    return {"grams": grams.rows, "weights": grams.known_weights}


def gist_of(words: Sequence[str], vectors: WordVectors) -> Floats:
    gist: Floats = np.add.reduce(vectors.of(words))
    gist /= max(float(gist.dot(gist)) ** 0.5, 1e-9)
    return gist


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
    """Any of the networks that botmux.building.training.deep exports. Its scores are logits."""

    def __init__(self, path: Path, vectors: WordVectors) -> None:
        self._model, self._vectors = OnnxModel(path), vectors
        self.reads_pairs = "other_ids" in self._model.inputs

    def score_all(self, message: IndexedText) -> Floats:
        """Every entry's score, from a network that represents the message alone."""
        wanted = self._model.inputs
        inputs = gram_inputs(message.grams) if "grams" in wanted else sequence_inputs(message.text, self._vectors)
        if "gist" in wanted:
            inputs["gist"] = gist_of(message.words, self._vectors)
        scores: Floats = self._model.run(**{name: value[None] for name, value in inputs.items()})[0][0]
        return scores

    def score_pairs(self, text: str, questions: Sequence[str]) -> Floats:
        own = {name: value[None] for name, value in sequence_inputs(text, self._vectors).items()}
        others = [sequence_inputs(question, self._vectors) for question in questions]
        stacked = {f"other_{name}": np.array([[other[name] for other in others]]) for name in own}
        scores: Floats = self._model.run(**own, **stacked)[0][0]
        return scores
