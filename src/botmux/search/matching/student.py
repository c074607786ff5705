"""A linear model distilled from the encoder, and each entry's score for a sentence vector, whether guessed or real."""

from pathlib import Path

import numpy as np

from botmux.runtime.release.files import Floats, Ints, read_array
from botmux.search.matching.deep import gist_of
from botmux.search.matching.early_exit import FastScores
from botmux.search.matching.evidence import KERNEL_SHARPNESS
from botmux.search.matching.judge import LOGIT_SCALE
from botmux.search.matching.linear import Linear
from botmux.search.matching.questions import IndexedText
from botmux.search.matching.vocabulary import Vocabulary
from botmux.search.matching.word_vectors import WordVectors


def likeness(cosines: Floats) -> Floats:
    found: Floats = np.exp(KERNEL_SHARPNESS * (cosines - 1))
    return found


class Student:
    """Works in the few principal directions of the bot's own question vectors."""

    def __init__(self, folder: Path, word_vectors: WordVectors, fused: Linear | None) -> None:
        self._guess, self._word_vectors, self._fused = Linear(folder), word_vectors, fused
        # A sentence vector times this is a short one.
        self._directions: Floats = read_array(folder, "directions")
        # The questions that vote, as short vectors, with their entries and their votes for each entry.
        self._voters, self._votes = read_array(folder, "voters"), read_array(folder, "votes")
        self._entry_of: Ints = read_array(folder, "entries")
        if fused:
            self._fused_by_short = self._directions.T @ fused.by_vector

    def fast_scores(self, message: IndexedText, vector: Floats | None, vocabulary: Vocabulary) -> FastScores:
        """Without a sentence vector it guesses one, which is the further from unit length the less it knows."""
        grams, words = message.grams, message.words
        if vector is None:
            short = self._guess(grams, gist_of(words, self._word_vectors))
        else:
            short = vector.dot(self._directions)
        length = max(float(short.dot(short)) ** 0.5, 1e-9)
        if vector is None:
            short /= length
        cosines = self._voters.dot(short)
        options = [likeness(cosines).dot(self._votes)]
        if self._fused:
            options.append(LOGIT_SCALE * (self._fused(grams) + short.dot(self._fused_by_short)))
        nearest, unknown = cosines.argmax(), min(vocabulary.count_unknown(words), 3) / 3
        about = [cosines.item(nearest), grams.known_share, 1 / (len(words) or 1), unknown]
        return FastScores(np.array(options), self._entry_of.item(nearest), length, about)
