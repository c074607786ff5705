"""Dialogue-control phrases, such as stop, repeat and skip, in folded Chinese and English."""

import re
from itertools import pairwise

from botmux.language.lexicon.questions import is_question
from botmux.language.lexicon.yes_no import COURTESIES, says, whole_message, yes_or_no
from botmux.language.values.found import Span, bounded
from botmux.language.values.numbers import MEASURES

_STOP = (
    "(?:cancel|stop|quit|exit|abort|forget|drop|leave|scrap)(?: about)?(?: (?:it|that|this|everything|all))?"
    "|never ?mind|nvm|(?:i|i've|i have) changed my mind|i give up|don't bother"
    "|(?:i want|i'd like|let's) (?:to )?(?:stop|cancel|quit)"
    "|(?:还是)?算了|我?要?(?:取消|退出|停止?|放弃)(?:办理|操作)?了?|我?先?(?:不想?|别)(?:办理?|弄|搞|继续)了?|我?不[要用]了|下次再说"
)
STOP = whole_message(_STOP, f"{COURTESIES}|no|ok|okay|不|好的?")
RETRY = whole_message(
    "(?:try|do it)(?: it)? again|retry|again|再试(?:一[次下]|试)?|重试|再来一次", f"{COURTESIES}|yes|ok|好的?"
)
START_OVER = whole_message("(?:let's )?start (?:over|again)|restart|重新(?:开始|来|填写?)|从头(?:开始|来)|重来")
REPEAT = whole_message(
    "what|huh|pardon|come again|(?:(?:can|could) you )?(?:repeat(?: that| the question)?|say (?:that|it) again)"
    "|where were we|(?:let's )?(?:go on|continue|carry on)|什么|啥|再说一[遍次]|重复一[遍下]|没听清楚?|继续|说到哪了"
)
WAIT = whole_message(
    "wait|hold on|hang on|bear with me|brb|(?:give me |gimme |one |a |two |few )+"
    "(?:moment|mo|second|sec|minute|min|tick)s?"
    # Only after "let me" may it say what is checked: "I need to check my order" is a request.
    "|let me (?:just |go (?:and )?)?(?:check|see|look|think|find|ask)(?: [a-z']+){0,3}|i'll (?:check|look|ask)"
    "|等等|等我?一?[下会]儿?|稍[等后候](?:一下|片刻)?|我先?去?(?:看看|找找|查查|想想|问问|[看找查想问]一?下)"
    r"|[让等]我先?去?(?:看看|找找|查查|想想|问问|[看找查想问]一?下)\w{0,4}"
)
DONT_KNOW = whole_message(
    "(?:i )?(?:don't|dont|do not|can't|cannot) (?:know|remember|recall|have|find)(?: it| one| that)?(?: yet| offhand)?"
    "|(?:i have )?no (?:idea|clue)|(?:i'm )?not sure(?: yet)?|i forgot|i forget|dunno|idk"
    "|我?[也还]?(?:不太?(?:知道|记得|清楚|确定)|记不[清得住]楚?|想不起来?|没想好|忘记?(?=了)|找不到)了?"
)
WONT_SAY = whole_message(
    "(?:i'd |i would |i )?(?:rather not|prefer not to|(?:don't|do not) (?:want|wish) to|won't|refuse to"
    "|(?:i'm |am )?not(?: going to)?)"
    " (?:say|tell|give|share|answer|provide)(?:ing)?(?: you)?(?: that| it| my [a-z]+)?"
    "|none of your business|(?:that's |it's )(?:private|personal|(?:a )?secret)"
    "|我?(?:不太?(?:想|方便|愿意?|能|便)?)(?:说|讲|告诉你|透露|提供|填|留|给)了?|保密|不?关你\\w{0,2}事|无可奉告",
    f"{COURTESIES}|no|不",
)
UNDO = whole_message(
    "(?:never ?mind|forget|cancel|undo|scrap|ignore)(?: about)? (?:that|the|my)(?: last)? (?:change|correction|edit)"
    "|undo(?: that| it)?|(?:change|put|switch) (?:it|that) back"
    "|(?:keep|leave) (?:it|that) (?:as (?:it )?(?:is|was)|the same)"
    "|don't change (?:it|that|anything)|(?:还是)?(?:不用?|别)[改换]了|[改换]回(?:去|来|原来的)"
    "|(?:还是|就|按|用)+(?:原来|之前|刚才)的|撤[销回](?:修改)?",
    f"{COURTESIES}|no|ok|okay|never ?mind|算了|好的?",
)
SKIP = whole_message(
    "skip(?: it| that| this)?|any|whatever|whichever|default|(?:it )?doesn't matter|you choose"
    "|跳过|随便|都行|都可以|无所谓|默认"
)
ACKNOWLEDGES = whole_message("ok|okay|right|alright|all right|fine|good|great|好的?|行|对|嗯嗯")
NOTHING = whole_message("nothing|none|没有了?|不用改了?|都不用?改")
OPTIONS = whole_message(
    "what (?:are (?:the|my) (?:options|choices)|can i (?:choose|pick)(?: from)?|do you have)|options|which ones"
    "|都?有(?:哪些|什么)(?:选项|选择|可以?选的?)?|可以选(?:哪些|什么)"
)
SMALL_TALK = whole_message(
    "hi|hello|hey|there|thanks|thank you|bye|lol|haha|help|你好|您好|在吗|谢谢|再见|哈哈|嗯|帮助"
)
_WHY = re.compile(
    r"^(?:but |and )?(?:why|how come|what for)\W*$|\bwhy\b.{0,20}\b(?:need|ask|asking|want|have to|should i|must i)\b"
    r"|\bwhat\b.{0,20}\b(?:need|want|is (?:that|this|it))\b.{0,30}\bfor\W*$"
    r"|^(?:为什么|为啥|干嘛)[呢啊呀]?\W*$|(?:为什么|为啥|为何|干嘛|凭什么)还?(?:要|需要|问|得|非)"
    r"|[要问].{0,8}(?:干什么|干嘛|做什么|干啥|有什么用)"
)
# A question in form only: "could you make it 3?", 周五行吗.
_SUGGESTING = (
    "how about|what about|(?:can|could|would|will) (?:you|i|we)(?: do)?|is it possible to|does|would|works?|possible"
    "|可不可以|能不能|行不行|可以|能|行|好|怎么样|吗"
)
_CORRECTING = (
    "change[d]?|make (?:it|that|them)|switch|update|set|instead(?: of)?|actually|rather(?: than)?|i meant?|should be"
    "|correction|oops|sorry|wait|[修更]?改[成为到]?|换[成为到]?|应该是|其实|还是|不过|等等|抱歉|不好意思"
)
CORRECTING_WORDS = bounded(_CORRECTING)
CORRECTING = bounded(f"{_CORRECTING}|wrong|^no|not|but|[说写填弄搞打]?错了|不对|不是")
REPLACES = re.compile(r"\b(?:(?:change|set) (?:it|that) to|make (?:it|that)|i meant|should be) |[改换][成为到]|应该是")
IS_WRONG = re.compile(r"(?:是?不对|是?[写说填]?错[了的]| is (?:wrong|incorrect|not right))\W*$")
OR = bounded("or|或者?|还是")
CHANGING = bounded("change|switch|move|swap|replace|upgrade|downgrade|reschedule|update|[改换]")
# Between a slot's name and its value.
BECOMES = r"(?:(?:应该|要)?[修更]?[改换][成为到]|应该是|是|为|: ?| (?:to|is|should be|is actually) )"
GIVES_VALUE = re.compile(BECOMES)
CLAUSE_END = re.compile(
    r"[,;!?。]|\.(?![0-9a-z])| - |\b(?:but|because|so(?= \w)|though)\b" r"|但是?|因为|所以|(?<=[^除为]了)(?!解)"
)
NEGATING_WORD = re.compile(r"\b(?:\w+n't|no|not|never|cannot|cant|dont|wont)\b|[不没别]")
# The "no" of "no make it 3" answers the bot, and denies nothing after it.
OPENING_NO = re.compile(r"^ ?(?:no (?=\W*$|[a-z]+ (?:it|that)\b|it's|i\b)|不对)")
# With a request for another task, these abandon the open task instead of suspending it.
ABANDONS = re.compile(r"\b(?:never ?mind|forget (?:about )?(?:it|that)|instead)\b|算了|不办了|不弄了")
_FILLER = (
    f"{COURTESIES}|{_SUGGESTING}|it's|its|it|is|that's|that|this|be|the|my|a|an|i'd|i'll|i'm|i|like|want|need|take|think"
    "|maybe|about|around|ok|okay|yes|yeah|and|of|them|on|at|for|one|ones|let's|say|go with|here|number|use|prefer"
    f"|我们?|的|就|是|要|想|选|用|大概|左右|在|把|帮|给|一下|了|对|这|它|[{MEASURES}]"
)
FILLER = bounded(_FILLER)
# Beside a value, these leave it as it is.
NEUTRAL = bounded(
    "(?:i|we|you|it|that|there|they|he|she)(?:'(?:s|d|ll|m|re|ve))?|me|us|our|your|am|are|was|were|will|shall|should|can"
    "|could|have|has|got|do|does|to|in|with|as|go|put|get|give|try|pick|choose|book|send|come|make|keep|stick|love|guess"
    "|believe|reckon|suppose|hoping|looking|fine|good|great|perfect|best|better|ideal|lovely|nice|suits?|sounds?|free"
    "|available|convenient|sure|yep|right|alright|only|exactly|sharp|total|altogether|all|really|very|much|also|too|so"
    "|probably|perhaps|preferably|ideally|definitely|hi|hello|hey|cheers|lets|morning|afternoon|evening|night"
    "|if (?:possible|you can)"
    "|一共|总共|方便|合适|有空|时间|在家|应该|可能|好像|觉得|需要|希望|打算|麻烦|[上中下]午|[早晚]上"
    f"|[你您都也还只整有来去到送寄发约订定买拿按为得喽咯啦呗噢亲]|{_FILLER}"
)
# A picture sent by its name, as WeChat's [捂脸] and Slack's :smile: are.
_STICKER = re.compile(r"\[[^\[\]0-9]{1,12}\]|:[a-z_]{2,24}:")
_LEAD_IN = re.compile(
    r"(?:(?:u+m+|u+h+|erm|ok|okay|sure|well|oh|yes|yeah|hi|hello)[,.!] ?|(?:u+m+|u+h+) |嗯+,?|呃+,?|那个,|好的,|哦,)*"
    r"(?:(?:it's|it is|that's|that is|because) (?!not\b)|就是|因为"
    r"|(?:please )?(?:send|ship|deliver|bring) (?:it |them |that )?to |(?:就|请|麻烦)?[寄送发][到往至])?"
)
_TAIL = re.compile(
    r"(?:[ ,]?(?:\bplease|\bthanks|\bthank you|谢谢|就行|就可以了?)|(?<![酒网书贴])吧|[ ,.!。、~]){0,8}$"
)
# Chinese also asks with a last 不 or 没: 能刷卡不.
_TAG_QUESTION = re.compile(r"\w{2}[不没么]\W*$|咋|啥")
_SENTENCE = re.compile(r"(?:[^,;!?。.]|\.(?! ))+[,;!?。. ]*")
_ALSO = re.compile(r"(?:(?:and|also|btw|by the way|oh|另外|还有|对了|顺便问一?下)[ ,]*)+")


