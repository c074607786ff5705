"""Infers which entity and route an example means, given only its question and answer."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from heapq import heapify, heappop, heappush
from pathlib import Path

import numpy as np

from botmux.language.folding import Folded
from botmux.services.kg.building.tables import Example, parted
from botmux.services.kg.linking.linker import Linker
from botmux.services.kg.linking.mentions import Links, Mention
from botmux.services.kg.parsing.question import Parser, Question
from botmux.services.kg.ranking.ranker import Ranker
from botmux.services.kg.store.graph import MAX_VALUES, Graph, Route, triple_of

_MAX_FAN = 300
_MIN_OVERLAP = 0.6


class RememberedGraph(Graph):
    """Inference asks for the same neighbours many times over."""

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
class Lesson:
    """A question and the readings that give its answer. With no readings, it should be declined."""

    links: Links
    query: str
    question: Question | None = None
    right: frozenset[tuple[int, Route]] = frozenset()
    weight: float = 1.0

    @property
    def routes(self) -> list[Route]:
        return sorted({route for _, route in self.right})


def lesson_of(text: str, linker: Linker, parser: Parser, reading: tuple[int, Route] | None = None) -> Lesson:
    """For a message whose reading is known."""
    links = linker.link(Folded.of(text))
    query = parser.rewriter.rewrite(links.text.text)
    mention = next((m for m in links.mentions if reading and reading[0] in m.nodes), None)
    if reading is None or mention is None:
        return Lesson(links, query)
    return Lesson(links, query, parser.around(links.text.text, mention.start, mention.end, query), frozenset([reading]))


def _routes_between(graph: Graph, start: int, end: int) -> Iterator[Route]:
    """Two hops out and one hop back meet in the middle. Long routes do not pass through hubs."""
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


def _overlap(graph: Graph, start: int, route: Route, answers: set[int]) -> float:
    walk = graph.walk(start, route)
    if walk is None:
        return 0.0
    shared = len(answers.intersection(walk.layers[-1]))
    overlap = 2 * shared / (len(answers) + len(walk.layers[-1]))
    # People often give only some of a long list.
    return max(overlap, _MIN_OVERLAP) if len(route) == 1 and shared == len(answers) else overlap


def infer(example: Example, linker: Linker, ranker: Ranker) -> Lesson | None:
    """None if no route of up to three hops leads from an entity of the question to the answer."""
    graph, whole = ranker.graph, linker.node_named(example.answer)
    answers = [whole] if whole is not None else [linker.node_named(name) for name in parted(example.answer)]
    known = [node for node in answers if node is not None]
    links = linker.link(Folded.of(example.question))
    best: tuple[float, Mention, set[tuple[int, Route]]] | None = None
    for mention in ranker.likely_mentions(links) if known else ():
        rarest = sorted(known, key=lambda node: sum(graph.steps(node).values()))[:2]
        overlaps = {
            (node, route): _overlap(graph, node, route, set(known))
            for node in mention.nodes
            for route in set.intersection(*(set(_routes_between(graph, node, end)) for end in rarest))
        }
        most = max(overlaps.values(), default=0.0)
        if most >= _MIN_OVERLAP and (best is None or most > best[0]):
            best = (most, mention, {reading for reading, overlap in overlaps.items() if overlap == most})
        if most == 1:
            break
    if best is None:
        return None
    query = ranker.parser.rewriter.rewrite(links.text.text)
    question = ranker.parser.around(links.text.text, best[1].start, best[1].end, query)
    return Lesson(links, query, question, _best_named(best[2], question, ranker))


def _best_named(readings: set[tuple[int, Route]], question: Question, ranker: Ranker) -> frozenset[tuple[int, Route]]:
    """Where several routes give the answer, the question's words may tell them apart."""
    if len(readings) == 1:
        return frozenset(readings)
    matches = ranker.labels.match(question, sorted({step >> 1 for _, route in readings for step in route}))
    named = np.where(matches.explained > 0.95, question.weights, 0)
    masses = {r: float(named[[matches.rows[step >> 1] for step in r[1]]].max(0).sum()) for r in readings}
    return frozenset(reading for reading, mass in masses.items() if mass > max(masses.values()) - 0.3)


def without_coincidences(lessons: Sequence[Lesson]) -> list[Lesson]:
    """Keeps the fewest and shortest routes that account for every example: a director may be the writer too."""
    explains: dict[Route, set[int]] = {}
    for number, lesson in enumerate(lessons):
        for route in lesson.routes:
            explains.setdefault(route, set()).add(number)
    kept: set[Route] = {route for route in explains if len(route) == 1}
    done = {number for route in kept for number in explains[route]}
    queue = [(-len(numbers), len(route), route) for route, numbers in explains.items()]
    heapify(queue)
    while queue:
        count, hops, route = heappop(queue)
        if (left := len(explains[route] - done)) == -count:
            kept.add(route)
            done |= explains[route]
        elif left:
            heappush(queue, (-left, hops, route))
    return [replace(lesson, right=_among(lesson.right, kept)) for lesson in lessons]


def _among(readings: Iterable[tuple[int, Route]], routes: set[Route]) -> frozenset[tuple[int, Route]]:
    return frozenset(reading for reading in readings if reading[1] in routes)
