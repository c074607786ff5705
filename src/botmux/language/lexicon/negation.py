"""Negation, by what is negated: a statement, a set, a value or an action."""

import re

_ENGLISH = r"\b(?:no|not|never|cannot|cant|dont|wont)\b|n't\b"
# Any negator, even inside a Chinese word. For a short answer, where a missed "no" costs more than a false one.
NEGATOR = re.compile(f"{_ENGLISH}|[不没别]")
# A negated statement. Skips A-not-A questions (能不能) and words that only contain a negator (区别, 未来).
NEGATION = re.compile(
    rf"{_ENGLISH}|\b(?:didnt|doesnt|isnt|without|unable)\b"
    r"|(?<![能可是会要用行好对有])[不没]|(?<![区特分类级性识告])别|无法|未(?!来)"
)
EXCLUDING_WORDS = r"not|non|without|except|\w+n't"
# Excludes things from a set: "lamps that are not black".
EXCLUSION = re.compile(rf"\b(?:{EXCLUDING_WORDS}|other than)\b|(?<![是有])(?:不是|不能|不可以?|不支持|不|没有|非|除了)")
# Phrases that hold a negator and deny nothing.
NOT_DENYING = re.compile(
    r"\b(?:no (?:problem|worries|rush)|not (?:a problem|bad)|why not|(?:do|would)n'?t mind|can'?t wait"
    r"|not? (?:more|less|later|earlier) than)\b"
    r"|没(?:有?问题|关系|错|事)|不(?:好意思|[错过如然到止足]|超过|[少多低高早晚]于)|对不起|差不多|要不(?!要)|(\w)[不没]\1|[特区分]别"
)
# Begins where a rejected value ends: the " is out" of "Friday is out".
REJECTION_AFTER = re.compile(
    r" (?:is|are|was) (?:out|wrong|bad|impossible|no good|too \w+)\b"
    r"|[我也就都那天是的]{0,4}(?:不(?:行|可以|方便|合适|对|在)|没(?:有?空|时间)|[除以之]外|算了|免了|[写说填]?错了|太\w了)"
)
# Ends where a rejected value begins: the "instead of " of "Friday instead of Monday".
REJECTION = re.compile(
    r"(?:\b(?:(?<!why )not|instead of|(?:rather|other) than|except|excluding|apart from|besides|avoid|neither|nor"
    r"|(?:any|every|all|whatever|whichever)\w*(?: \w+){0,3} but)(?: (?:to|on|at|for|the|a))*"
    r"|(?<!是)不是|(?<!要)不要|别|不[寄送去发]到?|除[了去]|排除|避开) ?$"
)
# Declines an action, whose verb is captured: "don't cancel", 先不退.
PROHIBITION = re.compile(
    r"(?:(?:^ ?|\b(?:please|just|no|wait|actually|and|you) )(?:don'?t|don t|do not|never)"
    r"(?! (?:forget|know|worry|want|need|like|have|think|mind|care|remember|understand)\b)"
    r"|(?:n'?t|n t|\bnot|\bno longer|\bnever) (?:really )?"
    r"(?:want|wanted|need|wish|mean|ask|asking|going|trying|looking|ready)"
    r"(?: (?:you|it|\w+ \w+))? to(?: be)?|(?:n'?t|\bnot) (?:wanna|want (?:it|\w+ \w+)(?= \w+ed\b))"
    r"|\bno need (?:to|for)|\bnot to|\b(?:rather|better) not|\bhold off(?: on)?|\b(?:shouldn'?t|mustn'?t)(?: be)?"
    r"|\b(?:i'm|i am|we're) not(?= \w+ing\b)"
    r"|(?<![特区分性级类识告个差离派辨鉴])别(?![的人墅名处忘])|(?<!要)不要(?![了这那该的紧]|$)|(?<![想用需])不(?:想(?!要)|用|需要)(?!了|$)"
    r"|不必|无需|不打算|不准|[先暂]时?不|请勿|没有?(?:说要|想|打算|让你|要求?))"
    r" ?(?:再|帮我|给我)?(?P<verb>[a-z]+|.)"
)
