"""A user's question, and whether it is fit to stand in the FAQ."""

import hashlib
import re
from dataclasses import dataclass

from botmux.language.folding import fold
from botmux.language.keys import exact_key
from botmux.language.words import UNIT
from botmux.router.log.masking import masked
from botmux.v1.learning_pb2 import AskedQuestion

MASK = re.compile(r"\[(?:number|email|slot|private)\]")


def short_id(*parts: str) -> str:
    return hashlib.blake2b("\0".join(parts).encode(), digest_size=8).hexdigest()


@dataclass(frozen=True, slots=True)
class UserQuestion:
    id: str
    text: str
    # Folded, and without what is or would be masked.
    bare: str
    masked: bool

    @classmethod
    def of(cls, text: str) -> "UserQuestion":
        """The id is of the masked text even if the log is not masked, since a hash would not hide a phone number."""
        folded = fold(masked(text))
        bare, masks = MASK.subn(" ", folded)
        return cls(short_id(exact_key(folded)), text, bare, bool(masks))

    @property
    def has_words(self) -> bool:
        return any(not unit.isdigit() for unit in UNIT.findall(self.bare))

    def shown(self, sessions: int) -> AskedQuestion:
        return AskedQuestion(id=self.id, text=self.text, sessions=sessions, masked=self.masked)
