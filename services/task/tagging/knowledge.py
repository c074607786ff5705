"""What the tagger knows of words that no example shows: the encoder's word vectors, and jieba's word classes."""

from collections.abc import Sequence
from pathlib import Path
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from botmux.release.files import Floats, Ints, read_array

Span = tuple[int, int]
# Rows are stored as int8, at this length.
VECTOR_SCALE = 300


def hashes(texts: Sequence[str]) -> NDArray[np.uint32]:
    return np.fromiter(map(crc32, map(str.encode, texts)), np.uint32, len(texts))


def look_up(keys: NDArray[np.uint32], wanted: NDArray[np.uint32]) -> tuple[Ints, Ints]:
    """Which of `wanted` are among the sorted keys, and where."""
    places = np.minimum(keys.searchsorted(wanted), len(keys) - 1)
    found = np.flatnonzero(keys[places] == wanted)
    return found, places[found]


class WordVectors:
    """The encoder's input embeddings: a look-up, at a hundredth of the cost of running it."""

    def __init__(self, folder: Path, tokenizer: Tokenizer) -> None:
        self._table = read_array(folder, "pieces")
        self._tokenizer = tokenizer

    def read(self, text: str, tokens: Sequence[Span]) -> tuple[Floats, list[str]]:
        """Each token's vector, and how the tokenizer cuts it, which tells a common word from a rare one."""
        encoding = self._tokenizer.encode(text, add_special_tokens=False)
        offsets = encoding.offsets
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
                cuts.append("")
                continue
            shares[index, first:last] = 1 / VECTOR_SCALE / (last - first)
            inside = offsets[first][0] < start and text[start - 1] != " "
            cuts.append(f"{min(last - first, 3)}{inside:d}{offsets[last - 1][1] > end:d}")
        return shares @ self._table[encoding.ids].astype(np.float32), cuts


class WordClasses:
    """The part of speech of each word of jieba's dictionary, which marks names of people and places."""

    def __init__(self, folder: Path) -> None:
        self._keys = read_array(folder, "words")
        self._classes = read_array(folder, "classes")

    def of(self, words: Sequence[str]) -> list[str]:
        """Empty for a word that is not in the dictionary."""
        classes = [""] * len(words)
        found, places = look_up(self._keys, hashes(words))
        for index, name in zip(found.tolist(), self._classes[places].tolist(), strict=True):
            classes[index] = name.decode()
        return classes
