"""How much each of a question's terms and words says about where its answer is."""

import math
from functools import lru_cache

import numpy as np

from botmux.runtime.release.files import Floats
from botmux.search.retrieval.postings import Postings
from botmux.services.reader.retrieval.terms import LIGHT_KEYS, terms_of

# Smooths the IDF, since in a handful of passages every term is common.
_UNSEEN_PASSAGES = 20
_LIGHT = 0.35


class Rarity:
    def __init__(self, postings: Postings) -> None:
        self._postings = postings
        self.of_term = lru_cache(2**14)(self._of_term)
        # Each step of a turn weighs the same words.
        self.of_words = lru_cache(16)(self._of_words)

    def _of_term(self, term: str) -> float:
        """Inverse document frequency, scaled so that a term that is nowhere has 1, whatever the documents' size."""
        size = self._postings.size + _UNSEEN_PASSAGES
        return math.log(size / (len(self._postings.of(term)[0]) + 0.5)) / math.log(2 * size)

    def _of_words(self, words: tuple[str, ...]) -> Floats:
        """A Chinese word is not a term, but is at least as rare as its rarest term."""
        rarities = (max(map(self.of_term, terms_of(word)), default=0.1) for word in words)
        shares = (_LIGHT if word in LIGHT_KEYS else 1 for word in words)
        return np.array([rarity * share for rarity, share in zip(rarities, shares, strict=True)], np.float32)
