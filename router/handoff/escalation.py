"""Notices anger, a threat to complain or leave, or a demand for a manager or a live person, in any words."""

from pathlib import Path

import numpy as np

from botmux.language.detection import detect_language
from botmux.language.ngrams import hashed_ngrams
from botmux.language.words import units
from botmux.runtime.release.files import Floats, Ints, read_array

BUCKETS = 2**16
# The length of a message's n-gram features, beside a sentence vector of length 1.
_NGRAM_NORM = 1.5


def ngram_features(query: str) -> tuple[Ints, float]:
    """The buckets of the message's n-grams, and the value that each has. They keep the tone that encoders drop."""
    buckets = sorted({ngram % BUCKETS for ngram in hashed_ngrams(units(query))})
    return np.array(buckets, np.int64), _NGRAM_NORM / max(len(buckets), 1) ** 0.5


class Escalation:
    """A logistic regression for each of the bot's languages, as botmux.router.building.escalation writes it."""

    def __init__(self, folder: Path) -> None:
        # The weights of the n-gram buckets, then those of the sentence vector, then the bias less the threshold.
        self._weights = {path.stem: read_array(folder, path.stem) for path in folder.glob("*.npy")}

    def is_escalating(self, query: str, vector: Floats) -> bool:
        """`query` is Analysis.query, and `vector` its sentence vector. False in a language that the bot lacks."""
        weights = self._weights.get(detect_language(query) or "")
        if weights is None:
            return False
        buckets, value = ngram_features(query)
        return bool(weights[buckets].sum() * value + weights[BUCKETS:-1] @ vector + weights[-1] > 0)
