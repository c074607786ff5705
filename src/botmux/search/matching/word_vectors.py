"""Static word vectors: what a word means, in microseconds."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from botmux.runtime.release.files import Floats, read_array, read_json
from botmux.search.models.encoder import Encoder


class WordVectors:
    """Looked up by word where there is a list of words, else by the encoder's piece."""

    def __init__(self, folder: Path, encoder: Encoder) -> None:
        self._table = read_array(folder, "vectors")
        self.size: int = self._table.shape[1]
        listed = folder / "words.json"
        self._rows = {word: row for row, word in enumerate(read_json(listed))} if listed.exists() else None
        self._encoder = encoder
        self._of_word = lru_cache(maxsize=2**14)(self._look_up)

    def _look_up(self, word: str) -> Floats:
        if self._rows is None:
            pieces = self._encoder.tokenizer.encode(word, add_special_tokens=False)
            rows = [row for row, piece in zip(pieces.ids, pieces.tokens, strict=True) if piece != "▁"]
        else:
            parts = [word] if word in self._rows or word.isascii() else word
            rows = [self._rows[part] for part in parts if part in self._rows]
        vector: Floats = self._table[rows].astype(np.float32).sum(0)
        return vector / np.float32(max(float(vector @ vector) ** 0.5, 1e-9))

    def of(self, words: Sequence[str]) -> Floats:
        """A unit row for each word, or zeros where there is no vector."""
        return np.array([self._of_word(word) for word in words], np.float32).reshape(len(words), self.size)
