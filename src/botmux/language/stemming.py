"""English stems, by Snowball. Words of other scripts are their own stems."""

from collections.abc import Iterable
from functools import lru_cache

from Stemmer import Stemmer


@lru_cache(maxsize=2**16)
def stem(word: str) -> str:
    # A stemmer may not be shared between threads, and one with no cache costs next to nothing to make.
    stemmed: str = Stemmer("english", 0).stemWord(word)
    return stemmed


def stems(words: Iterable[str]) -> list[str]:
    return list(map(stem, words))
