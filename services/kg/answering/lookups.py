"""Answers a question about one entity, by following the likeliest path from it."""

import re
from dataclasses import dataclass, replace

import numpy as np

from botmux.language.folding import Folded
from botmux.runtime.release.files import Floats
from botmux.search.retrieval.ranking import top
from botmux.services.kg.answering.answers import Answer, Answers
from botmux.services.kg.answering.verbalizer import Verbalizer
from botmux.services.kg.linking.mentions import Links, Mention
from botmux.services.kg.ranking.early_exit import PathEarlyExit
from botmux.services.kg.ranking.ranker import FEATURES, LONGER_NAME, Interpretation, PathRanker
from botmux.services.kg.store.embeddings import Embeddings
from botmux.services.kg.store.graph import Graph, RelationPath, Traversal
from botmux.services.kg.store.names import split_qualifier

COUNTING = re.compile(r"\bhow many\b|\bnumber of\b|(?:多少|几)[个款种部家位本名项类处]|有多少(?![钱元])|总数|个数")
_MAX_ANSWERS, _MAX_TRIED, _MAX_CHOICES = 4, 8, 9
_STRANGEST, _ELSEWHERE, _CUED = map(FEATURES.index, ("strangest", "elsewhere", "cued"))
# The least probability of a further answer in a large graph, and of any answer whose row is only loosely named.
_WORTH_LISTING, _WORTH_GUESSING = 0.05, 0.003
# The user is asked to choose only if namesakes together, or the first of several relations, are this likely.
_WORTH_ASKING = 0.35
# A namesake is offered as a choice if its probability is at least this share of the best one's.
_RIVAL = 0.3
# The same for another relation of the one entity.
_TIED = 0.6


