"""Messages that staff have kept from entries: the questions of a deleted entry, and those that an entry is not for."""

from collections.abc import Sequence

import numpy as np

from botmux.content.editing.entries import question_key
from botmux.language.folding import fold
from botmux.language.keys import exact_key
from botmux.runtime.release.files import Floats
from botmux.search.entries.index import EntryIndex
from botmux.search.entries.search import RecalledEntry
from botmux.search.models.encoder import Encoder
from botmux.v1.bot_pb2 import Analysis

# How many of an entry's questions, and of those that it is not for, a message is compared with.
_COMPARED = 50


def keys_of(analysis: Analysis) -> set[str]:
    """As it was typed, and as it was corrected."""
    return {question_key(analysis.text), exact_key(analysis.query)}


class Exclusions:
    def __init__(self, index: EntryIndex, encoder: Encoder, earlier: "Exclusions | None") -> None:
        self._encoder, known = encoder, earlier._vectors if earlier else {}
        self._deleted = {question_key(text) for texts in index.sheet.deleted.values() for text in texts}
        self._vectors: dict[str, Floats] = {}

        def vectors(texts: Sequence[str]) -> Floats:
            some = [*texts[: _COMPARED // 2], *texts[_COMPARED // 2 :][-_COMPARED // 2 :]]
            self._vectors |= {text: known[text] if text in known else encoder.encode(fold(text)) for text in some}
            return np.array([self._vectors[text] for text in some])

        self._not_for = {
            number: (set(map(question_key, entry.not_for)), vectors(entry.not_for), vectors(entry.questions))
            for number in index.notable
            if (entry := index.entries[number]).not_for
        }

    async def allowed(self, analysis: Analysis, found: list[RecalledEntry]) -> list[RecalledEntry]:
        """An entry always keeps its own questions."""
        if not (self._deleted or self._not_for) or any(one.evidence.stored for one in found):
            return found
        if not self._deleted.isdisjoint(keys := keys_of(analysis)):
            return []
        return [one for one in found if not await self._is_not_for(one.entry, analysis, keys)]

    async def _is_not_for(self, entry: int, analysis: Analysis, keys: set[str]) -> bool:
        """Whether the message is nearer to one that the entry is not for than to any of its questions."""
        if entry not in self._not_for:
            return False
        exact, against, own = self._not_for[entry]
        if not exact.isdisjoint(keys):
            return True
        vector = await self._encoder.vector(analysis)
        return bool((against @ vector).max() > (own @ vector).max())
