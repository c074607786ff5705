"""The terms by which texts are indexed and searched."""

from collections.abc import Sequence

from botmux.language.lexicon.stop_words import STOP_WORDS
from botmux.language.stemming import stems


def search_terms(words: Sequence[str]) -> list[str]:
    """Stems, and the characters of Chinese words, which match where two segmentations do not."""
    return list(dict.fromkeys([*stems(words), *(char for word in words if not word.isascii() for char in word)]))


def content_terms(words: Sequence[str]) -> list[str]:
    """The terms of the words that are not stop words."""
    return search_terms([word for word in words if word not in STOP_WORDS])
