"""Says which bots a message is likely to be for."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from botmux.language.keys import exact_key
from botmux.messages import Lazy, tr
from botmux.runtime.bots import Trace, bot_name
from botmux.runtime.release.files import Floats, read_array, read_json
from botmux.search.matching.deep import gist_of
from botmux.search.matching.judge import softmax
from botmux.search.matching.vocabulary import GramTable
from botmux.search.matching.word_vectors import WordVectors
from botmux.search.models.encoder import Encoder
from botmux.search.retrieval.sorted_keys import rows_of
from botmux.v1.bot_pb2 import Analysis

# The class of the messages in out_of_scope.txt.
NOBODY = ""
# From this probability the words alone decide, if the message is in a language of the content.
_SURE = 0.7


def stored_code(query: str) -> np.uint64:
    return np.uint64(int.from_bytes(hashlib.blake2b(exact_key(query).encode(), digest_size=8).digest()))


class Classifier:
    """Written by botmux.router.building.builder: one model on the words, and one that adds the encoder's vector."""

    def __init__(self, folder: Path, encoder: Encoder, languages: Sequence[str]) -> None:
        self._languages = languages
        self.classes: list[str] = read_json(folder / "classes.json")
        if len(self.classes) > 1:
            self._floors: Floats = read_array(folder, "floors")
            self._encoder, self._grams = encoder, GramTable.load(folder)
            self._vectors = WordVectors(folder / "words", encoder)
            self._by_gram, self._quick, self._full = (read_array(folder, name) for name in ("by_gram", "quick", "full"))
            self._stored, self._owners = read_array(folder, "stored"), read_array(folder, "owners")
            encoder.load()

    def owner(self, analysis: Analysis) -> str | None:
        """The class that had the message among its stored questions at the build."""
        row = int(rows_of(self._stored, stored_code(analysis.query))) if len(self.classes) > 1 else 0
        return self.classes[self._owners[row]] if row else None

    async def probabilities(self, analysis: Analysis, trace: Trace) -> Floats:
        """One for each of `classes`."""
        count = len(self.classes)
        if count == 1:
            return np.ones(1, np.float32)
        grams, gist = self._grams.of(analysis.query), gist_of(analysis.words, self._vectors)
        lexical = grams.known_weights.dot(self._by_gram.take(grams.rows, 0))
        shares, how = softmax(lexical[:count] + gist.dot(self._quick[1:]) + self._quick[0]), Lazy("words")
        if shares.max() < _SURE or analysis.language not in self._languages:
            vector = await self._encoder.vector(analysis)
            shares, how = softmax(lexical[count:] + vector @ self._full[1:] + self._full[0]), Lazy("the encoder")
        if trace.wanted:
            listed = [
                f"{bot_name(name) or tr('nobody')} {share:.2f}"
                for name, share in zip(self.classes, shares, strict=True)
            ]
            trace.step("classify", Lazy("by {how}: {listed}", how=how, listed=listed))
        return np.maximum(shares, self._floors)
