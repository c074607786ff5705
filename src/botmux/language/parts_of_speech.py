"""The part-of-speech tags of jieba's dictionary, as a sorted table. jieba's own tagger takes seconds to load."""

from collections.abc import Collection
from pathlib import Path
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from botmux.language.words import chinese_segmenter
from botmux.runtime.release.files import read_array, write_arrays


def hashes(texts: Collection[str]) -> NDArray[np.uint32]:
    return np.fromiter(map(crc32, map(str.encode, texts)), np.uint32, len(texts))


def write_parts_of_speech(folder: Path, keys_name: str, tags_name: str) -> None:
    with chinese_segmenter().get_dict_file() as file:
        fields = file.read().decode().split()
    keys, rows = np.unique(hashes(fields[::3]), return_index=True)
    write_arrays(folder, **{keys_name: keys, tags_name: np.array(fields[2::3], "U2")[rows]})


class PartsOfSpeech:
    def __init__(self, folder: Path, keys_name: str, tags_name: str) -> None:
        self._keys, self._tags = read_array(folder, keys_name), read_array(folder, tags_name)

    def of(self, words: Collection[str]) -> list[str]:
        """Empty for a word that is not in the dictionary."""
        keys = hashes(words)
        rows = self._keys[:-1].searchsorted(keys)
        tags: list[str] = np.where(self._keys[rows] == keys, self._tags[rows].astype("U2", copy=False), "").tolist()
        return tags
