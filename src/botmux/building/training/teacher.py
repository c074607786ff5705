"""What the encoder believes about each training question, and the hard negatives that follow from it."""

import numpy as np

from botmux.building.training.questions import Examples
from botmux.language.embeddings import unit_rows
from botmux.runtime.release.files import Floats, Ints

_RIVALS = 8
_SHARPNESS = 20
_CHUNK = 1024


class Teacher:
    """`examples` are in the order of their entries. An entry may have none."""

    def __init__(self, examples: Examples, entries: int, seed: int) -> None:
        self._random = np.random.default_rng(seed)
        self._entries = examples.entries
        self._sizes = np.bincount(examples.entries, minlength=entries)
        self._starts = np.cumsum(self._sizes) - self._sizes
        centres = np.zeros((entries, examples.vectors.shape[1]), np.float32)
        np.add.at(centres, examples.entries, examples.vectors)
        centres = unit_rows(centres)
        count = min(_RIVALS, int(np.count_nonzero(self._sizes)))
        self._rivals = np.empty((len(examples), count), np.int64)
        self._cosines = np.empty((len(examples), count), np.float32)
        for start in range(0, len(examples), _CHUNK):
            rows = slice(start, start + _CHUNK)
            cosines = examples.vectors[rows] @ centres.T
            order = cosines - 9 * (self._sizes == 0) + 9 * (np.arange(entries) == examples.entries[rows, None])
            self._rivals[rows] = np.argsort(-order, axis=1, kind="stable")[:, :count]
            self._cosines[rows] = np.take_along_axis(cosines, self._rivals[rows], 1)

    def rivals(self, batch: Ints, count: int | None) -> tuple[Ints, Floats]:
        """Each question's own entry and then its hardest negatives, with the teacher's probabilities over them."""
        odds = np.exp(_SHARPNESS * (self._cosines[batch, :count] - 1))
        return self._rivals[batch, :count], odds / odds.sum(1, keepdims=True)

    def questions(self, batch: Ints, entries: Ints) -> Ints:
        """A random question of each entry, other than the batch's own where the entry has another."""
        sizes, starts = self._sizes[entries], self._starts[entries]
        chosen = self._random.integers(sizes)
        drawn: Ints = starts + (chosen + (starts + chosen == batch[:, None])) % sizes
        return drawn
