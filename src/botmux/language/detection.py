"""Tells Chinese from English."""

import re
from collections.abc import Iterable
from typing import Literal

Language = Literal["zh", "en"]

HAN_RANGE = "\u3007\u3400-\u9fff\U00020000-\U0003134f"
HAN = re.compile(f"[{HAN_RANGE}]")
_ENGLISH_WORD = re.compile(r"(?<![A-Za-z\d])[A-Za-z]{2,}(?![A-Za-z\d])")
_MIN_SHARE = 0.05


def detect_language(text: str) -> Language | None:
    """None where the text does not tell: a number, a code, an emoji."""
    han, english = len(HAN.findall(text)), len(_ENGLISH_WORD.findall(text))
    # Chinese borrows English names far more often than the reverse.
    if han and han >= english:
        return "zh"
    return "en" if english else None


def languages_of(texts: Iterable[str]) -> tuple[Language, ...]:
    """The languages that a real share of the texts is in, commonest first."""
    found = [language for text in texts if (language := detect_language(text))]
    ranked = sorted(set(found), key=lambda language: (-found.count(language), language))
    return tuple(language for language in ranked if found.count(language) >= _MIN_SHARE * len(found)) or ("en",)
