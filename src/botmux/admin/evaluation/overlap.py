"""How much of one text another holds, whatever their spacing, case and punctuation."""

import re
from functools import lru_cache
from itertools import pairwise

from botmux.language.detection import HAN_RANGE

_TOKEN = re.compile(rf"[{HAN_RANGE}]|[^\W{HAN_RANGE}]+")
_ARTICLES = ("a", "an", "the")


def tokens(text: str) -> list[str]:
    """Words without articles, as SQuAD counts them, and Chinese characters."""
    return [token for token in _TOKEN.findall(text.lower()) if token not in _ARTICLES]


@lru_cache(maxsize=4096)
def _bigrams(text: str) -> frozenset[object]:
    found = tokens(text)
    return frozenset(pairwise(found) if len(found) > 1 else found)


def share_held(part: str, whole: str) -> float:
    """The share of the bigrams of `part` that are in `whole`."""
    return len(_bigrams(part) & _bigrams(whole)) / max(1, len(_bigrams(part)))
