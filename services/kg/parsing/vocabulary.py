"""The shipped general vocabulary: an IDF-like weight and a vector for each word."""

import math
from functools import cache, lru_cache
from pathlib import Path

from botmux.language.detection import HAN
from botmux.language.embeddings import EmbeddingTable, unit_rows
from botmux.language.lexicon.stop_words import FUNCTION_WORDS, LIGHT_WORDS, word_set
from botmux.language.stemming import singular, stem, without_s
from botmux.runtime.release.files import Floats, read_array, read_json

DATA = Path(__file__).parents[1] / "data"
LIGHT_WEIGHT = 0.15
_FUNCTION = FUNCTION_WORDS | word_set("""
get got know out s tell up 一 些 你们 到 去 向 告诉 哈 哦 哪家 哪款 啦 嘛 多 得 或者 有何 来 来着 着 知道 种 给 过
这些 这家 这款 这种 那么 那些 那款
""")
_LIGHT = LIGHT_WORDS | word_set("""
also between both called comes compare comparison current currently difference each else exact exactly find goes info
information list look main major name named ones primary same say show things total usually 上 中 以 会 位 位于 全部
共 共有 关于 其他 分别 别的 区别 又 叫 叫做 可以 各 名字 地方 大约 家 对比 属于 常见 座 当前 所有 方面 时候 有关 本 条
查 查询 款 现任 目前 相关 看 究竟 算 能 能够 要 还 还有 进行 通常 部 里 需要 首
""")
_FIXED = dict.fromkeys(_LIGHT, LIGHT_WEIGHT) | dict.fromkeys(_FUNCTION, 0.0)
_CACHED_WORDS = 20_000


class GeneralVocabulary(EmbeddingTable):
    """The vectors are written by scripts/train_graph_words.py. Chinese and English share one space."""

    def __init__(self) -> None:
        chinese, english, others = read_json(DATA / "words.json")
        self._rows = {word: row for row, word in enumerate(chinese + english + others)}
        self._ranks = [*range(len(chinese)), *range(len(english)), *[len(english)] * len(others)]
        super().__init__(read_array(DATA, "word_vectors"), _CACHED_WORDS // 4)
        self.weight = lru_cache(_CACHED_WORDS)(self._weight)

    def _rows_of(self, text: str) -> list[int]:
        forms = (text,) if HAN.match(text) else (text, without_s(text), singular(text), stem(text), stem(text) + "e")
        return [self._rows[form] for form in forms if form in self._rows][:1]

    def __contains__(self, word: str) -> bool:
        return word in self._rows or (word.isascii() and bool(self._rows_of(word)))

    def _weight(self, word: str) -> float:
        """From 0 for a function word to 1 for a rare one."""
        fixed = _FIXED.get(word.removesuffix("'s"))
        if fixed is not None:
            return fixed
        row = self._rows.get(word)
        return 1.0 if row is None else min(1.0, math.log(self._ranks[row] + 50) / 10)

    def _vector(self, text: str) -> Floats:
        """A Chinese word is mixed with its characters, which stand in for it if it is out of vocabulary."""
        vector = super()._vector(text)
        return (
            unit_rows(vector + 0.6 * unit_rows(self.of(text).sum(0))) if len(text) > 1 and HAN.match(text) else vector
        )


@cache
def vocabulary() -> GeneralVocabulary:
    return GeneralVocabulary()
