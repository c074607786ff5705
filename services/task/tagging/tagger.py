"""Tags the slot values of a sentence, given its task."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from botmux.release.files import Floats, read_array, read_json
from botmux.services.task.tagging.features import Featurizer, Sentence
from botmux.services.task.tagging.knowledge import look_up
from botmux.services.task.tagging.labels import FORBIDDEN, lay_out
from botmux.services.task.tagging.marks import Marker
from botmux.services.task.tagging.surroundings import Surroundings

_MAX_REPAIRS = 3


@dataclass(frozen=True, slots=True)
class Tag:
    start: int
    end: int
    slot: str


# A slot's number, its first token, and the token after its last.
_Run = tuple[int, int, int]


def _best_path(scores: Floats, moves: Floats) -> tuple[float, list[_Run]]:
    """Viterbi."""
    into = np.ascontiguousarray(moves[:-1, :-1].T)
    best = [moves[-1, :-1] + scores[0]]
    for row in scores[1:]:
        best.append((into + best[-1]).max(1) + row)
    final = best[-1] + moves[:-1, -1]
    path = [int(final.argmax())]
    for row in best[-2::-1]:
        path.append(int((into[path[-1]] + row).argmax()))
    runs: list[_Run] = []
    for index, tag in enumerate(reversed(path)):
        if tag % 2:
            runs.append((tag // 2, index, index + 1))
        elif tag:
            runs[-1] = (*runs[-1][:2], index + 1)
    return float(final.max()), runs


def _decode(scores: Floats, moves: Floats, repairs: int) -> tuple[float, list[_Run]]:
    """The best path on which no slot begins twice, as far as a few repairs find it."""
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


class Tagger:
    def __init__(self, folder: Path, tokenizer: Tokenizer) -> None:
        about = read_json(folder / "tagger.json")
        self._labels, self._width = lay_out(about["slots"])
        self._marker = Marker(about["seen"])
        self._familiar = {task: frozenset(tokens) for task, tokens in about["familiar"].items()}
        self._surroundings = {task: Surroundings(known) for task, known in about["surroundings"].items()}
        self._featurizer = Featurizer(folder, tokenizer, about["chinese"])
        self._keys, self._starts, self._columns, self._weights, dense, moves = (
            read_array(folder, name) for name in ("keys", "starts", "columns", "weights", "dense", "moves")
        )
        self._dense, self._moves = {}, {}
        for task, labels in self._labels.items():
            allowed = labels.allowed()
            self._moves[task], moves = allowed + moves[: allowed.size].reshape(allowed.shape), moves[allowed.size :]
            self._dense[task] = dense[labels.columns].T @ labels.mix

    def tag(self, text: str, task: str) -> list[Tag]:
        """The values in a folded text, from the left."""
        if task not in self._labels or not text:
            return []
        sentence = self._featurizer.describe(text, self._marker.marks(text, task), self._familiar[task])
        _, runs = _decode(self._scores(sentence, task), self._moves[task], _MAX_REPAIRS)
        tokens, slots = sentence.tokens, self._labels[task].slots
        marks = [(tokens[first][0], tokens[end - 1][1], slots[slot]) for slot, first, end in runs]
        if task in self._surroundings:
            marks = self._surroundings[task].complete(text, marks)
        return [Tag(*mark) for mark in marks]

    def _scores(self, sentence: Sentence, task: str) -> Floats:
        labels, count = self._labels[task], len(sentence.tokens)
        found, rows = look_up(self._keys, sentence.keys)
        starts = self._starts[rows]
        sizes = self._starts[rows + 1] - starts
        entries = np.repeat(starts - (sizes.cumsum() - sizes), sizes) + np.arange(sizes.sum())
        cells = np.repeat(sentence.owners[found] * self._width, sizes) + self._columns[entries]
        sums = np.bincount(cells, self._weights[entries], count * self._width).reshape(count, self._width)
        scores: Floats = sums[:, labels.columns].astype(np.float32) @ labels.mix + sentence.dense @ self._dense[task]
        return scores
