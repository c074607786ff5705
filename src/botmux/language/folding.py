"""Folds away what does not change meaning: width, case, accents and Traditional characters."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from opencc import OpenCC

from botmux.language.detection import HAN

_ACCENTS = re.compile("[\u0300-\u036f\ufe00-\ufe0f]")
_LOOKALIKES = {"’": "'", "‘": "'", "´": "'", "“": '"', "”": '"', "‐": "-", "‑": "-", "–": "-", "−": "-"}


@cache
def _simplifier() -> OpenCC:
    return OpenCC("t2s")


class _Table(dict[int, str]):
    """A str.translate table that fills itself. Folding by character is what keeps offsets simple."""

    def __missing__(self, code: int) -> str:
        char = chr(code)
        if char.isspace():
            folded = " "
        elif unicodedata.category(char) in ("Cc", "Cf", "Cs"):
            folded = ""
        else:
            plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", _LOOKALIKES.get(char, char)).casefold())
            folded = unicodedata.normalize("NFC", plain)
            if HAN.match(folded):
                folded = _simplifier().convert(folded)
        if code < 0x20000:
            self[code] = folded
        return folded


_TABLE = _Table()


def fold(text: str) -> str:
    """The folded text with single spaces, for when offsets are not needed."""
    return " ".join(text.translate(_TABLE).split())


@dataclass(frozen=True, slots=True)
class Folded:
    """A text and its folded form. `offsets` maps the folded text back, and is empty if the two line up."""

    original: str
    text: str
    offsets: Sequence[int] = ()

    @classmethod
    def of(cls, original: str) -> "Folded":
        text = fold(original)
        if text == original.lower() and len(text) == len(original):
            return cls(original, text)
        offsets: list[int] = []
        after_space = True
        for index, char in enumerate(original):
            for piece in _TABLE[ord(char)]:
                if piece != " " or not after_space:
                    offsets.append(index)
                after_space = piece == " "
        return cls(original, text, offsets[: len(text)])

    def span(self, start: int, end: int) -> tuple[int, int]:
        """Where text[start:end], which is not empty, stands in the original."""
        return (self.offsets[start], self.offsets[end - 1] + 1) if self.offsets else (start, end)

    def as_typed(self, start: int, end: int) -> str:
        """text[start:end] as the original spells it."""
        return self.original[slice(*self.span(start, end))]
