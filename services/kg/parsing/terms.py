"""Reads the terms of a filter, superlative or comparison: bounds, words of degree, and the relations that they mean."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from math import exp, inf, nextafter

import numpy as np

from botmux.language.phrases import PhraseFinder
from botmux.language.stemming import stem
from botmux.language.values.found import Span, blanked
from botmux.language.values.quantities import DATE, PLAIN, Quantity, find_quantities
from botmux.services.kg.parsing.question import ParsedQuestion, Parser
from botmux.services.kg.parsing.vocabulary import LIGHT_WEIGHT, vocabulary
from botmux.services.kg.ranking.labels import COVERED, CUED, RelationLabels, relation_key
from botmux.services.kg.ranking.ranker import PathRanker
from botmux.services.kg.store.graph import Graph, RelationPath, main_price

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

_BEFORE = {
    "<": r"under|below|(?:less|fewer|lower) than|before|earlier than|<|低于|小于|少于|不到|不足|早于",
    "<=": r"at most|up to|within|no more than|not more than|not over|max|<=|≤|不超过|不高于|不大于|不多于|最多|至多",
    ">": r"over|above|(?:more|greater|higher) than|after|later than|exceeds?|>|高于|大于|多于|超过|晚于",
    ">=": r"at least|no less than|not less than|since|>=|≥|不低于|不少于|不小于|至少|最少",
}
_AFTER = {
    "<": r"[以之]?前",
    "<=": r"or (?:less|under|below|fewer|lower|cheaper)|and under|[及或]?以[下内]|之内|内",
    ">": r"[以之]?后",
    ">=": r"or (?:more|over|above|higher|longer)|and (?:over|up|above)|[及或]?以上",
}
_BEFORE_PATTERNS = [(sign, re.compile(rf"(?<![a-z])(?:{words}) ?$")) for sign, words in _BEFORE.items()]
_AFTER_PATTERNS = [(sign, re.compile(rf" ?(?:{words})")) for sign, words in _AFTER.items()]
RANGE = re.compile(r" ?(?:to|and|[-–—~]|到|至|和) ?")
# A number whose dots may part its thousands.
DOTTED = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?:\.\d{3})+(?!\d)")
_ANYTHING = """
product item thing anything something option model sell stock offer available kind type than versus vs
产品 商品 款式 型号 卖 列出 推荐 比 比较 相比 还是 跟 之间 更 一款 几款 几种 几家 几部 哪一款 哪一个 哪几 一种 一家
店里 这里
"""
_GENERIC = frozenset(map(stem, _ANYTHING.split())) | {"what", "whats", "ur", "u", "pls", "hi", "hello", "你好"}
# The confidence of a parse that accounts for every word, and the doubt that a vague word adds.
CERTAIN, _VAGUE = 0.97, 0.04
_LIKE_NOUN, _SYNONYM = 0.6, 0.9


@dataclass(frozen=True, slots=True)
class Degree:
    """Such a word as "cheaper" or 最重."""

    span: Span
    superlative: bool
    # The attributes that it may be about, each with 1 for more and -1 for less.
    meanings: Sequence[tuple[str, int]]


@dataclass(frozen=True, slots=True)
class Bound:
    span: Span
    # Both are included.
    low: float
    high: float
    dimension: str

    def admits(self, value: float) -> bool:
        return self.low <= value <= self.high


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


def bound_of(sign: str, quantity: Quantity, span: Span) -> Bound:
    low = high = quantity.value
    if quantity.dimension == DATE and low == int(low):
        high += 0.9999  # "After 2020" begins when that year ends.
    limits = {"<": (-inf, nextafter(low, -inf)), "<=": (-inf, high), ">": (nextafter(high, inf), inf), ">=": (low, inf)}
    return Bound(span, *limits[sign], quantity.dimension)


def with_plain_dashes(text: str) -> str:
    """In "$150-$180" the second sign would be read as the first number's unit."""
    return re.sub(r"-(?=[$¥€£])", "~", text)


