"""Answers a question about one entity, by following the likeliest route from it."""

import re
from dataclasses import dataclass, replace

import numpy as np

from botmux.language.folding import Folded
from botmux.runtime.release.files import Floats
from botmux.search.retrieval.ranking import top
from botmux.services.kg.answering.answers import Answer, Result
from botmux.services.kg.answering.sentences import Speaker
from botmux.services.kg.linking.mentions import Links, Mention
from botmux.services.kg.ranking.early_exit import EarlyStop
from botmux.services.kg.ranking.ranker import FEATURES, Ranker, Reading
from botmux.services.kg.store.embeddings import Embeddings
from botmux.services.kg.store.graph import Graph, Route, Walk
from botmux.services.kg.store.names import split_qualifier

COUNTING = re.compile(r"\bhow many\b|\bnumber of\b|(?:多少|几)[个款种部家位本名项类处]|有多少(?![钱元])|总数|个数")
_MAX_ANSWERS, _MAX_TRIED, _MAX_CHOICES = 3, 8, 9
_STRANGEST = FEATURES.index("strangest")
_WORTH_LISTING = 0.05
# Another entity of the same name is offered if it is at least this likely, against 1 for the first.
_RIVAL = 0.3
# The same for another relation of the one entity.
_TIED = 0.6


@dataclass(frozen=True)
class Lookups:
    graph: Graph
    ranker: Ranker
    weights: Floats
    early_stop: EarlyStop
    embeddings: Embeddings
    speaker: Speaker

    def answer(self, links: Links, query: str, language: str) -> Result:
        if early := self.early_stop.read(links, query):
            reading, chance = early
            if answer := self.follow(reading.node, reading.route, self._counts(reading), chance, language):
                return Result([answer])
        readings = self.ranker.read(links, query)
        chances = readings.chances(self.weights)
        answers: list[Answer] = []
        for at in top(chances, _MAX_TRIED).tolist():
            reading, chance = readings.items[at], float(chances[at])
            if answers and (chance < _WORTH_LISTING or len(answers) == _MAX_ANSWERS):
                break
            # A route that leads nowhere is a fact that the graph lacks. Its chance goes to no other.
            answer = self.follow(reading.node, reading.route, self._counts(reading), chance, language)
            if answer is None:
                continue
            if reading.route[-1] & 1 and readings.features[at, _STRANGEST] > 0.4:
                answer = replace(answer, narrowed=True)
            if not answers and len(reading.mention.nodes) > 1:
                namesakes = [
                    (item.node, share)
                    for item, share in zip(readings.items, chances.tolist(), strict=True)
                    if (item.mention, item.route) == (reading.mention, reading.route) and share >= _RIVAL * chance
                ]
                result = self.of_namesakes(answer, dict(namesakes), reading.mention, links.text, language)
                if result.ambiguous:
                    return result
                answer = result.answers[0]
            same = next((n for n, other in enumerate(answers) if set(other.values) == set(answer.values)), None)
            if same is None:
                answers.append(answer)
            elif answers[same].node == answer.node:
                answers[same] = replace(answers[same], confidence=min(1.0, answers[same].confidence + chance))
        answers.sort(key=lambda answer: -answer.confidence)
        # 缴费比例 may be the employer's or the employee's.
        tied = [
            a
            for a in answers
            if a.question and a.node == answers[0].node and a.confidence >= _TIED * answers[0].confidence
        ]
        return Result(tied, ambiguous=True) if len(tied) > 1 and tied[0] is answers[0] else Result(answers)

    def of_namesakes(
        self, first: Answer, chances: dict[int, float], mention: Mention, text: Folded, language: str
    ) -> Result:
        """Asks which entity is meant, if several have the fact and their answers differ."""
        others = [node for node in chances if node != first.node][: _MAX_CHOICES - 1]
        found = [first, *filter(None, (self.follow(n, first.route, first.counted, 0, language) for n in others))]
        total = min(1.0, sum(chances[answer.node] for answer in found if answer.node is not None))
        if len(found) == 1 or (mention.how != "part" and all(set(a.values) == set(first.values) for a in found)):
            return Result([replace(first, confidence=total)])
        start, end = text.span(mention.start, mention.end)
        choices: list[Answer] = []
        for answer in found:
            assert answer.node is not None
            name = self.graph.names[answer.node]
            # Without quotes, a name that has no qualifier would be as ambiguous as before.
            name = name if mention.how == "part" or split_qualifier(name)[1] else f"“{name}”"
            asked = text.original[:start] + name + text.original[end:]
            # The first confidence is the offer's: that one of these is right.
            choices.append(replace(answer, question=asked, confidence=chances[answer.node] if choices else total))
        return Result(choices, ambiguous=True)

    def _counts(self, reading: Reading) -> bool:
        """ "How many pages" asks for a stored number, and "how many colours" for a count."""
        last = self.graph.relations[reading.route[-1] >> 1]
        countable = reading.route[-1] & 1 or (not last.dimensions and (last.many or len(reading.route) > 1))
        return bool(countable and COUNTING.search(reading.question.text))

    def follow(self, node: int, route: Route, counted: bool, confidence: float, language: str) -> Answer | None:
        walk = self.graph.walk(node, route)
        if walk is None:
            return None
        ends = self._ordered(walk)
        say = self.speaker.count if counted else self.speaker.fact
        plain = len(route) == 1 and not counted
        return Answer(
            say(node, route, ends, walk.total, language),
            [str(walk.total)] if counted else [self.graph.names[end] for end in ends],
            walk.triples(ends[: self.speaker.max_listed]),
            confidence,
            node,
            route,
            counted,
            self.speaker.question(self.graph.names[node], route[0], language) if plain else "",
        )

    def _ordered(self, walk: Walk) -> list[int]:
        """A list that will be cut starts with the facts that fit the rest of the graph best."""
        ends = walk.ends
        if len(ends) <= self.speaker.max_listed:
            return ends
        distances = self.embeddings.distances(list(walk.layers[-1].values()), walk.route[-1], ends)
        return [ends[at] for at in np.argsort(distances, kind="stable").tolist()]
