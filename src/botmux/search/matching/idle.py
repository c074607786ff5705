"""Notices a message that is about nothing, such as "hello" or "ok".

To an encoder all short texts are somewhat alike, so in a small bot such a message has a clear nearest entry.
"""

from pathlib import Path

from botmux.language.lexicon.stop_words import STOP_WORDS
from botmux.runtime.release.files import Floats, read_array, read_json
from botmux.search.matching.evidence import COLUMN

# From this cosine an entry may be small talk itself.
_CLOSE = 0.6
_MARGIN = 0.15


class IdleTalk:
    """Written by botmux.building.training.off_topic."""

    def __init__(self, folder: Path) -> None:
        self._vectors: Floats = read_array(folder, "vectors")
        self._words = STOP_WORDS.union(read_json(folder / "words.json"))

    def may_be(self, words: list[str]) -> bool:
        return self._words.issuperset(words)

    def outdoes(self, features: Floats, vector: Floats) -> bool:
        """Whether a message shares no core word with the entry of these features, and is much nearer to idle talk."""
        cosine = features[COLUMN["cosine"]]
        if features[COLUMN["message_units_found"]] or cosine >= _CLOSE:
            return False
        return bool(self._vectors.dot(vector).max(initial=0) > cosine + _MARGIN)
