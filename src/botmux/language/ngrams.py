"""Hashes a text into n-grams, which survive typos and need no dictionary."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from zlib import crc32

from botmux.language.detection import HAN

# Word unigrams and bigrams hash to even numbers and character n-grams to odd ones, so they can be weighted apart.
_LONGEST_WORD = 24


def _whole(text: str) -> int:
    return crc32(text.encode()) & ~1


@lru_cache(maxsize=2**15)
def _of_unit(unit: str) -> tuple[int, ...]:
    if HAN.match(unit):
        return (_whole(unit) | 1,)
    padded = f"<{unit[:_LONGEST_WORD]}>"
    pieces = (padded[start : start + size] for size in (2, 3, 4) for start in range(len(padded) - size + 1))
    return (_whole(unit), *(_whole(f"#{piece}") | 1 for piece in pieces))


def hashed_ngrams(units: Sequence[str]) -> set[int]:
    """Words, pairs of neighbours and pieces of words. A Chinese character counts as a piece."""
    found = {_whole(f"{first} {second}") for first, second in pairwise(("^", *units, "$"))} if units else set()
    for unit in units:
        found.update(_of_unit(unit))
    return found
