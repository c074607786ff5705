"""Recognises yes and no, and other messages that consist of one fixed phrase."""

import re

from botmux.language.detection import HAN
from botmux.language.lexicon.stop_words import word_set

# As a table's cell spells them.
TRUE_VALUES = word_set("yes y true 是 有 支持 可以 ✓ √")
FALSE_VALUES = word_set("no n false 否 不是 无 没有 不支持 不可以 ✗ ×")
COURTESIES = (
    "please|pls|thanks|thank you|thx|u+m+|u+h+|erm|hm+|oh|well|actually|just|sorry|then|now"
    "|谢谢你?|麻烦你?了?|请|嗯|呃|哦|噢|那个|那就|那|吧|啊|呀|呢|哈|啦|嘛|哎"
)
_YES = (
    "yes|yeah|yep|yup|ya|y|ok|okay|sure|correct|right|confirm(?:ed)?|go ahead|go on|go for it|do it|do|proceed|continue"
    "|fine|good|great|perfect|absolutely|definitely|of course|alright|all right|no problem|why not"
    "|i do|i am(?! [a-z])|i agree|certainly|当然"
    "|i confirm|(?:that's|thats|that is|it's|it is|looks|sounds|all) (?:all )?(?:right|correct|fine|good|great|ok|it)"
    "|是的?|对的?|好的?|好嘞|行|可以的?|确认|确定|没错|没问题|无误|正确|同意|要的?|需要|有的?|嗯嗯|继续|办理|提交|就这样"
)
_NO = (
    "no|nope|nah|n|not really|not now|not yet|not quite|(?:i )?(?:don't|dont|do not)|no need|wrong|incorrect"
    "|(?:that's|thats|that is|it's|it is) (?:wrong|not right|not correct|incorrect)|not right|not correct"
    "|(?:absolutely|definitely|certainly|of course|i'd rather|rather|better|i think|i'm|i am) not"
    "|probably not|no way|never|not at all"
    "|(?:yeah|ok|okay),? no(?! problem)|i don't think so|(?:当然|肯定|绝对|还是|暂时)不[是行要用]?了?|不必了?|免了"
    "|不[是对行要用好]?了?|不需要了?|不可以|不正确|不同意|否|没有|错了?|有误|先不用?"
)
_DOUBLE_NEGATIVE = re.compile("(?:不是|没有)[不没](?!是)")
_LONGEST_CUE = 60


def whole_message(words: str, around: str = COURTESIES) -> re.Pattern[str]:
    """A pattern for `says`: these words, with nothing but punctuation and the words of `around` beside them."""
    end = r"(?![a-z'])[\W_]*"
    extra = f"(?:(?:{around}){end}){{0,4}}"
    return re.compile(rf"[\W_]*{extra}(?:(?:{words}){end}{extra}){{1,6}}$")


_AGREES, _REFUSES = whole_message(_YES), whole_message(_NO)


def says(cue: re.Pattern[str], text: str) -> bool:
    return len(text) <= _LONGEST_CUE and bool(cue.match(text))


def yes_or_no(text: str) -> str:
    """Returns "yes" or "no" for a message that says only that, and otherwise "". "Ok?" is neither."""
    if "?" in text or _DOUBLE_NEGATIVE.search(text):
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
