"""The words with which people steer a conversation, in folded Chinese and English."""

import re

from botmux.language.detection import HAN
from botmux.services.task.slots.found import bounded
from botmux.services.task.slots.numbers import MEASURES

_POLITE = (
    "please|pls|thanks|thank you|thx|u+m+|u+h+|erm|hm+|oh|well|actually|just|sorry|then|now"
    "|谢谢你?|麻烦你?了?|请|嗯|呃|哦|噢|那个|那就|那|吧|啊|呀|呢|哈|啦|嘛|哎"
)
_YES = (
    "yes|yeah|yep|yup|ya|y|ok|okay|sure|correct|right|confirm(?:ed)?|go ahead|go on|go for it|do it|do|proceed|continue"
    "|fine|good|great|perfect|absolutely|definitely|of course|alright|all right|no problem|why not|i do|i am|i agree"
    "|i confirm|(?:that's|thats|that is|it's|it is|looks|sounds|all) (?:all )?(?:right|correct|fine|good|great|ok|it)"
    "|是的?|对的?|好的?|好嘞|行|可以的?|确认|确定|没错|没问题|无误|正确|同意|要的?|需要|有的?|嗯嗯|继续|办理|提交|就这样"
)
_NO = (
    "no|nope|nah|n|not really|not now|not yet|not quite|(?:i )?(?:don't|dont|do not)|no need|wrong|incorrect"
    "|(?:that's|thats|that is|it's|it is) (?:wrong|not right|not correct|incorrect)|not right|not correct"
    "|不[是对行要用好]?了?|不需要了?|不可以|不正确|不同意|否|没有|错了?|有误|先不用?"
)
_STOP = (
    "(?:cancel|stop|quit|exit|abort|forget|drop|leave|scrap)(?: about)?(?: (?:it|that|this|everything|all))?"
    "|never ?mind|nvm|(?:i|i've|i have) changed my mind|i give up|don't bother"
    "|(?:i want|i'd like|let's) (?:to )?(?:stop|cancel|quit)"
    "|(?:还是)?算了|我?要?(?:取消|退出|停止?|放弃)(?:办理|操作)?了?|我?先?(?:不想?|别)(?:办理?|弄|搞|继续)了?|我?不[要用]了|下次再说"
)
_EDGE = r"[\W_]*"
_FEW = "{1,6}"


def _whole(words: str, around: str = _POLITE) -> re.Pattern[str]:
    """A message that is these words and nothing but politeness beside."""
    extra = f"(?:(?:{around})(?![a-z']){_EDGE}){{0,4}}"
    return re.compile(f"{_EDGE}{extra}(?:(?:{words})(?![a-z']){_EDGE}{extra}){_FEW}$")