def find_bounds(text: str) -> list[Bound]:
    text = with_plain_dashes(text)
    bounds: list[Bound] = []
    quantities = [
        replace(q, value=round(q.value * 1000)) if q.dimension == "euro" and DOTTED.search(text, q.start, q.end) else q
        for q in find_quantities(text)
    ]
    for quantity, following in zip(quantities, [*quantities[1:], None], strict=False):
        if bounds and quantity.start < bounds[-1].span[1]:
            continue
        before = [(m.start(), sign) for sign, p in _BEFORE_PATTERNS if (m := p.search(text, 0, quantity.start))]
        after = [(m.end(), sign) for sign, p in _AFTER_PATTERNS if (m := p.match(text, quantity.end))]
        if before:
            bounds.append(bound_of(min(before)[1], quantity, (min(before)[0], quantity.end)))
        elif after:
            bounds.append(bound_of(max(after)[1], quantity, (quantity.start, max(after)[0])))
        elif following and RANGE.fullmatch(text, quantity.end, following.start):
            # In "20 to 50 dollars" the unit is said once.
            ends = [
                q.value * (1 if q.dimension else other.size)
                for q, other in ((quantity, following), (following, quantity))
            ]
            bounds.append(
                Bound((quantity.start, following.end), min(ends), max(ends), quantity.dimension or following.dimension)
            )
    return bounds


