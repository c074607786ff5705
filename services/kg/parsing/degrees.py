"""Finds words of degree, such as "cheaper" or 最重, and the attributes that each may be about."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from botmux.language.phrases import PhraseFinder
from botmux.language.values.found import Span, blanked
from botmux.services.kg.ranking.labels import relation_key
from botmux.services.kg.store.graph import Graph

# What each word of degree is about, likeliest first, and its words for more and for less.
_DEGREES = (
    ("price", "expensive pricey pricier priciest dearer dearest costly 贵", "cheap affordable 便宜 实惠 划算"),
    ("weight", "heavy heavier heaviest 重 沉", "lighter lightest 轻"),
    ("height", "tall 高", "矮"),
    ("length duration height", "long 长 久", "short 短"),
    ("size area capacity", "big bigger biggest large larger largest 大", "small 小"),
    ("width", "wide wider widest 宽", "narrow 窄"),
    ("thickness", "thick 厚", "thin thinner thinnest 薄"),
    ("brightness", "bright 亮", "dimmer dimmest 暗"),
    ("power", "powerful 费电 耗电", "省电"),
    ("speed", "fast quick 快", "slow 慢"),
    ("distance", "far farther farthest 远", "near close closer closest 近"),
    ("date", "new recent later latest 新 晚", "old earlier earliest 早 老 旧"),
    ("age", "old 老", "young 年轻"),
    ("rating", "best better top 好", "worst worse 差"),
    ("", "high great most more maximum 多", "low few least less minimum 低 少"),
)
_MEANINGS: dict[str, list[tuple[str, int]]] = {}
for _about, _more, _less in _DEGREES:
    for _sign, _words in ((1, _more), (-1, _less)):
        for _word in _words.split():
            _MEANINGS.setdefault(_word, []).extend((attribute, _sign) for attribute in _about.split() or [""])
_ENGLISH = "|".join(sorted((word for word in _MEANINGS if word.isascii()), key=lambda word: -len(word)))
_CHINESE = "|".join(word for word in _MEANINGS if not word.isascii())
_DEGREE = re.compile(
    rf"\b(?:(most|least|more|less) )?({_ENGLISH})(est|er)?\b|(最|更|比较|较)?({_CHINESE})(?!少)(?:一?[点些])?"
)
_ENDS_DEGREE = re.compile(r"$|\W|[的吗呢啊呀是还]")


@dataclass(frozen=True, slots=True)
class Degree:
    """Such a word as "cheaper" or 最重."""

    span: Span
    superlative: bool
    # The attributes that it may be about, each with 1 for more and -1 for less.
    meanings: Sequence[tuple[str, int]]


def _find_degree(text: str) -> Degree | None:
    for match in _DEGREE.finditer(text):
        word, modifier = match[2] or match[5], match[1] or match[4]
        if match[5] and not modifier and not _ENDS_DEGREE.match(text, match.end()):
            continue  # The 重 of 重量.
        if match[0] == "最近" and not _ENDS_DEGREE.match(text, match.end()):
            continue  # "Lately", not "nearest".
        graded = modifier or match[3] or match[5] or re.search("(?:er|st|more|less|mum|top|worse)$", word)
        if graded:
            flip = -1 if modifier in ("least", "less") else 1
            superlative = modifier in ("most", "least", "最") or match[0].endswith(("st", "mum", "top"))
            return Degree(match.span(), superlative, [(about, sign * flip) for about, sign in _MEANINGS[word]])
    return None


class Degrees:
    """Finds a word of degree, but not one that is part of a relation's name, as in "minimum order"."""

    def __init__(self, graph: Graph) -> None:
        names = (relation_key(relation.name) for relation in graph.relations if relation.dimensions)
        self._names = PhraseFinder([name for name in names if (found := _find_degree(name)) and found.superlative])

    def find(self, text: str) -> Degree | None:
        found = _find_degree(text)
        names = [hit[1:] for hit in self._names.longest(text)] if found else ()
        return _find_degree(blanked(text, names)) if names else found
