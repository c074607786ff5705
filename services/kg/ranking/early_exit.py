"""Two cheap ways to read a plain question. Each is on only if it proved right on the graph's held-out examples."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from botmux.services.kg.linking.mentions import Links
from botmux.services.kg.parsing.question import Question
from botmux.services.kg.ranking.ranker import Ranker, Reading
from botmux.services.kg.store.graph import Route

_SURE = -0.05


def _by_label(ranker: Ranker, question: Question, steps: Mapping[int, int]) -> Route | None:
    """It asks for "the R of X" in so many words, and X has just one such relation."""
    named = [relation for relation in ranker.labels.spelled_by(question) if 2 * relation in steps]
    if len(named) != 1 or question.asks_for_owner:
        return None
    # "Where was X born" does not ask for a relation "born" that holds dates.
    return (2 * named[0],) if question.asks_for_owned or ranker.labels.suits(named[0], question) else None


def _by_scorer(ranker: Ranker, question: Question, steps: Mapping[int, int]) -> Route | None:
    """The scorer is sure of a route, and that route's examples use every word of the question."""
    phrasing = ranker.phrasing
    if phrasing.scorer is None:
        return None
    chances = phrasing.scorer.log_chances(question)
    route = phrasing.scorer.routes[best := int(chances.argmax())]
    if chances[best] < _SURE or route[0] not in steps:
        return None
    if question.content.difference(phrasing.words.get(route, ()), phrasing.familiar):
        return None
    turned = question.asks_for_owned if route[0] & 1 else len(route) == 1 and question.asks_for_owner
    return None if turned else route


WAYS: dict[str, Callable[[Ranker, Question, Mapping[int, int]], Route | None]] = {
    "label": _by_label,
    "scorer": _by_scorer,
}


@dataclass(frozen=True)
class EarlyStop:
    ranker: Ranker
    # The ways that are on, and how often each was right.
    precisions: Mapping[str, float]

    def read(self, links: Links, query: str) -> tuple[Reading, float] | None:
        mentions = self.ranker.likely_mentions(links) if self.precisions else []
        if len(mentions) != 1:
            return None
        mention = mentions[0]
        nodes = mention.as_typed or mention.nodes
        if len(nodes) > 1 or mention.how != "name" or not (mention.marked or mention.rarity > 1):
            return None
        question = self.ranker.parser.around(links.text.text, mention.start, mention.end, query)
        steps = self.ranker.graph.steps(nodes[0])
        for way, precision in self.precisions.items():
            if question.content and (route := WAYS[way](self.ranker, question, steps)):
                return Reading(mention, question, nodes[0], route), precision
        return None
