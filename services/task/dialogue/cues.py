"""Dialogue-control phrases, such as stop, repeat and skip, in folded Chinese and English."""

import re

from botmux.language.lexicon.yes_no import COURTESIES, says, whole_message, yes_or_no
from botmux.language.values.found import bounded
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
    "wait|hold on|hang on|(?:give me |one |a )+(?:moment|second|sec|minute)|let me (?:check|see|look|think|find it)"
    "|等等|等我?一?[下会]儿?|稍等(?:一下)?|我[看找查想](?:[看找查想]|一下)"
)
DONT_KNOW = whole_message(
    "(?:i )?(?:don't|dont|do not|can't|cannot) (?:know|remember|have|find)(?: it| one| that)?|no idea|(?:i'm )?not sure"
    "|i forgot|我?不(?:知道|记得|清楚)了?|我?忘记?了|我?找不到了?"
)
SKIP = whole_message(
    "skip(?: it| that| this)?|any|whatever|whichever|default|(?:it )?doesn't matter|you choose"
    "|跳过|随便|都行|都可以|无所谓|默认"
)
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
CORRECTING = bounded(
    "change[d]?|make (?:it|that|them)|switch|update|set|instead(?: of)?|actually|rather(?: than)?|i meant?|should be"
    "|correction|oops|sorry|wait|wrong|^no|not|but"
    "|[修更]?改[成为到]?|换[成为到]?|应该是|[说写填弄搞打]?错了|不对|不是|其实|还是|不过|等等"
)
# With a request for another task, these abandon the open task instead of suspending it.
ABANDONS = re.compile(r"\b(?:never ?mind|forget (?:about )?(?:it|that)|instead)\b|算了|不办了|不弄了")
FILLER = bounded(
    f"{COURTESIES}|{_SUGGESTING}|it's|its|it|is|that's|that|this|be|the|my|a|an|i'd|i'll|i'm|i|like|want|need|take|think"
    "|maybe|about|around|ok|okay|yes|yeah|and|of|them|on|at|for|one|ones|let's|say|go with|here|number|use|prefer"
    f"|我们?|的|就|是|要|想|选|用|大概|左右|在|把|帮|给|一下|了|对|这|它|[{MEASURES}]"
)
_LEAD_IN = re.compile(
    r"(?:(?:u+m+|u+h+|erm|ok|okay|sure|well|oh)[,.!] ?|(?:u+m+|u+h+) |嗯+,?|呃+,?|那个,|好的,|哦,)*"
    r"(?:(?:my name is|i'm called|call me|it's|it is|that's|that is|because) (?!not\b)|我叫|就是|因为"
    r"|(?:please )?(?:send|ship|deliver|bring) (?:it |them |that )?to |(?:就|请|麻烦)?[寄送发][到往至])?"
)
_TAIL = re.compile(
    r"(?:[ ,]?(?:\bplease|\bthanks|\bthank you|谢谢|就行|就可以了?)|(?<![酒网书贴])吧|[ ,.!。、~]){0,8}$"
)


def asks_why(text: str) -> bool:
    return bool(_WHY.search(text))


def takes_yes_or_no(question: str) -> bool:
    return bool(re.search(r"^(?:any|anything|do|does|is|are|would|have)\b|吗|有没有|是否", question))


def only_steers(text: str) -> bool:
    """Whether the message is only a yes, a no, a greeting or a control phrase."""
    return bool(yes_or_no(text)) or any(says(cue, text) for cue in (SMALL_TALK, STOP, WAIT, DONT_KNOW))


def is_noise(text: str) -> bool:
    """No words at all, or Latin letters that cannot be pronounced."""
    letters = re.sub(r"[\W_]", "", text)
    return not letters or (len(letters) > 4 and bool(re.fullmatch("[b-df-hj-np-tv-xz]+", letters)))


def answer_span(text: str, start: int = 0) -> tuple[int, int]:
    """The span of an answer, without the "um, it's" before it and the "thanks" after."""
    lead = _LEAD_IN.match(text, start)
    start = lead.end() if lead else start
    tail = _TAIL.search(text, start)
    return start, tail.start() if tail else len(text)