class Remainder:
    """The words left after entities, bounds and degrees are removed. A valid parse consumes them all as relations."""

    def __init__(self, ranker: PathRanker, text: str) -> None:
        self._graph: Graph = ranker.graph
        self._labels: RelationLabels = ranker.labels
        self._parser: Parser = ranker.parser
        self._taught = ranker.phrasing.words
        self.question: ParsedQuestion = ranker.parser.parse(ranker.parser.rewriter.rewrite(text))
        self.open = {
            at
            for at, word in enumerate(self.question.stems)
            if self.question.weights[at] > LIGHT_WEIGHT and word not in _GENERIC
        }
        self._optional = {at for at in self.open if self.question.stems[at] in ranker.phrasing.familiar}
        self._doubt = _VAGUE * (int((self.question.weights > 0).sum()) - len(self.open))

    @property
    def confidence(self) -> float:
        """Falls with each word that is left over, or that only resembles what it was taken for."""
        return CERTAIN * exp(-self._doubt - sum(_VAGUE if at in self._optional else 1.1 for at in self.open))

    @property
    def left_over(self) -> int:
        return len(self.open - self._optional)

    @property
    def is_consumed(self) -> bool:
        return self.open <= self._optional

    @property
    def is_blank(self) -> bool:
        """Whether it asks for nothing at all, not even by "where" or "how much"."""
        return self.is_consumed and not self.question.cues and not self.question.kinds.any()

    def is_consumed_by(self, path: RelationPath) -> bool:
        taught = self._taught.get(path, frozenset())
        self.open = {at for at in self.open if self.question.stems[at] not in taught}
        for step in path:
            self.take([step >> 1])
        return self.is_consumed

    def take_sheet(self) -> int | None:
        """The sheet whose rows the words name, as "plans" does, if any. Those words are consumed."""
        question, best = self.question, None
        for number, sheet in enumerate(self._graph.sheets):
            nouns = [word for noun in sheet.nouns for word in (noun, *self._parser.split(noun))]
            stems = {stem(noun) for noun in nouns if vocabulary().weight(noun) > LIGHT_WEIGHT}
            cosines = (question.vectors @ vocabulary().of(nouns).T).max(1, initial=0).tolist()
            found = {at: cosines[at] for at in self.open if cosines[at] >= _LIKE_NOUN}
            alike = {cue.attribute for noun in sheet.nouns for cue in self._parser.parse(noun).cues if cue.names}
            synonyms = (question.owners[cue.start] for cue in question.cues if cue.names and cue.attribute in alike)
            found |= {at: _SYNONYM for at in synonyms if at in self.open}
            # Chinese segmentation may leave a classifier on the noun, as in 款车.
            exact = {
                at: 1.0
                for at, word in enumerate(question.stems)
                if word in stems
                or (not word.isascii() and word[1:] in stems and not vocabulary().weight(word[0]) > 0.2)
            }
            found = exact or dict(sorted(found.items(), key=lambda item: -item[1])[:1])
            if found and (best is None or max(found.values()) > max(best[1].values())):
                best = (number, found)
        if best is None:
            return None
        self.open -= set(best[1])
        self._doubt += 1 - max(best[1].values())
        return best[0]

    def likely_relations(self) -> list[int]:
        return self._labels.likely(self.question)

    def take(self, relations: Collection[int]) -> int | None:
        """The relation among these that the remaining words name best, if any. Its words are consumed."""
        if not self.open or not relations:
            return None
        matches = self._labels.match(self.question, relations)
        left, best = sorted(self.open), None
        for relation in relations:
            row = matches.rows[relation]
            scores, strengths = matches.scores[row], matches.explained[row, left]
            named = scores[CUED] >= 0.4 or scores[COVERED] >= 0.7
            taught = self._taught.get((2 * relation,), frozenset()) | self._taught.get((2 * relation + 1,), frozenset())
            known = [self.question.stems[at] in taught and at not in self._optional for at in left]
            strengths = np.maximum(strengths * named, 0.65 * np.array(known))
            merit = float(strengths[strengths >= 0.6].sum()) * (0.5 + float(scores[COVERED]))
            if merit > (best[0] if best else 0):
                best = (merit, relation, {at: s for at, s in zip(left, strengths.tolist(), strict=True) if s >= 0.6})
        if best is None:
            return None
        self.open -= set(best[2])
        self._doubt += sum(1 - strength for strength in best[2].values()) / 3
        return best[1]

    def take_measure(
        self, relations: Iterable[int], degree: Degree | None, dimension: str = PLAIN
    ) -> tuple[int, int] | None:
        """Which quantity is meant, with 1 for more of it or -1 for less: by its name, the degree or the unit."""
        about = self._graph.relations
        fitting = [
            r for r in relations if about[r].dimensions and comparable(about[r].dimensions, dimension) is not None
        ]
        meanings = degree.meanings if degree else ()
        # Of columns that are named equally well, as by "cost", the main price wins.
        fitting.sort(key=lambda relation: -about[relation].price)
        if (named := self.take(fitting)) is not None:
            if any(attribute == "price" for attribute, _ in meanings) and not about[named].price:
                return None  # "The cheapest with a warranty" does not ask for the shortest warranty.
            implied = [sign for attribute, sign in meanings if self._named(attribute, [named]) is not None]
            return named, (implied or [sign for _, sign in meanings] or [1])[0]
        for attribute, sign in meanings:
            relation = main_price(about, fitting) if attribute == "price" else self._named(attribute, fitting)
            if relation is not None:
                return relation, sign
        if dimension and len(fitting) == 1 and not meanings:
            return fitting[0], 1
        # A bare number or a sum of money is a price, unless the question says otherwise.
        price = None if meanings else main_price(about, fitting)
        return None if price is None else (price, 1)

    def implied_by(self, degree: Degree, relations: Sequence[int]) -> list[int]:
        """The relation that a word such as "heaviest" is about by itself, if there is one."""
        doubt, measured = self._doubt, [r for r in relations if self._graph.relations[r].dimensions]
        found = [self._named(attribute, measured) for attribute, _ in degree.meanings if attribute != "price"]
        self._doubt = doubt
        return [relation for relation in found if relation is not None][:1]

    def _named(self, attribute: str, relations: Sequence[int]) -> int | None:
        if not attribute or not relations:
            return None
        matches = self._labels.match(self._parser.parse(attribute), relations)
        shares = [float(matches.scores[matches.rows[relation], CUED]) for relation in relations]
        best = max(shares)
        if best < 0.4 or (shares.count(best) > 1 and self._graph.is_large):
            return None
        # Of "Download speed" and "Upload speed", a sheet puts the main one first.
        self._doubt += 0.15 * (shares.count(best) > 1)
        return relations[shares.index(best)]


def comparable(dimensions: Sequence[str], asked: str) -> str | None:
    """Which of a relation's dimensions a quantity of the question is in. A bare year is a date, and the reverse."""
    if asked in dimensions:
        return asked
    if asked == PLAIN and len(dimensions) == 1:
        return dimensions[0]
    return PLAIN if asked == DATE and list(dimensions) == [PLAIN] else None
