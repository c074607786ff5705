"""Normalises messages and content in the same way before they are compared."""

import re
from collections.abc import Mapping, Sequence

from botmux.language.folding import fold
from botmux.language.phrases import PhraseFinder
from botmux.language.values.numerals import find_numbers, plain
from botmux.language.words import UNIT

_HESITATION = r"嗯+|呃+|\b(?:u+m+|u+h+|erm+|hm+)\b"
# A greeting only where it stands apart: 你好厉害 is not one.
_GREETING = r"(?:hi|hello|hey|good (?:morning|afternoon|evening))(?: there)?|[你您]好|早上好|[上中下]午好|晚上好|在吗"
_OPENER = rf"那个|就是说|请问一下|请问|excuse me\b|(?:{_GREETING})(?=[,.!?。、]|(?<![a-z]) |我想|我要|请问)"
_FILLERS = re.compile(
    rf"^(?:(?:{_OPENER}|{_HESITATION})[ ,.!?。、]*)+|(?:(?:{_HESITATION})(?:那个)*|(?:那个){{2,}})[ ,、]*"
)
# What makes a Chinese numeral a quantity. Elsewhere it is part of a word: 三亚, 十分, 零件.
_COUNTED = re.compile("[个天年月日号岁元块件次周倍人折期级档楼层米斤克度片粒]|小时|分钟|公斤|公里|毫")


def _in_digits(text: str) -> str:
    for number in reversed(find_numbers(text)):
        spelled = text[number.start : number.end]
        if not number.spelled or spelled in ("一", "one", "零"):
            continue
        if spelled.isascii() or len(spelled) > 1 or _COUNTED.match(text, number.end):
            text = text[: number.start] + plain(number.value) + text[number.end :]
    return text


class Rewriter:
    """Applies the operator's synonyms, writes numerals in digits and drops fillers."""

    def __init__(self, synonyms: Mapping[str, Sequence[str]]) -> None:
        # A standard word maps to itself, so that a synonym inside it is left alone.
        pairs = {fold(word): fold(standard) for standard, others in synonyms.items() for word in (standard, *others)}
        self._finder = PhraseFinder(list(pairs))
        self._standard = list(pairs.values())

    def rewrite(self, folded: str) -> str:
        text = folded
        for index, start, end in reversed(self._finder.longest(text) if self._standard else ()):
            text = text[:start] + self._standard[index] + text[end:]
        text = _in_digits(text)
        bare = _FILLERS.sub("", text).strip()
        # A greeting with next to nothing after it is the message, not a filler.
        return bare if bare == text or len(UNIT.findall(bare)) > 1 else text

    def prepare(self, text: str) -> str:
        """Content as a message would be searched for: Analysis.query, without the correction."""
        return self.rewrite(fold(text))
