"""Matches the words that a parse has left over to the graph's relations and sheets."""

from collections.abc import Collection, Iterable, Sequence
from math import exp

import numpy as np

from botmux.language.stemming import stem
from botmux.language.values.quantities import PLAIN
from botmux.services.kg.parsing.bounds import comparable
from botmux.services.kg.parsing.degrees import Degree
from botmux.services.kg.parsing.question import ParsedQuestion, Parser
from botmux.services.kg.parsing.vocabulary import LIGHT_WEIGHT, vocabulary
from botmux.services.kg.ranking.labels import COVERED, CUED, RelationLabels
from botmux.services.kg.ranking.ranker import PathRanker
from botmux.services.kg.store.graph import Graph, RelationPath, main_price

_ANYTHING = """
product item thing anything something option model sell stock offer available kind type than versus vs
产品 商品 款式 型号 卖 列出 推荐 比 比较 相比 还是 跟 之间 更 一款 几款 几种 几家 几部 哪一款 哪一个 哪几 一种 一家
店里 这里
"""
_GENERIC = frozenset(map(stem, _ANYTHING.split())) | {"what", "whats", "ur", "u", "pls", "hi", "hello", "你好"}
# The confidence of a parse that accounts for every word, and the doubt that a vague word adds.
CERTAIN, _VAGUE = 0.97, 0.04
_LIKE_NOUN, _SYNONYM = 0.6, 0.9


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
