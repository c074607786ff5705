"""What a question asks for, and the words by which its answer is looked for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

from botmux.language.detection import HAN
from botmux.services.reader.retrieval.terms import FUNCTION_WORDS, key_of, terms_of, units_of

# A longer message is cut, which bounds the work of a turn.
MAX_CHARACTERS = 300


class Asks(IntEnum):
    """The shipped models know these by number."""

    NOTHING = 0
    WHETHER = 1
    HOW = 2
    WHY = 3
    LIST = 4
    WHAT = 5
    WHICH = 6
    WHERE = 7
    WHO = 8
    WHEN = 9
    NUMBER = 10


# The first that matches wins.
_QUESTION_WORDS = {
    Asks.WHY: r"(?<![称名译改分认视成作评封誉定选列命任升释因义])为(?:什么|何|啥)|(?:什么|何种?)(?:原因|缘故)|\bwhy\b",
    Asks.WHEN: r"(?:什么|啥|哪个|哪1?一?段)(?:时候|时间|时期|年代|年份)"
    r"|何时|哪1?一?[年天月日]|何年|几[月点号时]|(?<=[元国])(?:几|多少)年"
    r"|\b(?:what|which) (?:year|date|time|day|month|decade|century)\b"
    r"|^when\b|\bwhen (?:is|was|were|are|did|do|does|will)\b",
    Asks.NUMBER: r"多少|多[久长大高远重宽深厚]|几(?![乎何内])"
    r"|\bhow (?:many|much|long|old|far|often|big|large|tall|high|heavy|fast)\b",
    Asks.WHO: r"谁|哪1?一?位|何人|什么人|\bwho(?:m|se)?\b(?<!\w who)|\bwho\W*$",
    Asks.WHERE: r"哪里|哪儿|何处|何地|(?:什么|哪个|哪些)(?:地方|位置)|(?<=[在去到])哪(?![个些一种座条家所国])"
    r"|^where\b|\bwhere\W*$",
    Asks.LIST: r"哪些|哪[几两三四五\d]",
    Asks.WHICH: r"哪一?[个种座条家所部项支]?|何种|(?<!of )\bwhich\b(?! (?:is|was|are|were)\b)(?!.*\bwhat\b)",
    Asks.HOW: r"怎么(?:样|办(?!\w))?|怎样|如何|咋|什么样|^how\b|\bhow (?:do|does|did|can|to|is|are|should)\b",
    Asks.WHAT: r"什么|甚么|啥|(?<![任几])何|\b(?:what|which|who|where|when|how)\b",
    Asks.WHETHER: r"是否|能否|可否|(\w)不\1|有没有|吗|^(?:is|are|can|could|do|does|did|will|may|should|must|has)\b",
}
# The questions that a few words answer.
ASKS_FOR_FACT = frozenset((Asks.WHERE, Asks.WHO, Asks.WHEN, Asks.NUMBER))
_PATTERNS = {asks: re.compile(pattern) for asks, pattern in _QUESTION_WORDS.items()}


@dataclass(frozen=True, slots=True)
class Question:
    # As it was typed, for a transformer.
    text: str
    asks: Asks
    # The query, cut at its question word.
    before: str
    question_word: str
    after: str
    # Without the question word: the key, the keys of the words that carry meaning, and the terms.
    key: str
    words: tuple[str, ...]
    terms: tuple[str, ...]
    # The key of the word that names what is asked for: the "gauge" of "what is the gauge of...".
    focus: str

    @classmethod
    def of(cls, text: str, query: str, words: Sequence[str]) -> "Question":
        """The arguments are those of an Analysis."""
        query = query[:MAX_CHARACTERS]
        hits = ((asks, found.span()) for asks, pattern in _PATTERNS.items() if (found := pattern.search(query)))
        asks, (start, end) = next(hits, (Asks.NOTHING, (len(query), len(query))))
        before, after = key_of(query[:start]), key_of(query[end:])
        key = f"{before}|{after}"
        chinese = (word for word in words[:MAX_CHARACTERS] if HAN.match(word))
        keys = dict.fromkeys((*chinese, *(unit for unit in units_of(key) if " " in unit)))
        kept = tuple(word for word in keys if word not in FUNCTION_WORDS and word in key)
        following = min((word for word in kept if word in after), key=after.find, default="")
        preceding = max((word for word in kept if word in before), key=before.rfind, default="")
        terms = tuple(dict.fromkeys(terms_of(key)))
        parts = query[:start], query[start:end], query[end:]
        return cls(text[:MAX_CHARACTERS], asks, *parts, key, kept, terms, following or preceding)
