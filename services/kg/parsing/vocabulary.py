"""What the bot knows of words before it sees any content: how telling each is, its stem, and its vector."""

import math
import re
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from botmux.language.detection import HAN
from botmux.runtime.release.files import Floats, read_array, read_json

DATA = Path(__file__).parents[1] / "data"
LIGHT_WEIGHT = 0.15
_FUNCTION = """
a an the of to in on at for by with from as into about and or is are was were be been being am do does did has have had
what which who whom whose when where how it its this that these those there they them their he she him his her i me my
we our you your can could would will should may please s so then any some much many get got up out tell know
的 了 是 在 有 和 与 及 或 吗 呢 啊 呀 吧 嘛 么 啦 哦 哈 什么 啥 哪 哪个 哪些 哪里 哪儿 哪种 哪位 哪家 哪款 谁 多少 几
几个 多 怎么 怎样 怎么样 如何 这 那 这个 那个 这些 那些 这种 这款 那款 这家 个 种 些 它 他 她 它们 他们 我 你 您 我们
你们 都 被 把 由 从 于 为 给 对 向 着 过 得 之 其 所 就 也 来 去 到 一个 一下 一 请 请问 知道 告诉 是不是 有没有 是否
或者 何 那么 来着 什么样 有何 多大 多久 何时
"""
_LIGHT = """
main primary major exact exactly current currently now total usually really just also name named called like need want
one ones come comes go goes use give show list find say look thing things all each else other same info information
compare comparison difference between both
主要 具体 现在 目前 当前 现任 一共 总共 共 共有 大概 大约 一般 通常 常见 到底 究竟 相关 有关 关于 叫 叫做 名字 时候
地方 东西 方面 可以 能 能够 会 要 需要 想 还 还有 又 用 做 说 算 进行 属于 位于 中 里 上 下 以 本 部 款 家 位 座 条 首
所有 全部 其他 别的 查 查询 看 对比 区别 分别 各
"""
_FIXED = dict.fromkeys(_LIGHT.split(), LIGHT_WEIGHT) | dict.fromkeys(_FUNCTION.split(), 0.0)
_ENDING = re.compile(r"(?<=[a-z]{3})(?:ing|ed|er|or|e)$")
_PLURAL = re.compile(r"(?<=[a-z]{2}[a-rt-z])s$|'s$")
_PLURAL_STEM = re.compile(r"(?<=[a-z]{2})ie$|(?:(?<=x)|(?<=ch|sh|ss))e$")
_CACHED_WORDS = 20_000


@lru_cache(_CACHED_WORDS)
def singular(unit: str) -> str:
    """One spelling for a noun, its plural and its possessive. It need not be a word: movie and movies give movy."""
    return _PLURAL_STEM.sub(lambda match: "y" * (match[0] == "ie"), _PLURAL.sub("", unit))


@lru_cache(_CACHED_WORDS)
def stem(unit: str) -> str:
    """One spelling for direct, directed and directors."""
    return _ENDING.sub("", singular(unit))


def unit_length(vectors: Floats) -> Floats:
    scaled: Floats = vectors / (np.sqrt((vectors * vectors).sum(-1, keepdims=True)) + 1e-9)
    return scaled


class Vocabulary:
    """The vectors are written by scripts/train_graph_words.py. Chinese and English share one space."""

    def __init__(self) -> None:
        chinese, english, others = read_json(DATA / "words.json")
        self._rows = {word: row for row, word in enumerate(chinese + english + others)}
        self._ranks = [*range(len(chinese)), *range(len(english)), *[len(english)] * len(others)]
        self._vectors = read_array(DATA, "word_vectors")
        self.size: int = self._vectors.shape[1]
        self.weight = lru_cache(_CACHED_WORDS)(self._weight)
        self.vector = lru_cache(_CACHED_WORDS // 4)(self._vector)

    def _row(self, word: str) -> int | None:
        forms = (word, _PLURAL.sub("", word), singular(word), stem(word), stem(word) + "e")
        return next((self._rows[form] for form in forms if form in self._rows), None)

    def __contains__(self, word: str) -> bool:
        return word in self._rows or (word.isascii() and self._row(word) is not None)

    def _weight(self, word: str) -> float:
        """From 0 for a function word to 1 for a rare one."""
        fixed = _FIXED.get(word.removesuffix("'s"))
        if fixed is not None:
            return fixed
        row = self._rows.get(word)
        return 1.0 if row is None else min(1.0, math.log(self._ranks[row] + 50) / 10)

    def _vector(self, word: str) -> Floats:
        """A Chinese word is mixed with its characters, which stand in for it where it is not known."""
        row = self._rows.get(word) if HAN.match(word) else self._row(word)
        vector = np.zeros(self.size, np.float32) if row is None else unit_length(self._vectors[row].astype(np.float32))
        if len(word) > 1 and HAN.match(word):
            vector = unit_length(vector + 0.6 * unit_length(self.vectors(word).sum(0)))
        return vector

    def vectors(self, words: Sequence[str]) -> Floats:
        return np.array([self.vector(word) for word in words], np.float32).reshape(len(words), self.size)


@cache
def vocabulary() -> Vocabulary:
    return Vocabulary()
