"""Early exits that skip the ranker. Each method is enabled only if it was precise on held-out examples."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from botmux.services.kg.linking.mentions import Links
from botmux.services.kg.parsing.question import ParsedQuestion
from botmux.services.kg.ranking.ranker import Interpretation, PathRanker
from botmux.services.kg.store.graph import RelationPath

_SURE = -0.05


def _by_label(ranker: PathRanker, question: ParsedQuestion, steps: Mapping[int, int]) -> RelationPath | None:
    """The question spells out a relation's label, and the entity has exactly one such relation."""
    named = [relation for relation in ranker.labels.spelled_by(question) if 2 * relation in steps]
    if len(named) != 1 or question.asks_for_owner:
        return None
    # "Where was X born" does not ask for a relation "born" that holds dates.
    return (2 * named[0],) if question.asks_for_owned or ranker.labels.suits(named[0], question) else None


def _by_scorer(ranker: PathRanker, question: ParsedQuestion, steps: Mapping[int, int]) -> RelationPath | None:
    """The scorer is sure of a path, and that path's examples use every word of the question."""
    phrasing = ranker.phrasing
    if phrasing.scorer is None:
        return None
    probabilities = phrasing.scorer.log_probabilities(question)
    path = phrasing.scorer.paths[best := int(probabilities.argmax())]
    if probabilities[best] < _SURE or path[0] not in steps:
        return None
    if question.content.difference(phrasing.words.get(path, ()), phrasing.familiar):
        return None
    turned = question.asks_for_owned if path[0] & 1 else len(path) == 1 and question.asks_for_owner
    return None if turned else path


METHODS: dict[str, Callable[[PathRanker, ParsedQuestion, Mapping[int, int]], RelationPath | None]] = {
    "label": _by_label,
    "scorer": _by_scorer,
}


@dataclass(frozen=True)
class PathEarlyExit:
    ranker: PathRanker
    # The enabled methods, and the held-out precision of each.
    precisions: Mapping[str, float]

    def read(self, links: Links, query: str) -> tuple[Interpretation, float] | None:
        mentions = self.ranker.likely_mentions(links) if self.precisions else []
        if len(mentions) != 1:
            return None
        mention = mentions[0]
        nodes = mention.as_typed or mention.nodes
        if len(nodes) > 1 or mention.how != "name" or not (mention.marked or mention.rarity > 1):
            return None
        question = self.ranker.parser.around(links.text.text, mention.start, mention.end, query)
        steps = self.ranker.graph.steps(nodes[0])
        for method, precision in self.precisions.items():
            if question.content and (path := METHODS[method](self.ranker, question, steps)):
                return Interpretation(mention, question, nodes[0], path), precision
        return None
