"""Question types.

There are three taxonomies because three shipped models were trained on them: the reader's (QuestionType), the graph's
(ANSWER_TYPES) and the matcher's (QUESTION_KINDS). Changing a pattern means retraining its model.
"""

import re
from enum import IntEnum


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
    QuestionType.WHETHER: r"是否|能否|可否|(\w)不\1|有没有|吗"
    r"|^(?:is|are|can|could|do|does|did|will|may|should|must|has)\b",
}
_TYPE_PATTERNS = {asks: re.compile(pattern) for asks, pattern in _QUESTION_WORDS.items()}
# The type of value that a question expects. Several may match.
ANSWER_TYPES = {
    "time": re.compile(
        r"时候|何时|哪一?[年天]|几[月点]|时间|日期|年代|\bwhen\b|\b(?:what|which) (?:year|date|day|time)"
    ),
    "person": re.compile(r"谁|哪一?位|何人|\bwhom?\b"),
    "place": re.compile(r"哪里|哪儿|在哪(?![个些一年])|地方|何处|何地|哪个?[国省市县区]|\bwhere\b"),
    "amount": re.compile(r"多少|几(?![月点])|多[大高长宽深厚重远久快贵]|\bhow (?!do|can|to|is|are|about|did)\w"),
}
# Reason, method, time, place, price, person, definition, yes or no, comparison and list. Several may match.
QUESTION_KINDS = tuple(
    re.compile(pattern)
    for pattern in (
        r"\bwhy\b|how come|\breasons?\b|\bcaus|为什么|为何|为啥|原因|怎么回事|咋回事|引起|导致|造成",
        r"\bhow (?:do|to|can|should|would|does)|\bsteps\b|\bway to|what (?:should|can|do) i do"
        r"|怎么(?!回事|样)|怎样|如何|咋(?!回)|方法|办法|步骤|流程",
        r"\bwhen\b|how (?:long|soon|often|many (?:day|week|hour))|what time|多久|时候|多长时间|几天|几点|何时|多少天",
        r"\bwhere\b|哪里|哪儿|在哪|去哪|地方|地址",
        r"how much|\b(?:costs?|fees?|price|charges?|free)\b|多少钱|费用|价格|收费|免费|贵",
        r"\bwho\b|谁|哪些人|什么人",
        r"^what(?: is|'s)|\bmean|什么是|是什么\W*$|什么意思|是指|什么叫|啥是",
        r"^(?:can|could|may|is|are|does|do|will)\b|\bpossible\b|吗|能否|是否|能不能|可不可以|是不是|会不会|有没有",
        r"\bdifferen|\bversus\b|\bvs\b|\bcompare|区别|不同|差别|哪个好|一样",
        r"\bwhich\b|what kinds?|哪些|有什么|有啥|哪种|哪几",
    )
)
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


def is_question(folded: str) -> bool:
    return bool(_QUESTION.search(folded))


def is_polar_question(folded: str) -> bool:
    """Whether the answer is yes or no."""
    return bool(_POLAR.search(folded)) and not _OPEN.search(folded)
