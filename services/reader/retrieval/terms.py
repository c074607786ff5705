"""Keys and terms: the forms in which questions and passages are compared.

A key is folded text in which each spelled word is stemmed and has a space on either side, and punctuation is "|".
Whether a text holds a word is then a substring test in both languages, and Chinese passages need no segmenting.
"""

import itertools
import re
from functools import lru_cache

from botmux.language.detection import HAN_RANGE
from botmux.language.stemming import stem

_PIECE = re.compile(rf"([{HAN_RANGE}]+)|(\d+(?:\.\d+)+|[^\W_{HAN_RANGE}]+)(?:'[a-z]+)?|[,.;:!?。、|]")
# People leave this hyphen out: wi-fi, e-mail.
_PREFIX = re.compile(r"(?<![a-z-])([a-z]{1,2})-(?=[a-z]{2})")
_UNIT = re.compile(r" [^ ]+ |.")
_FORMS = """
become/became begin/began/begun break/broke/broken bring/brought build/built buy/bought catch/caught child/children
choose/chose/chosen come/came die/died/death draw/drew/drawn drive/drove/driven fall/fell/fallen fight/fought
foot/feet forget/forgot/forgotten freeze/froze/frozen get/got/gotten give/gave/given go/went/gone grow/grew/grown
hold/held keep/kept know/knew/known lead/led lose/lost make/made man/men mean/meant meet/met pay/paid rise/rose/risen
run/ran say/said see/saw/seen sell/sold send/sent sing/sang/sung speak/spoke/spoken spend/spent steal/stole/stolen
stick/stuck take/took/taken teach/taught tell/told think/thought throw/threw/thrown wear/wore/worn win/won woman/women
write/wrote/written
"""
# What the stemmer does not bring together.
_IRREGULAR = {form: forms.split("/")[0] for forms in _FORMS.split() for form in forms.split("/")}


@lru_cache(maxsize=2**16)
def _stem(word: str) -> str:
    return f" {stem(_IRREGULAR.get(word, word))} "


def key_of(folded: str) -> str:
    pieces = _PIECE.findall(_PREFIX.sub(r"\1", folded) if "-" in folded else folded)
    return "".join(han or (_stem(word) if word else "|") for han, word in pieces)


_FUNCTION_WORDS = """
a about also am an and any are as at be been being but by can could did do does for from had has have he her him his
how i if in into is it its many may me much must my of on or our please shall she should so some than that the their
them then there these they this those to us was we were what when where which who whom whose why will with would you
your
的 了 是 在 有 和 与 及 或 被 把 于 为 吗 呢 吧 啊 呀 么 我 你 您 他 她 它 这 那 个 该 其 之 也 都
就 还 又 要 会 能 请 所 由 对 从 哪 谁 啥 几 何 什么 怎么 怎样 怎么样 怎么办 如何 为什么 为何 哪里 哪儿
哪个 哪些 哪一 哪种 哪位 哪年 哪一年 多少 多久 多长 多大 何时 何处 何种 何人 时候 什么样 是否 可以 能否 能不能
是不是 有没有 一个 一下 这个 那个 我们 他们 它们 请问 需要 应该 几个
"""
FUNCTION_WORDS = frozenset(map(key_of, _FUNCTION_WORDS.split()))
# These say little, though a few pages of documents may hold them seldom or never.
_LIGHT_WORDS = """
again all anything back come down ever get give go happen hello help hey just keep kind know let like make need no not
now off ok one other out over possible put really right something sort still take tell thank thing try type up use
very want way well yes
知道 告诉 想 自己 一般 大概 到底 一共 总共 现在 帮 给 说 做 用 去 来 弄 好 很 不 没 没有 东西 具体 主要 才
得 着 过 下
"""
LIGHT_WORDS = frozenset(map(key_of, _LIGHT_WORDS.split()))


def units_of(key: str) -> list[str]:
    """The key's Chinese characters, stems and breaks."""
    return _UNIT.findall(key)


def terms_of(key: str) -> list[str]:
    """What is indexed: Chinese characters and stems, but for function words, and each two that stand together."""
    units = units_of(key)
    singles = [unit for unit in units if unit != "|" and unit not in FUNCTION_WORDS]
    pairs = [
        first + second
        for first, second in itertools.pairwise(units)
        if first != "|" != second
        and (len(first) == len(second) == 1 or (first not in FUNCTION_WORDS and second not in FUNCTION_WORDS))
    ]
    return singles + pairs
