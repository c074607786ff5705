"""Answers questions that name two things: yes or no, comparisons, and one attribute of several entities."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from botmux.language.lexicon.questions import is_polar_question
from botmux.language.values.found import blanked
from botmux.language.values.quantities import find_quantities
from botmux.services.kg.answering.answers import Answer
from botmux.services.kg.answering.differences import MAX_COMPARED
from botmux.services.kg.answering.lookups import Lookups
from botmux.services.kg.linking.mentions import Links, Mention
from botmux.services.kg.parsing.bounds import bound_of, find_bounds
from botmux.services.kg.parsing.degrees import Degree, Degrees
from botmux.services.kg.parsing.question import without_courtesies
from botmux.services.kg.parsing.remainder import Remainder
from botmux.services.kg.store.graph import Graph, triple_of
from botmux.services.kg.store.measures import Measures

_AND = re.compile(r" ?(?:[,、&]|,? ?(?:and|or|vs\.?|versus|with|to)|以及|[和与跟及]) ?(?:the )?")
_ALSO = re.compile(r"\band\b|以及|[和及、]")
_WORDS = {"zh": ("不是", "是"), "en": ("No", "Yes")}


def _joined(parts: Sequence[str], language: str) -> str:
    return ("" if language == "zh" else " ").join(parts)


@dataclass(frozen=True)
class Checks:
    graph: Graph
    measures: Measures
    lookups: Lookups
    degrees: Degrees

    def answer(self, links: Links, language: str) -> Answer | None:
        graph, text = self.graph, links.text.text
        mentions = [m for m in links.disjoint() if m.rarity > 0.15 or m.marked]
        things = [m for m in mentions if (m.rarity > 0.7 or m.marked) and any(map(graph.is_subject, m.nodes))]
        if not things or len(things) > MAX_COMPARED:
            return None
        rest = blanked(text, ((m.start, m.end) for m in things))
        plain = without_courtesies(rest)
        closed = is_polar_question(plain)
        if len(things) > 1 and all(len(m.nodes) == 1 for m in things):
            if (degree := self.degrees.find(rest)) and (found := self._compare(things, rest, degree, closed, language)):
                return found
            if not degree and all(_AND.fullmatch(text, a.end, b.start) for a, b in pairwise(things)):
                return self._each(things, links, language)
        if not closed:
            return self._several(things[0], rest, language) if len(things) == 1 and _ALSO.search(plain) else None
        if len(things) == 1 == len(things[0].nodes) and (found := self._within(things[0].nodes[0], rest, language)):
            return found
        pairs = ((thing, other) for thing in things for other in mentions if other is not thing)
        return next(filter(None, (self._linked(thing, other, text, language) for thing, other in pairs)), None)

    def _facts(self, nodes: Sequence[int], step: int, confidence: float, language: str) -> list[Answer]:
        """Each node's fact for this step, or nothing if any node lacks it."""
        facts = [fact for node in nodes if (fact := self.lookups.follow(node, (step,), False, confidence, language))]
        return facts if len(facts) == len(nodes) else []

    @staticmethod
    def _together(
        opening: str, values: Sequence[str], facts: Sequence[Answer], node: int | None, language: str
    ) -> Answer:
        text = _joined([*filter(None, [opening]), *(fact.text for fact in facts)], language)
        triples, confidence = [triple for fact in facts for triple in fact.triples], min(f.confidence for f in facts)
        return Answer(text, values, triples, confidence, node, facts[0].path, computed=True)

    def _verdict(self, holds: bool, facts: Sequence[Answer], language: str) -> Answer:
        word = _WORDS["zh" if language == "zh" else "en"][holds]
        return self._together(f"{word}的。" if language == "zh" else f"{word}.", [word], facts, facts[0].node, language)

    def _relations(self, nodes: Sequence[int]) -> list[int]:
        return list(dict.fromkeys(step >> 1 for node in nodes for step in self.graph.steps(node) if not step & 1))

    def _compare(self, things: list[Mention], text: str, degree: Degree, closed: bool, language: str) -> Answer | None:
        nodes = [mention.nodes[0] for mention in things]
        rest = Remainder(self.lookups.ranker, blanked(text, [degree.span]))
        measure = rest.take_measure(self._relations(nodes), degree)
        if measure is None or not rest.is_consumed:
            return None
        relation, sign = measure
        amounts = [amount for node in nodes if (amount := self.measures.of(node, relation))]
        if len(amounts) < len(nodes) or len({amount.dimension for amount in amounts}) > 1:
            return None
        best = max(sign * amount.value for amount in amounts)
        winners = [node for node, amount in zip(nodes, amounts, strict=True) if sign * amount.value == best]
        facts = self._facts(nodes, 2 * relation, rest.confidence, language)
        if closed:
            return self._verdict(winners == nodes[:1], facts, language)
        names, verbalizer = [self.graph.names[node] for node in winners], self.lookups.verbalizer
        opening = verbalizer.extreme(
            verbalizer.listed(names, len(names), language), len(names), relation, sign, language, len(nodes) == 2
        )
        if winners == nodes:
            opening = "一样。" if language == "zh" else "They are the same."
        return self._together(opening, names, facts, winners[0], language)

    def _each(self, things: list[Mention], links: Links, language: str) -> Answer | None:
        """Answers "the price of A and B" by finding the path for "the price of A", and following it from each."""
        first, ranker = replace(things[0], end=things[-1].end), self.lookups.ranker
        interpretations = ranker.read_one(first, ranker.parser.around(links.text.text, first.start, first.end), links)
        probabilities = interpretations.probabilities(self.lookups.weights)
        path = interpretations.items[int(probabilities.argmax())].path
        nodes, confidence = [mention.nodes[0] for mention in things], float(probabilities.max())
        facts = self._facts(nodes, path[0], confidence, language) if len(path) == 1 else []
        values = [value for fact in facts for value in fact.values]
        return self._together("", values, facts, None, language) if facts else None

    def _several(self, thing: Mention, text: str, language: str) -> Answer | None:
        """Several attributes of one entity, as in "the price and weight of A"."""
        facts = []
        for part in _ALSO.split(text)[:MAX_COMPARED] if len(thing.nodes) == 1 else ():
            rest = Remainder(self.lookups.ranker, part)
            relation = rest.take(self._relations(thing.nodes))
            if relation is None or not rest.is_consumed:
                return None
            facts += self._facts(thing.nodes, 2 * relation, rest.confidence, language)
        if len({fact.path for fact in facts}) < 2:
            return None
        return self._together("", [value for fact in facts for value in fact.values], facts, thing.nodes[0], language)

    def _within(self, node: int, text: str, language: str) -> Answer | None:
        """Answers "is it under $50" and "is it cheaper than $50"."""
        bounds, quantities = find_bounds(text), find_quantities(text)
        degree = None if bounds else self.degrees.find(text)
        if len(bounds) != 1 and not (degree and not degree.superlative and len(quantities) == 1):
            return None
        spans = [degree.span, (quantities[0].start, quantities[0].end)] if degree else [bounds[0].span]
        rest = Remainder(self.lookups.ranker, blanked(text, spans))
        measure = rest.take_measure(self._relations([node]), degree, (quantities if degree else bounds)[0].dimension)
        if measure is None or not rest.is_consumed or not (amount := self.measures.of(node, measure[0])):
            return None
        bound = bound_of(">" if measure[1] > 0 else "<", quantities[0], degree.span) if degree else bounds[0]
        if bound.dimension and amount.dimension and bound.dimension != amount.dimension:
            return None
        return self._verdict(
            bound.admits(amount.value), self._facts([node], 2 * measure[0], rest.confidence, language), language
        )

    def _linked(self, thing: Mention, other: Mention, text: str, language: str) -> Answer | None:
        """Answers "is it black". It says no only if the graph gives the entity other values of that same relation."""
        graph, subjects = self.graph, [node for node in thing.nodes if self.graph.is_subject(node)]
        if len(subjects) > 1:
            return None
        node, own = subjects[0], self._relations(subjects)
        rest = Remainder(self.lookups.ranker, blanked(text, [(thing.start, thing.end), (other.start, other.end)]))
        shared = [r for r in own if any(2 * r + 1 in graph.steps(value) for value in other.nodes)]
        shared = [relation for relation in shared if graph.relations[relation].yes is None]
        true = [r for r in shared if any(graph.holds(triple_of(node, 2 * r, value)) for value in other.nodes)]
        named = rest.take([r for r in (*true, *shared, *own) if graph.relations[r].yes is None]) if shared else None
        relations = (true or shared) if named is None else [named]
        if not rest.is_consumed or not relations or (len(relations) > 1 and not true):
            return None
        return self._verdict(
            relations[0] in true, self._facts([node], 2 * relations[0], rest.confidence, language), language
        )
