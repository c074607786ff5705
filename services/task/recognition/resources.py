"""Lexical resources of the classifier and the tagger: embeddings, part-of-speech tags and a gazetteer."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from botmux.language.embeddings import EmbeddingTable
from botmux.language.parts_of_speech import PartsOfSpeech
from botmux.language.values.found import Span
from botmux.runtime.release.files import Floats, read_array, read_json
from botmux.services.task.recognition.gazetteer import Gazetteer

# Rows are stored as int8, at this length.
VECTOR_SCALE = 300


class PieceVectors(EmbeddingTable):
    """The encoder's input embeddings, by word piece. A look-up costs a hundredth of running the encoder."""

    def __init__(self, folder: Path, tokenizer: Tokenizer) -> None:
        super().__init__(read_array(folder, "pieces"), cached=4)
        # Cached, because the classifier and the tagger read the same message.
        self._encode = lru_cache(maxsize=4)(partial(tokenizer.encode, add_special_tokens=False))

    def _rows_of(self, text: str) -> list[int]:
        return list(self._encode(text).ids)

    def read(self, text: str, tokens: Sequence[Span]) -> tuple[Floats, list[int]]:
        """Each token's vector, and how the tokenizer cuts it, which tells a common word from a rare one."""
        offsets, vectors = self._encode(text).offsets, self._table.take(self._rows_of(text), 0).astype(np.float32)
        shares = np.zeros((len(tokens), len(offsets)), np.float32)
        cuts = []
        first = 0
        for index, (start, end) in enumerate(tokens):
            while first < len(offsets) and offsets[first][1] <= start:
                first += 1
            last = first
            while last < len(offsets) and offsets[last][0] < end:
                last += 1
            if last == first:
                cuts.append(0)
                continue
            for piece in range(first, last):
                shares[index, piece] = 1 / VECTOR_SCALE / (last - first)
            inside = offsets[first][0] < start and text[start - 1] != " "
            cuts.append(4 * min(last - first, 3) + 2 * inside + (offsets[last - 1][1] > end))
        return shares.dot(vectors), cuts


@dataclass(frozen=True)
class LexicalResources:
    """Written by botmux.services.task.building.resources."""

    vectors: PieceVectors
    gazetteer: Gazetteer
    # Only for a bot that speaks Chinese.
    classes: PartsOfSpeech | None

    @classmethod
    def load(cls, folder: Path, tokenizer: Tokenizer) -> "LexicalResources":
        classes = PartsOfSpeech(folder, "words", "classes") if (folder / "classes.npy").exists() else None
        return cls(PieceVectors(folder, tokenizer), Gazetteer(read_json(folder / "seen.json")), classes)