@dataclass(frozen=True)
class Lookups:
    graph: Graph
    ranker: PathRanker
    weights: Floats
    early_exit: PathEarlyExit
    embeddings: Embeddings
    verbalizer: Verbalizer

    def answer(self, links: Links, query: str, language: str) -> Answers:
        if early := self.early_exit.read(links, query):
            interpretation, probability = early
            if answer := self.follow(
                interpretation.node, interpretation.path, self._counts(interpretation), probability, language
            ):
                return Answers([answer])
        interpretations = self.ranker.read(links, query)
        probabilities = interpretations.probabilities(self.weights)
        answers: list[Answer] = []
        missing = False
        for at in top(probabilities, _MAX_TRIED).tolist():
            interpretation, probability = interpretations.items[at], float(probabilities[at])
            if len(answers) == _MAX_ANSWERS or (answers and probability < _WORTH_LISTING and self.graph.is_large):
                break
            is_loose = interpretation.mention.how in ("words", "meaning")
            if probability < _WORTH_GUESSING and is_loose:
                continue
            # A dead-end path is a missing fact. Its probability is not redistributed to the others.
            answer = self.follow(
                interpretation.node, interpretation.path, self._counts(interpretation), probability, language
            )
            if answer is None:
                missing = missing or not answers
                continue
            answer = replace(answer, loosely_named=is_loose)
            features, is_variant = interpretations.features[at], interpretations.penalties[at] >= LONGER_NAME
            if missing or is_variant or features[_ELSEWHERE] * features[_CUED] > 0.5:
                answer = replace(answer, contested=True)
            if interpretation.path[-1] & 1 and features[_STRANGEST] > 0.4:
                answer = replace(answer, narrowed=True)
            if not answers and len(interpretation.mention.nodes) > 1:
                namesakes = [
                    (item.node, share)
                    for item, share in zip(interpretations.items, probabilities.tolist(), strict=True)
                    if (item.mention, item.path) == (interpretation.mention, interpretation.path)
                    and share >= _RIVAL * probability
                ]
                result = self.of_namesakes(answer, dict(namesakes), interpretation.mention, links.text, language)
                if not result.ambiguous:
                    answer = result.answers[0]
                elif result.confidence >= _WORTH_ASKING:
                    return result
            same = next((n for n, other in enumerate(answers) if self._repeats(answer, other)), None)
            if same is None:
                answers.append(answer)
            elif answers[same].node == answer.node:
                answers[same] = replace(answers[same], confidence=min(1.0, answers[same].confidence + probability))
        answers.sort(key=lambda answer: -answer.confidence)
        # 缴费比例 may be the employer's or the employee's.
        tied = [
            a
            for a in answers
            if a.question and a.node == answers[0].node and a.confidence >= _TIED * answers[0].confidence
        ]
        asks = len(tied) > 1 and tied[0] is answers[0] and tied[0].confidence >= _WORTH_ASKING
        return Answers(tied, ambiguous=True) if asks else Answers(answers)

    def _repeats(self, answer: Answer, other: Answer) -> bool:
        """A large graph has relations that are synonyms. Two columns of a row that both say "Yes" are not."""
        columns = not self.graph.is_large and answer.path != other.path and answer.question and other.question
        return set(answer.values) == set(other.values) and not columns

    def of_namesakes(
        self, first: Answer, probabilities: dict[int, float], mention: Mention, text: Folded, language: str
    ) -> Answers:
        """Asks which entity is meant, if several have the fact and their answers differ."""
        others = [node for node in probabilities if node != first.node][: _MAX_CHOICES - 1]
        found = [first, *filter(None, (self.follow(n, first.path, first.counted, 0, language) for n in others))]
        whole = mention.how in ("name", "typo")
        total = min(1.0, sum(probabilities[answer.node] for answer in found if answer.node is not None))
        if len(found) == 1 or (whole and all(set(a.values) == set(first.values) for a in found)):
            return Answers([replace(first, confidence=total)])
        start, end = text.span(mention.start, mention.end)
        choices: list[Answer] = []
        for answer in found:
            assert answer.node is not None
            name = self.graph.names[answer.node]
            # Without quotes, a name that has no qualifier would be as ambiguous as before.
            name = f"“{name}”" if whole and not split_qualifier(name)[1] else name
            asked = text.original[:start] + name + text.original[end:]
            asked = self.verbalizer.question(name, answer.path[0], language) if answer.question else asked
            choices.append(replace(answer, question=asked, confidence=probabilities[answer.node]))
        return Answers(choices, ambiguous=True)

    def _counts(self, interpretation: Interpretation) -> bool:
        """Whether to count the values, as for "how many colours". "How many pages" asks for a stored number."""
        last = self.graph.relations[interpretation.path[-1] >> 1]
        countable = interpretation.path[-1] & 1 or (not last.dimensions and (last.many or len(interpretation.path) > 1))
        return bool(countable and COUNTING.search(interpretation.question.text))

    def follow(self, node: int, path: RelationPath, counted: bool, confidence: float, language: str) -> Answer | None:
        walk = self.graph.walk(node, path)
        if walk is None:
            return None
        ends = self._ordered(walk)
        say = self.verbalizer.count if counted else self.verbalizer.fact
        plain = len(path) == 1 and not counted
        return Answer(
            say(node, path, ends, walk.total, language),
            [str(walk.total)] if counted else [self.graph.names[end] for end in ends],
            walk.triples(ends[: self.verbalizer.max_listed]),
            confidence,
            node,
            path,
            counted,
            self.verbalizer.question(self.graph.names[node], path[0], language) if plain else "",
            computed=counted,
        )

    def _ordered(self, walk: Traversal) -> list[int]:
        """Orders a list that will be truncated by each fact's plausibility under the graph embeddings."""
        ends = walk.ends
        if len(ends) <= self.verbalizer.max_listed:
            return ends
        distances = self.embeddings.distances(list(walk.layers[-1].values()), walk.path[-1], ends)
        return [ends[at] for at in np.argsort(distances, kind="stable").tolist()]
