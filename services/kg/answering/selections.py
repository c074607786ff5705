"""Answers a question about a set of things: filters, counts and superlatives."""

from dataclasses import dataclass, replace

import numpy as np

from botmux.runtime.release.files import Ints
from botmux.services.kg.answering.answers import Answer
from botmux.services.kg.answering.lookups import Lookups
from botmux.services.kg.answering.verbalizer import Verbalizer, sentence
from botmux.services.kg.parsing.bounds import comparable
from botmux.services.kg.parsing.conditions import Conditions, ValueFilter
from botmux.services.kg.store.graph import MAX_VALUES, Graph, Triple
from botmux.services.kg.store.measures import Measures, Scale
from botmux.services.kg.store.names import NameIndex

MAX_MEMBERS = 100_000
# Discounts: for a superlative with no class, as in "which is the cheapest?", for a condition that may be a chance
# match, and for a set in which some cell could not be read as an amount.
_UNSAID, _DOUBTFUL, _INCOMPLETE = 0.8, 0.65, 0.35


class _UnanswerableError(Exception):
    """The set is too large, or its values cannot be compared."""


@dataclass(frozen=True)
class Selections:
    graph: Graph
    index: NameIndex
    measures: Measures
    verbalizer: Verbalizer
    lookups: Lookups

    def answer(self, conditions: Conditions, language: str) -> Answer | None:
        answer = self._answer(conditions, language)
        if answer is None:
            return None
        confidence = answer.confidence * conditions.confidence * (_DOUBTFUL if conditions.doubtful else 1)
        return replace(answer, confidence=confidence, computed=True)

    def _answer(self, conditions: Conditions, language: str) -> Answer | None:
        only = conditions.having[0] if [len(having.values) for having in conditions.having] == [1] else None
        if only and conditions.is_plain and not conditions.family and self.graph.relations[only.relation].yes is None:
            return self.lookups.follow(only.values[0], (2 * only.relation + 1,), conditions.counted, 1, language)
        try:
            members, share = self._members(conditions), 1.0
            for relation, bound in conditions.bounds:
                dimension = comparable(self.graph.relations[relation].dimensions, bound.dimension)
                scale = self.measures.scales(relation)[dimension or ""]
                share = min(share, self._completeness(relation, scale, members))
                scale = scale.between(bound.low, bound.high)
                members = scale.subjects if members is None else scale.subjects[np.isin(scale.subjects, members)]
            if conditions.ranking and (members is None or len(members)):
                return self._extreme(conditions, members, share, language)
        except _UnanswerableError:
            return None
        assert members is not None
        if not len(members) and conditions.is_plain and self.graph.is_large:
            return None  # In a large graph, some common word probably matched a name by accident.
        return self._list(conditions, members[np.sort(np.unique(members, return_index=True)[1])], share, language)

    def _completeness(self, relation: int, scale: Scale, members: Ints | None) -> float:
        """A discount if a member's value is off the scale, such as "on request" or a price in another currency."""
        if self.graph.is_large:
            return 1.0
        unread = self.graph.subjects_of(relation, MAX_MEMBERS) - set(scale.subjects.tolist())
        return _INCOMPLETE if (unread if members is None else unread & set(members.tolist())) else 1.0

    def _members(self, conditions: Conditions) -> Ints | None:
        """None stands for everything."""
        sets = [self._having(having) for having in conditions.having]
        if conditions.family:
            sets.append(self.index.nodes[conditions.family.forms])
        if conditions.sheet is not None:
            sets.append(np.array(self.graph.sheets[conditions.sheet].rows, np.int32))
        members = None
        for nodes in sets:
            members = nodes if members is None else np.intersect1d(members, nodes)
        return members

    def _having(self, having: ValueFilter) -> Ints:
        graph, back = self.graph, 2 * having.relation + 1
        size = sum(graph.steps(value).get(back, 0) for value in having.values)
        if (graph.relations[having.relation].facts if having.negated else size) > MAX_MEMBERS:
            raise _UnanswerableError
        nodes = {node for value in having.values for node in graph.neighbours(value, back, MAX_MEMBERS)}
        if having.negated:
            nodes = graph.subjects_of(having.relation, MAX_MEMBERS) - nodes
        return np.array(sorted(nodes), np.int32)

    def _evidence(self, conditions: Conditions, nodes: list[int]) -> list[Triple]:
        relations = [having.relation for having in conditions.having] + [relation for relation, _ in conditions.bounds]
        relations += conditions.ranking[:1] if conditions.ranking else ()
        return [
            (node, relation, value)
            for node in nodes
            for relation in dict.fromkeys(relations)
            for value in self.graph.neighbours(node, 2 * relation, self.verbalizer.max_listed)
        ]

    def _with_value(self, node: int, relation: int, triples: list[Triple], language: str) -> str:
        values = [self.verbalizer.value(triple[2], relation) for triple in triples if triple[:2] == (node, relation)]
        name = self.graph.names[node]
        return f"{name}（{'、'.join(values)}）" if language == "zh" else f"{name} ({', '.join(values)})"

    def _list(self, conditions: Conditions, members: Ints, confidence: float, language: str) -> Answer:
        total, nodes = len(members), members[:MAX_VALUES].tolist()
        names = [self.graph.names[node] for node in nodes]
        shown = nodes[: self.verbalizer.max_listed]
        triples, said = self._evidence(conditions, shown), names
        if conditions.bounds:
            said = [self._with_value(node, conditions.bounds[0][0], triples, language) for node in shown]
        if not total:
            text = "符合条件的有0个。" if language == "zh" else "There are 0 that match."
            text = text if conditions.counted else "没有符合条件的。" if language == "zh" else "None matches that."
        elif language == "zh":
            opening = "符合条件的" if conditions.having or conditions.bounds else "一共"
            text = f"{opening}有{total}个：{self.verbalizer.listed(said, total, language)}"
        else:
            text = f"There {'is' if total == 1 else 'are'} {total}: {self.verbalizer.listed(said, total, language)}"
        values = [str(total)] if conditions.counted else names
        path = (2 * conditions.bounds[0][0],) if conditions.bounds else ()
        return Answer(sentence(text, language), values, triples, confidence, nodes[0] if total == 1 else None, path)

    def _one_scale(self, relation: int, members: Ints | None) -> Scale:
        scales = self.measures.scales(relation).values()
        among = [scale if members is None else scale[np.isin(scale.subjects, members)] for scale in scales]
        among = [scale for scale in among if len(scale.values)]
        if len(among) != 1:
            raise _UnanswerableError
        return among[0]

    def _extreme(self, conditions: Conditions, members: Ints | None, share: float, language: str) -> Answer | None:
        assert conditions.ranking is not None
        relation, sign, wanted = conditions.ranking
        scale = self._one_scale(relation, members)
        share = min(share, self._completeness(relation, scale, members))
        # Of a range, only the end that is asked for counts.
        ends = np.unique(scale.subjects[::-sign], return_index=True)[1]
        scale = scale[np.sort(ends if sign < 0 else len(scale.values) - 1 - ends)]
        wanted = min(wanted, len(scale.values))
        # Those that tie with the last are as good as it is.
        best = (
            scale.between(-np.inf, scale.values[wanted - 1])
            if sign < 0
            else scale.between(scale.values[-wanted], np.inf)
        )
        order = np.argsort(-sign * best.values, kind="stable")
        nodes = list(dict.fromkeys(best.subjects[order[:MAX_VALUES]].tolist()))
        total = len(nodes) if len(order) <= MAX_VALUES else len(order)
        shown = nodes[: self.verbalizer.max_listed]
        triples = self._evidence(conditions, shown)
        names = [self.graph.names[node] for node in nodes]
        said = self.verbalizer.listed(
            [self._with_value(node, relation, triples, language) for node in shown], total, language
        )
        text = self.verbalizer.extreme(said, total, relation, sign, language)
        confidence = share * (1 if members is not None else _UNSAID)
        if conditions.reported is None or conditions.reported == relation:
            return Answer(text, names, triples, confidence, nodes[0] if total == 1 else None, (2 * relation,))
        fact = self.lookups.follow(nodes[0], (2 * conditions.reported,), False, 1, language) if total == 1 else None
        if fact is None:
            return None
        both = f"{text}{'' if language == 'zh' else ' '}{fact.text}"
        return Answer(both, fact.values, [*triples, *fact.triples], confidence, fact.node, fact.path)
