"""Weak supervision: infers the entity and relation path of an example from its question and answer alone."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from heapq import heapify, heappop, heappush
from pathlib import Path

import numpy as np

from botmux.language.folding import Folded
from botmux.services.kg.building.tables import QaPair, split_cell
from botmux.services.kg.linking.linker import Linker
from botmux.services.kg.linking.mentions import Links, Mention
from botmux.services.kg.parsing.question import ParsedQuestion, Parser
from botmux.services.kg.ranking.ranker import PathRanker
from botmux.services.kg.store.graph import MAX_VALUES, Graph, RelationPath, triple_of

_MAX_FAN = 300
_MIN_OVERLAP = 0.6


class CachedGraph(Graph):
    """Memoises look-ups, which the path search repeats many times."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._neighbours = lru_cache(300_000)(super().neighbours)
        self._steps_of = lru_cache(100_000)(super().steps)

    def neighbours(self, node: int, step: int, limit: int = MAX_VALUES) -> list[int]:
        if limit < _MAX_FAN or self.steps(node).get(step, 0) > limit:
            return self._neighbours(node, step, limit)
        return self._neighbours(node, step, MAX_VALUES * 5)

    def steps(self, node: int) -> dict[int, int]:
        return self._steps_of(node)


@dataclass(frozen=True)
class TrainingExample:
    """A question and the interpretations that give its answer. With no interpretations, it should be declined."""

    links: Links
    query: str
    question: ParsedQuestion | None = None
    right: frozenset[tuple[int, RelationPath]] = frozenset()
    weight: float = 1.0

    @property
    def paths(self) -> list[RelationPath]:
        return sorted({path for _, path in self.right})


def example_of(
    text: str, linker: Linker, parser: Parser, interpretation: tuple[int, RelationPath] | None = None
) -> TrainingExample:
    """For a message whose reading is known."""
    links = linker.link(Folded.of(text))
    query = parser.rewriter.rewrite(links.text.text)
    mention = next((m for m in links.mentions if interpretation and interpretation[0] in m.nodes), None)
    if interpretation is None or mention is None:
        return TrainingExample(links, query)
    return TrainingExample(
        links, query, parser.around(links.text.text, mention.start, mention.end, query), frozenset([interpretation])
    )


def _paths_between(graph: Graph, start: int, end: int) -> Iterator[RelationPath]:
    """Two hops out and one hop back meet in the middle. Long paths do not pass through hubs."""
    into = graph.steps(end)
    before = {step ^ 1: set(graph.neighbours(end, step)) for step, count in into.items() if count <= _MAX_FAN}
    from_many = [step ^ 1 for step, count in into.items() if count > _MAX_FAN]

    def last_steps(nodes: Collection[int]) -> Iterator[int]:
        yield from (last for last, sources in before.items() if not sources.isdisjoint(nodes))
        for last in from_many:
            if any(0 < graph.steps(n).get(last, 0) <= _MAX_FAN and end in graph.neighbours(n, last) for n in nodes):
                yield last

    for first, count in graph.steps(start).items():
        if first ^ 1 in into and graph.holds(triple_of(start, first, end)):
            yield (first,)
        if count > _MAX_FAN:
            continue
        near = graph.neighbours(start, first)
        yield from ((first, last) for last in last_steps(near))
        fans = Counter[int]()
        for node in near:
            fans.update(graph.steps(node))
        for second in (step for step, fan in fans.items() if fan <= _MAX_FAN):
            far = {n for node in near if second in graph.steps(node) for n in graph.neighbours(node, second)} - {start}
            yield from ((first, second, last) for last in last_steps(far))


def _overlap(graph: Graph, start: int, path: RelationPath, answers: set[int]) -> float:
    walk = graph.walk(start, path)
    if walk is None:
        return 0.0
    shared = len(answers.intersection(walk.layers[-1]))
    overlap = 2 * shared / (len(answers) + len(walk.layers[-1]))
    # People often give only some of a long list.
    return max(overlap, _MIN_OVERLAP) if len(path) == 1 and shared == len(answers) else overlap


def infer(pair: QaPair, linker: Linker, ranker: PathRanker) -> TrainingExample | None:
    """None if no path of up to three hops leads from an entity of the question to the answer."""
    graph, whole = ranker.graph, linker.node_named(pair.answer)
    answers = [whole] if whole is not None else [linker.node_named(name) for name in split_cell(pair.answer)]
    known = [node for node in answers if node is not None]
    links = linker.link(Folded.of(pair.question))
    best: tuple[float, Mention, set[tuple[int, RelationPath]]] | None = None
    for mention in ranker.likely_mentions(links) if known else ():
        rarest = sorted(known, key=lambda node: sum(graph.steps(node).values()))[:2]
        overlaps = {
            (node, path): _overlap(graph, node, path, set(known))
            for node in mention.nodes
            for path in set.intersection(*(set(_paths_between(graph, node, end)) for end in rarest))
        }
        most = max(overlaps.values(), default=0.0)
        if most >= _MIN_OVERLAP and (best is None or most > best[0]):
            best = (most, mention, {interpretation for interpretation, overlap in overlaps.items() if overlap == most})
        if most == 1:
            break
    if best is None:
        return None
    query = ranker.parser.rewriter.rewrite(links.text.text)
    question = ranker.parser.around(links.text.text, best[1].start, best[1].end, query)
    return TrainingExample(links, query, question, _best_named(best[2], question, ranker))


def _best_named(
    interpretations: set[tuple[int, RelationPath]], question: ParsedQuestion, ranker: PathRanker
) -> frozenset[tuple[int, RelationPath]]:
    """Where several paths give the answer, the question's words may tell them apart."""
    if len(interpretations) == 1:
        return frozenset(interpretations)
    matches = ranker.labels.match(question, sorted({step >> 1 for _, path in interpretations for step in path}))
    named = np.where(matches.explained > 0.95, question.weights, 0)
    masses = {r: float(named[[matches.rows[step >> 1] for step in r[1]]].max(0).sum()) for r in interpretations}
    return frozenset(interpretation for interpretation, mass in masses.items() if mass > max(masses.values()) - 0.3)


def without_coincidences(examples: Sequence[TrainingExample]) -> list[TrainingExample]:
    """Drops spurious paths by greedy set cover, keeping the fewest and shortest that explain every example.

    A path is spurious when it reaches the answer by coincidence, as when a film's director is also its writer.
    """
    explains: dict[RelationPath, set[int]] = {}
    for number, example in enumerate(examples):
        for path in example.paths:
            explains.setdefault(path, set()).add(number)
    kept: set[RelationPath] = {path for path in explains if len(path) == 1}
    done = {number for path in kept for number in explains[path]}
    queue = [(-len(numbers), len(path), path) for path, numbers in explains.items()]
    heapify(queue)
    while queue:
        count, hops, path = heappop(queue)
        if (left := len(explains[path] - done)) == -count:
            kept.add(path)
            done |= explains[path]
        elif left:
            heappush(queue, (-left, hops, path))
    return [replace(example, right=_among(example.right, kept)) for example in examples]


def _among(
    interpretations: Iterable[tuple[int, RelationPath]], paths: set[RelationPath]
) -> frozenset[tuple[int, RelationPath]]:
    return frozenset(interpretation for interpretation in interpretations if interpretation[1] in paths)
