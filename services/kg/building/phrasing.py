"""Learns from example questions how users word each route."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

import numpy as np
import torch

from botmux.building.training.networks import seed_torch, train
from botmux.runtime.release.files import Floats, Ints
from botmux.services.kg.building.inference import Lesson
from botmux.services.kg.parsing.question import Question
from botmux.services.kg.ranking.phrasing import Phrasing, Scorer, grams
from botmux.services.kg.store.graph import Route

_MAX_TAUGHT = 24
_FAMILIAR_EXAMPLES, _FAMILIAR_RELATIONS, _FAMILIAR_SHARE, _TELLING_SHARE = 20, 3, 0.03, 0.8
_SIZE, _BATCH, _EPOCHS, _MIN_STEPS = 64, 192, 8, 200
_BOTH_WAYS_UP_TO = 200


class _Bags(torch.nn.Module):
    """Embeds each of some items as the sum of its terms and a projection of its own vector."""

    def __init__(self, bags: Sequence[Sequence[str]], dense: Floats, min_count: int) -> None:
        super().__init__()
        counts = Counter(chain.from_iterable(map(dict.fromkeys, bags)))
        self.terms = {term: row for row, term in enumerate(term for term, n in counts.items() if n >= min_count)}
        self._bags = [np.array([self.terms[term] for term in bag if term in self.terms], np.int64) for bag in bags]
        self._dense = torch.from_numpy(dense)
        self.table = torch.nn.EmbeddingBag(len(self.terms) + 1, _SIZE, mode="sum")
        torch.nn.init.normal_(self.table.weight, std=0.05)
        self.projection = torch.nn.Linear(dense.shape[1], _SIZE, bias=False)

    def batch(self, indexes: Ints) -> tuple[torch.Tensor, ...]:
        bags = [self._bags[index] for index in indexes]
        sizes = np.array([len(bag) for bag in bags])
        scales = np.repeat(np.maximum(sizes, 1) ** -0.5, sizes).astype(np.float32)
        return *map(torch.from_numpy, (np.concatenate(bags), np.cumsum(sizes) - sizes, scales)), self._dense[indexes]

    def forward(
        self, rows: torch.Tensor, starts: torch.Tensor, scales: torch.Tensor, dense: torch.Tensor
    ) -> torch.Tensor:
        if self.training:
            scales = torch.nn.functional.dropout(scales, 0.25)
        vectors: torch.Tensor = self.table(rows, starts, scales) + self.projection(dense)
        return vectors


def _parts(route: Route, label_tokens: Sequence[Sequence[str]]) -> list[str]:
    """What a route shares with others, so that one with no examples gains from those like it."""
    shape = "".join(str(step & 1) for step in route)
    steps = [f"{len(route) - hop} {step}" for hop, step in enumerate(route)]
    return [str(route), f"shape {shape}", f"first {route[0]}", *steps, *label_tokens[route[-1] >> 1]]


def train_scorer(
    lessons: Sequence[Lesson], label_tokens: Sequence[Sequence[str]], profiles: Floats, translations: Floats, seed: int
) -> Scorer:
    """A softmax over routes. Where several give an example's answer, their chances are summed."""
    seed_torch(seed)
    questions: list[Question] = [lesson.question for lesson in lessons if lesson.question]
    single = range(0, 2 * len(profiles), 1 if len(profiles) <= _BOTH_WAYS_UP_TO else 2)
    routes = sorted({*((step,) for step in single), *(route for lesson in lessons for route in lesson.routes)})
    rows = {route: row for row, route in enumerate(routes)}
    right = [[rows[route] for route in lesson.routes] for lesson in lessons]
    # In the graph's embedding, a route is the sum of its steps.
    moves = [sum(translations[step >> 1] * (-1 if step & 1 else 1) for step in route) for route in routes]
    dense = np.hstack([profiles[[route[-1] >> 1 for route in routes]], 0.3 * np.array(moves)]).astype(np.float32)
    asking = _Bags([grams(question) for question in questions], np.array([q.vector for q in questions]), 2)
    answering = _Bags([_parts(route, label_tokens) for route in routes], dense, 1)
    every_route = answering.batch(np.arange(len(routes)))
    width = max(map(len, right))
    padded = torch.tensor([row + row[:1] * (width - len(row)) for row in right])
    padding = torch.tensor([[0.0] * len(row) + [-1e4] * (width - len(row)) for row in right])

    def loss(indexes: Ints) -> torch.Tensor:
        chances: torch.Tensor = (asking(*asking.batch(indexes)) @ answering(*every_route).T).log_softmax(1)
        return -(chances.gather(1, padded[indexes]) + padding[indexes]).logsumexp(1).mean()

    # Many routes make each step dear, and learn less from more of them.
    steps = max(_MIN_STEPS * (len(routes) < 1000), _EPOCHS * len(lessons) // _BATCH)
    network = torch.nn.ModuleList([asking, answering])
    train(network, loss, count=len(lessons), steps=steps, batch=_BATCH, rate=0.02, seed=seed, decay=0.1)
    with torch.no_grad():
        arrays = (asking.table.weight, asking.projection.weight, answering(*every_route))
        return Scorer(routes, asking.terms, *(array.detach().numpy() for array in arrays))


def _says_nothing(routes: Sequence[Route]) -> bool:
    """Whether a word used with these routes points to no relation."""
    relations = Counter(relation for route in routes for relation in {step >> 1 for step in route})
    return len(relations) >= _FAMILIAR_RELATIONS and max(relations.values()) < _TELLING_SHARE * len(routes)


def learn_words(lessons: Sequence[Lesson], scorer: Scorer | None = None) -> Phrasing:
    alone = Counter(lesson.routes[0] for lesson in lessons if len(lesson.routes) == 1)
    taught: dict[Route, Counter[frozenset[str]]] = {}
    uses: dict[str, list[Route]] = {}
    for lesson in lessons:
        assert lesson.question is not None
        routes = lesson.routes
        if scorer and len(routes) > 1:
            chances = scorer.log_chances(lesson.question)
            routes = [max(routes, key=lambda route: chances[scorer.rows[route]])]
        route = max(routes, key=lambda route: (-len(route), alone[route]))
        taught.setdefault(route, Counter())[lesson.question.signature] += 1
        for word in lesson.question.content:
            uses.setdefault(word, []).append(route)
    enough = max(_FAMILIAR_EXAMPLES, _FAMILIAR_SHARE * len(lessons))
    familiar = {word for word, routes in uses.items() if len(routes) >= enough and _says_nothing(routes)}
    commonest = {route: [words for words, _ in counts.most_common(_MAX_TAUGHT)] for route, counts in taught.items()}
    return Phrasing(commonest, frozenset(familiar), scorer)