_LONGEST_CUE = 60
_AGREES = _whole(_YES)
_REFUSES = _whole(_NO)
STOP = _whole(_STOP, f"{_POLITE}|no|ok|okay|不|好的?")
RETRY = _whole("(?:try|do it)(?: it)? again|retry|again|再试(?:一[次下]|试)?|重试|再来一次", f"{_POLITE}|yes|ok|好的?")
START_OVER = _whole("(?:let's )?start (?:over|again)|restart|重新(?:开始|来|填写?)|从头(?:开始|来)|重来")
REPEAT = _whole(
    "what|huh|pardon|come again|(?:(?:can|could) you )?(?:repeat(?: that| the question)?|say (?:that|it) again)"
    "|where were we|(?:let's )?(?:go on|continue|carry on)|什么|啥|再说一[遍次]|重复一[遍下]|没听清楚?|继续|说到哪了"
)
WAIT = _whole(
    "wait|hold on|hang on|(?:give me |one |a )+(?:moment|second|sec|minute)|let me (?:check|see|look|think|find it)"
    "|等等|等我?一?[下会]儿?|稍等(?:一下)?|我[看找查想](?:[看找查想]|一下)"
)
DONT_KNOW = _whole(
    "(?:i )?(?:don't|dont|do not|can't|cannot) (?:know|remember|have|find)(?: it| one| that)?|no idea|(?:i'm )?not sure"
    "|i forgot|我?不(?:知道|记得|清楚)了?|我?忘记?了|我?找不到了?"
)
SKIP = _whole(
    "skip(?: it| that| this)?|any|whatever|whichever|default|(?:it )?doesn't matter|you choose"
    "|跳过|随便|都行|都可以|无所谓|默认"
)
NOTHING = _whole("nothing|none|没有了?|不用改了?|都不用?改")
OPTIONS = _whole(
    "what (?:are (?:the|my) (?:options|choices)|can i (?:choose|pick)(?: from)?|do you have)|options|which ones"
    "|都?有(?:哪些|什么)(?:选项|选择|可以?选的?)?|可以选(?:哪些|什么)"
)
SMALL_TALK = _whole("hi|hello|hey|there|thanks|thank you|bye|lol|haha|help|你好|您好|在吗|谢谢|再见|哈哈|嗯|帮助")
_WHY = re.compile(
    r"^(?:but |and )?(?:why|how come|what for)\W*$|\bwhy\b.{0,20}\b(?:need|ask|asking|want|have to|should i|must i)\b"
    r"|\bwhat\b.{0,20}\b(?:need|want|is (?:that|this|it))\b.{0,30}\bfor\W*$"
    r"|^(?:为什么|为啥|干嘛)[呢啊呀]?\W*$|(?:为什么|为啥|为何|干嘛|凭什么)还?(?:要|需要|问|得|非)"
    r"|[要问].{0,8}(?:干什么|干嘛|做什么|干啥|有什么用)"
)
_QUESTION = re.compile(
    r"\?|^(?:(?:and|but|so|also|oh|ok|wait|sorry|first|hey|hi)\W+)*"
    r"(?:what|what's|whats|who|who's|where|where's|when|why|how|which"
    r"|(?:can|could|do|does|did|is|are|will|would|should|may) (?:i|you|it|we|they|there|my|your|the|this|that))\b"
    r"|\b(?:by the way|btw|tell me|(?:want|like|need) to (?:know|ask)|i wonder|a question)\b"
    r"|吗|呢\W*$|什么|怎么|怎样|如何|为啥|谁|哪|多少|多久|几[点天个号时]|是否|([\u4e00-\u9fff])[不没]\1"
    r"|^对了|请问|想(?:问|了解|知道|咨询)|问一?下|告诉我"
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
# Beside a request for another task, this gives the open one up.
ABANDONS = re.compile(r"\b(?:never ?mind|forget (?:about )?(?:it|that)|instead)\b|算了|不办了|不弄了")
NEGATED = re.compile(r"(?:\b(?:not|instead of|rather than)(?: (?:to|on|at|for|the))?|不是|不要|别|不[寄送去发]到?) ?$")
NEGATION = re.compile(r"\b(?:not|no|never|dont|cant|cannot|wont)\b|n't|[不没别]")
FILLER = bounded(
    f"{_POLITE}|{_SUGGESTING}|it's|its|it|is|that's|that|this|be|the|my|a|an|i'd|i'll|i'm|i|like|want|need|take|think"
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
# Words that are in every task's examples, and so say nothing of which task a clause is about.
COMMON = frozenset(
    "i i'd i'm me my we you your it this that the a an to of for in on at and is be can could would will do please want"  # noqa: SIM905
    " need like have get don't not 我 你 们 的 了 要 想 帮 给 把 请 一 下 个 这 那 是 吧 啊 呀 吗 呢 不".split()
)


def says(cue: re.Pattern[str], text: str) -> bool:
    return len(text) <= _LONGEST_CUE and bool(cue.match(text))


def yes_or_no(text: str) -> str:
    """ "yes", "no", or empty for anything more or less than a plain one. "Ok?" is neither."""
    if "?" in text:
        return ""
    return "yes" if says(_AGREES, text) else "no" if says(_REFUSES, text) else ""


def opening_word(text: str) -> tuple[str, str]:
    """The "yes" or "no" that a longer message begins with, and the rest of it."""
    for end in range(min(len(text), 24), 0, -1):
        head, rest = text[:end], text[end:]
        if not rest[:1].isalnum() or HAN.match(rest):
            word = yes_or_no(head)
            if word == "yes" or (word and not (head[-1].isalnum() and rest[:1].isalnum()) and head[-1] != " "):
                return word, rest.strip()
    return "", text


def asks_why(text: str) -> bool:
    return bool(_WHY.search(text))


def is_question(text: str) -> bool:
    return bool(_QUESTION.search(text))


def takes_yes_or_no(question: str) -> bool:
    return bool(re.search(r"^(?:any|anything|do|does|is|are|would|have)\b|吗|有没有|是否", question))


def only_steers(text: str) -> bool:
    """A yes, a no, a greeting: words that ask for nothing."""
    return bool(yes_or_no(text)) or any(says(cue, text) for cue in (SMALL_TALK, STOP, WAIT, DONT_KNOW))


def is_noise(text: str) -> bool:
    """No words at all, or Latin letters that cannot be pronounced."""
    letters = re.sub(r"[\W_]", "", text)
    return not letters or (len(letters) > 4 and bool(re.fullmatch("[b-df-hj-np-tv-xz]+", letters)))


def core(text: str, start: int = 0) -> tuple[int, int]:
    """Where an answer stands, without the "um, it's" before it and the "thanks" after."""
    lead = _LEAD_IN.match(text, start)
    start = lead.end() if lead else start
    tail = _TAIL.search(text, start)
    return start, tail.start() if tail else len(text)