def asks(text: str) -> bool:
    return is_question(text) or bool(_TAG_QUESTION.search(text))


def statement_and_question(text: str) -> tuple[Span, Span] | None:
    """The two halves of "4th floor. Can I pay by card?", in whichever order they stand."""
    clauses = [(match.start(), asks(match[0]) or bool(_ALSO.fullmatch(match[0]))) for match in _SENTENCE.finditer(text)]
    turns = [start for (_, before), (start, now) in pairwise(clauses) if before != now]
    if len(turns) != 1:
        return None
    first, second = (0, len(text[: turns[0]].rstrip(" ,;"))), (turns[0], len(text))
    return (second, first) if clauses[0][1] else (first, second)


def asks_why(text: str) -> bool:
    return bool(_WHY.search(text))


def takes_yes_or_no(question: str) -> bool:
    return bool(re.search(r"^(?:any|anything|do|does|is|are|would|have)\b|吗|有没有|是否", question))


def only_steers(text: str) -> bool:
    """Whether the message is only a yes, a no, a greeting or a control phrase."""
    return bool(yes_or_no(text)) or any(says(cue, text) for cue in (SMALL_TALK, STOP, WAIT, DONT_KNOW, WONT_SAY))


def is_noise(text: str) -> bool:
    """No words at all, only a sticker, or Latin letters that cannot be pronounced."""
    letters = re.sub(r"[\W_]", "", _STICKER.sub("", text))
    return not letters or (len(letters) > 4 and bool(re.fullmatch("[b-df-hj-np-tv-xz]+", letters)))


def answer_span(text: str, start: int = 0) -> tuple[int, int]:
    """The span of an answer, without the "um, it's" before it and the "thanks" after."""
    lead = _LEAD_IN.match(text, start)
    start = lead.end() if lead else start
    tail = _TAIL.search(text, start)
    return start, tail.start() if tail else len(text)
