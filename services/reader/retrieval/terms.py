"""Keys and terms: the forms in which questions and passages are compared.

A key is folded text in which each spelled word is stemmed and has a space on either side, and punctuation is "|".
Whether a text holds a word is then a substring test in both languages, and Chinese passages need no segmenting.
"""

import itertools
import re
from functools import lru_cache

from botmux.language.detection import HAN_RANGE
from botmux.language.lexicon.stop_words import FUNCTION_WORDS, LIGHT_WORDS, word_set
from botmux.language.stemming import stem

_PIECE = re.compile(rf"([{HAN_RANGE}]+)|(\d+(?:\.\d+)+|[^\W_{HAN_RANGE}]+)(?:'[a-z]+)?|[,.;:!?。、|]")
# People leave this hyphen out: wi-fi, e-mail.
_PREFIX = re.compile(r"(?<![a-z-])([a-z]{1,2})-(?=[a-z]{2})")
_UNIT = re.compile(r" [^ ]+ |.")


@lru_cache(maxsize=2**16)
def _stem(word: str) -> str:
    return f" {stem(word)} "


def key_of(folded: str) -> str:
    pieces = _PIECE.findall(_PREFIX.sub(r"\1", folded) if "-" in folded else folded)
    return "".join(han or (_stem(word) if word else "|") for han, word in pieces)


_FUNCTION = FUNCTION_WORDS | word_set("""
also but if must shall than us why 为什么 为何 会 何人 何处 何种 又 可以 哪一 哪一年 哪年 多长 应该 怎么办 时候 能
能不能 能否 要 该 还 需要
""")
# These say little, though their IDF is high in a few pages of documents.
_LIGHT = LIGHT_WORDS | word_set("""
again anything back down ever get happen hello help hey keep kind know let make no not off ok out over possible put
right something sort still take tell thank try type up very way well yes 不 去 告诉 好 帮 弄 很 得 才 来 没 没有 着
知道 给 自己 过
""")
FUNCTION_KEYS, LIGHT_KEYS = frozenset(map(key_of, _FUNCTION)), frozenset(map(key_of, _LIGHT))


def units_of(key: str) -> list[str]:
    """The key's Chinese characters, stems and breaks."""
    return _UNIT.findall(key)


def terms_of(key: str) -> list[str]:
    """What is indexed: Chinese characters and stems, but for function words, and each two that stand together."""
    units = units_of(key)
    singles = [unit for unit in units if unit != "|" and unit not in FUNCTION_KEYS]
    pairs = [
        first + second
        for first, second in itertools.pairwise(units)
        if first != "|" != second
        and (len(first) == len(second) == 1 or (first not in FUNCTION_KEYS and second not in FUNCTION_KEYS))
    ]
    return singles + pairs
