"""Collects a bot's vocabulary and language model for botmux.language.correction."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from importlib.resources import files
from itertools import islice
from pathlib import Path
from zlib import crc32

import numpy as np

from botmux.language.correction import ENGLISH_WORD, LONGEST_CHINESE_WORD
from botmux.language.detection import HAN
from botmux.language.folding import fold
from botmux.language.language_model import pair_ids, unit_ids
from botmux.language.words import units, words
from botmux.runtime.release.files import write_arrays, write_json

# Of each bot's text, so much is split into Chinese words to correct toward. All of it counts in the language model.
_SEGMENTED_CHARACTERS = 300_000
_CHUNK = 5000
# What regional accents and speech recognisers confuse.
_BLURS = ((r"^([zcs])h", r"\1"), (r"^n(?=.)", "l"), (r"([aei])ng$", r"\1n"))


def _sound_groups() -> list[str]:
    from pypinyin import lazy_pinyin  # Loads its dictionaries, which an English bot does without.

    groups: dict[str, list[str]] = {}
    for char in map(chr, range(0x4E00, 0x9FA6)):
        if fold(char) == char:
            groups.setdefault(lazy_pinyin(char)[0], []).append(char)
    blurred: dict[str, str] = {}
    for sound, chars in groups.items():
        for pattern, replacement in _BLURS:
            sound = re.sub(pattern, replacement, sound)
        blurred[sound] = blurred.get(sound, "") + "".join(chars)
    return list(blurred.values())


def _english_dictionary() -> list[int]:
    """Real words are never corrected, however like one of the bot's they are."""
    lines = (files("symspellpy") / "frequency_dictionary_en_82_765.txt").read_text("utf-8-sig").splitlines()
    return [
        crc32(spelling.encode()) for line in lines for spelling in (line.split()[0], line.split()[0].replace("'", ""))
    ]


def _chunks(texts: Iterable[str]) -> Iterator[list[str]]:
    folded = map(fold, texts)
    while chunk := list(islice(folded, _CHUNK)):
        yield chunk


def write_corrector(folder: Path, sources: Iterable[Iterable[str]], languages: Sequence[str]) -> int:
    """`sources` are each bot's texts. Returns the number of words that it corrects toward."""
    english: Counter[str] = Counter()
    chinese: set[str] = set()
    keys, counts = [np.zeros(1, np.uint64)], [np.zeros(1, np.int64)]
    for texts in sources:
        budget = _SEGMENTED_CHARACTERS if "zh" in languages else 0
        for chunk in _chunks(texts):
            ids = np.concatenate([unit_ids(units(text))[:-1] for text in chunk] + [unit_ids([])[:1]])
            found, times = np.unique(np.concatenate([ids, pair_ids(ids)]), return_counts=True)
            keys.append(found)
            counts.append(times)
            english.update(ENGLISH_WORD.findall(" ".join(chunk)))
            for text in chunk:
                if budget > 0:
                    budget -= len(text)
                    chinese.update(w for w in words(text) if 1 < len(w) <= LONGEST_CHINESE_WORD and HAN.match(w))
    merged, rows = np.unique(np.concatenate(keys), return_inverse=True)
    dictionary = np.unique(np.array([0, *_english_dictionary()], np.uint32))
    write_arrays(
        folder, keys=merged, counts=np.bincount(rows, np.concatenate(counts)).astype(np.int32), dictionary=dictionary
    )
    vocabulary = {"english": [word for word, _ in english.most_common()], "chinese": sorted(chinese)}
    write_json(folder / "words.json", vocabulary | {"sounds": _sound_groups() if chinese else []})
    return len(english) + len(chinese)
