"""Question types. The reader's models were fitted to `question_type`, so a change to its patterns means refitting."""

import re
from enum import IntEnum
from functools import lru_cache


class QuestionType(IntEnum):
    """The reader's models know these by name and by number."""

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
    QuestionType.WHY: r"(?<![称名译改分认视成作评封誉定选列命任升释因义])为(?:什么|何|啥)"
    r"|(?:什么|何种?)(?:原因|缘故)|\bwhy\b",
    QuestionType.WHEN: r"(?:什么|啥|哪个|哪1?一?段)(?:时候|时间|时期|年代|年份)"
    r"|何时|哪1?一?[年天月日]|何年|几[月点号时]|(?<=[元国])(?:几|多少)年"
    r"|\b(?:what|which) (?:year|date|time|day|month|decade|century)\b"
    r"|^when\b|\bwhen (?:is|was|were|are|did|do|does|will)\b",
    QuestionType.NUMBER: r"多少|多[久长大高远重宽深厚]|几(?![乎何内])"
    r"|\bhow (?:many|much|long|old|far|often|big|large|tall|high|heavy|fast)\b",
    QuestionType.WHO: r"谁|哪1?一?位|何人|什么人|\bwho(?:m|se)?\b(?<!\w who)|\bwho\W*$",
    QuestionType.WHERE: r"哪里|哪儿|何处|何地|(?:什么|哪个|哪些)(?:地方|位置)|(?<=[在去到])哪(?![个些一种座条家所国])"
    r"|^where\b|\bwhere\W*$",
    QuestionType.LIST: r"哪些|哪[几两三四五\d]",
    QuestionType.WHICH: r"哪一?[个种座条家所部项支]?|何种|(?<!of )\bwhich\b(?! (?:is|was|are|were)\b)(?!.*\bwhat\b)",
    QuestionType.HOW: r"怎么(?:样|办(?!\w))?|怎样|如何|咋|什么样|^how\b|\bhow (?:do|does|did|can|to|is|are|should)\b",
    QuestionType.WHAT: r"什么|甚么|啥|(?<![任几])何|\b(?:what|which|who|where|when|how)\b",
    QuestionType.WHETHER: r"是否|能否|可否|(?P<verb>\w)不(?P=verb)|有没有|吗"
    r"|^(?:is|are|can|could|do|does|did|will|may|should|must|has)\b",
}
_TYPE_PATTERNS = {asks: re.compile(pattern) for asks, pattern in _QUESTION_WORDS.items()}
# These imply a type, but are not the question word that an answer would take the place of.
_HINTS = {
    QuestionType.WHY: r"原因|(?:怎么|咋)回事|引起|导致|造成|\b(?:how come|reasons?\b|caus)",
    QuestionType.WHEN: r"时候|时间|日期|年代|\bwhen\b",
    QuestionType.NUMBER: r"多[快贵]|\bhow (?!do|can|to|is|are|about|did|[cw]ould|should|will)\w",
    QuestionType.WHO: r"\bwhom?\b",
    QuestionType.WHERE: r"地方|哪个?[国省市县区]|\bwhere\b",
    QuestionType.HOW: r"方法|办法|步骤|流程|\b(?:steps\b|way to|what (?:should|can|do) i do)",
}
_NEVER = "(?!)"
_ANY_TYPE = re.compile(
    "|".join(f"(?P<{asks.name}>{words}|{_HINTS.get(asks, _NEVER)})" for asks, words in _QUESTION_WORDS.items())
)
# The types that say what kind of value is wanted, by the names that the graph's lexicon has for those kinds.
ANSWER_TYPES = {
    "time": QuestionType.WHEN,
    "person": QuestionType.WHO,
    "place": QuestionType.WHERE,
    "amount": QuestionType.NUMBER,
}
HOW_TO = re.compile(r"\bhow (?:do|can|should) (?:i|we|you)\b|\bhow to\b|怎么(?!样)|如何")
_WH_CHINESE = "什么|多少|[哪谁几啥怎]"
# Any sign of a question, wherever it stands. `is_question` is stricter.
INTERROGATIVE = re.compile(rf"{_WH_CHINESE}|[?吗呢何]|多[大高长久重]|\b(?:wh[a-z]+|how|is|are|does|did)\b")
_OPEN = re.compile(rf"{_WH_CHINESE}|还是|\b(?:what|which|who|whose|when|where|how|or)\b")
_POLAR = re.compile(
    r"^\W*(?:(?:and|so) )?(?:is|are|was|were|does|do|did|can|has|have|if|whether)\b|吗\W*$|是不是|是否|有没有|对不对"
)
_QUESTION = re.compile(
    r"\?|^(?:(?:and|but|so|also|oh|ok|wait|sorry|first|hey|hi)\W+)*"
    r"(?:what|what's|whats|who|who's|where|where's|when|why|how|which"
    r"|(?:can|could|do|does|did|is|are|will|would|should|may) (?:i|you|it|we|they|there|my|your|the|this|that))\b"
    r"|\b(?:by the way|btw|tell me|(?:want|like|need) to (?:know|ask)|i wonder|a question)\b"
    r"|吗|呢\W*$|什么|怎么|怎样|如何|为啥|谁|哪|多少|多久|几[点天个号时]|是否|([\u4e00-\u9fff])[不没]\1"
    r"|^对了|请问|想(?:问|了解|知道|咨询)|问一?下|告诉我"
)


def question_type(folded: str) -> tuple[QuestionType, tuple[int, int]]:
    """The type, and the span of the question word. With none, the span is empty and at the end."""
    hits = ((asks, found.span()) for asks, pattern in _TYPE_PATTERNS.items() if (found := pattern.search(folded)))
    return next(hits, (QuestionType.NOTHING, (len(folded), len(folded))))


# Each bot that is asked reads the same message.
@lru_cache(maxsize=16)
def question_types(folded: str) -> frozenset[QuestionType]:
    """Every type that a question word or a hint points to."""
    return frozenset(QuestionType[str(found.lastgroup)] for found in _ANY_TYPE.finditer(folded))


def is_question(folded: str) -> bool:
    return bool(_QUESTION.search(folded))


def is_polar_question(folded: str) -> bool:
    """Whether the answer is yes or no."""
    return bool(_POLAR.search(folded)) and not _OPEN.search(folded)
