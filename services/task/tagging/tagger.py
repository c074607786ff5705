"""Tags the slot values of a sentence, given its task."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from botmux.runtime.release.files import Floats, read_array, read_json
from botmux.search.retrieval.sorted_keys import rows_of
from botmux.services.task.recognition.resources import LexicalResources
from botmux.services.task.tagging.features import Featurizer, Sentence
from botmux.services.task.tagging.surroundings import Surroundings

FORBIDDEN = -1e4
WEIGHT_SCALE = 1000
_MAX_REPAIRS = 3


@dataclass(frozen=True)
class CrfWeights:
    """One task's weights. Tag 0 is outside every slot; 2k + 1 begins slot k, and 2k + 2 is inside it."""

    # The sorted keys of features, and for each a weight for each tag, times WEIGHT_SCALE.
    keys: NDArray[np.uint32]
    by_key: NDArray[np.int16]
    by_vector: Floats
    # Transition scores. The last row and column stand for the sentence's start and end.
    moves: Floats

    def scores(self, sentence: Sentence) -> Floats:
        """For each token and tag."""
        owning = np.zeros((len(sentence.tokens), len(sentence.keys)), np.float32)
        owning[sentence.owners, np.arange(len(sentence.keys))] = 1 / WEIGHT_SCALE
        weights = self.by_key.take(rows_of(self.keys, sentence.keys), 0).astype(np.float32)
        scores: Floats = owning.dot(weights) + sentence.dense.dot(self.by_vector)
        return scores


@dataclass(frozen=True, slots=True)
class Tag:
    start: int
    end: int
    slot: str


# A slot's number, its first token, and the token after its last.
_Run = tuple[int, int, int]


def _best_path(scores: Floats, moves: Floats) -> tuple[float, list[_Run]]:
    """Viterbi."""
    into, best = moves[:-1, :-1].T, moves[-1, :-1] + scores[0]
    tried = []
    for row in scores[1:]:
        tried.append(into + best)
        best = np.maximum.reduce(tried[-1], 1) + row
    final = best + moves[:-1, -1]
    path = [int(final.argmax())]
    total = float(final[path[0]])
    for ways in reversed(tried):
        path.append(int(ways[path[-1]].argmax()))
    runs: list[_Run] = []
    for index, tag in enumerate(reversed(path)):
        if tag % 2:
            runs.append((tag // 2, index, index + 1))
        elif tag:
            runs[-1] = (*runs[-1][:2], index + 1)
    return total, runs


def _decode(scores: Floats, moves: Floats, repairs: int) -> tuple[float, list[_Run]]:
    """Approximately the best path on which no slot occurs twice, by constraining Viterbi a few times."""
    total, runs = _best_path(scores, moves)
    slots = [slot for slot, _, _ in runs]
    twice = next((slot for slot in slots if slots.count(slot) > 1), None)
    if twice is None or not repairs:
        return total, runs
    options = []
    for first in [first for slot, first, _ in runs if slot == twice][:2]:
        narrowed = scores.copy()
        narrowed[:, 2 * twice + 1] = FORBIDDEN
        narrowed[first] = scores[first]
        options.append(_decode(narrowed, moves, repairs - 1))
    return max(options)


def _unpacked(flat: NDArray[Any], shapes: Sequence[Sequence[int]]) -> list[NDArray[Any]]:
    pieces = np.split(flat, np.cumsum([math.prod(shape) for shape in shapes])[:-1])
    return [piece.reshape(shape) for piece, shape in zip(pieces, shapes, strict=True)]


class Tagger:
    def __init__(self, folder: Path, resources: LexicalResources) -> None:
        about = read_json(folder / "tagger.json")
        self._slots: dict[str, list[str]] = about["slots"]
        self._familiar = {task: frozenset(tokens) for task, tokens in about["familiar"].items()}
        self._surroundings = {task: Surroundings(known) for task, known in about["surroundings"].items()}
        self._featurizer = Featurizer(resources)
        arrays = (_unpacked(read_array(folder, name), shapes) for name, shapes in about["shapes"].items())
        self._models = {task: CrfWeights(*own) for task, *own in zip(self._slots, *arrays, strict=True)}

    def tag(self, text: str, task: str, words: Sequence[str] | None = None) -> list[Tag]:
        """The values in a folded text, from the left. `words` save cutting it again."""
        if task not in self._models or not text:
            return []
        sentence = self._featurizer.describe(text, task, self._familiar[task], words)
        model, tokens, slots = self._models[task], sentence.tokens, self._slots[task]
        _, runs = _decode(model.scores(sentence), model.moves, _MAX_REPAIRS)
        marks = [(tokens[first][0], tokens[end - 1][1], slots[slot]) for slot, first, end in runs]
        if task in self._surroundings:
            marks = self._surroundings[task].complete(text, marks)
        return [Tag(*mark) for mark in marks]
