"""Learns from example questions how users word each path."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain

import numpy as np
import torch

from botmux.building.training.networks import seed_torch, train
from botmux.runtime.release.files import Floats, Ints
from botmux.services.kg.building.weak_supervision import TrainingExample
from botmux.services.kg.parsing.question import ParsedQuestion
from botmux.services.kg.ranking.phrasing import PathScorer, Phrasing, grams
from botmux.services.kg.store.graph import RelationPath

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


def _parts(path: RelationPath, label_tokens: Sequence[Sequence[str]]) -> list[str]:
    """The path's features. Paths share them, so one with no examples generalises from similar ones."""
    shape = "".join(str(step & 1) for step in path)
    steps = [f"{len(path) - hop} {step}" for hop, step in enumerate(path)]
    return [str(path), f"shape {shape}", f"first {path[0]}", *steps, *label_tokens[path[-1] >> 1]]


def train_scorer(
    examples: Sequence[TrainingExample],
    label_tokens: Sequence[Sequence[str]],
    profiles: Floats,
    translations: Floats,
    seed: int,
) -> PathScorer:
    """A softmax over paths. Where several give an example's answer, their probabilities are summed."""
    seed_torch(seed)
    questions: list[ParsedQuestion] = [example.question for example in examples if example.question]
    single = range(0, 2 * len(profiles), 1 if len(profiles) <= _BOTH_WAYS_UP_TO else 2)
    paths = sorted({*((step,) for step in single), *(path for example in examples for path in example.paths)})
    rows = {path: row for row, path in enumerate(paths)}
    right = [[rows[path] for path in example.paths] for example in examples]
    # In the graph's embedding, a path is the sum of its steps.
    moves = [sum(translations[step >> 1] * (-1 if step & 1 else 1) for step in path) for path in paths]
    dense = np.hstack([profiles[[path[-1] >> 1 for path in paths]], 0.3 * np.array(moves)]).astype(np.float32)
    asking = _Bags([grams(question) for question in questions], np.array([q.vector for q in questions]), 2)
    answering = _Bags([_parts(path, label_tokens) for path in paths], dense, 1)
    every_path = answering.batch(np.arange(len(paths)))
    width = max(map(len, right))
    padded = torch.tensor([row + row[:1] * (width - len(row)) for row in right])
    padding = torch.tensor([[0.0] * len(row) + [-1e4] * (width - len(row)) for row in right])

    def loss(indexes: Ints) -> torch.Tensor:
        probabilities: torch.Tensor = (asking(*asking.batch(indexes)) @ answering(*every_path).T).log_softmax(1)
        return -(probabilities.gather(1, padded[indexes]) + padding[indexes]).logsumexp(1).mean()

    # With many paths each step is slow and extra steps gain little, so there is no minimum.
    steps = max(_MIN_STEPS * (len(paths) < 1000), _EPOCHS * len(examples) // _BATCH)
    network = torch.nn.ModuleList([asking, answering])
    train(network, loss, count=len(examples), steps=steps, batch=_BATCH, rate=0.02, seed=seed, decay=0.1)
    with torch.no_grad():
        arrays = (asking.table.weight, asking.projection.weight, answering(*every_path))
        return PathScorer(paths, asking.terms, *(array.detach().numpy() for array in arrays))


def _says_nothing(paths: Sequence[RelationPath]) -> bool:
    """Whether a word that occurs with these paths is uninformative about the relation."""
    relations = Counter(relation for path in paths for relation in {step >> 1 for step in path})
    return len(relations) >= _FAMILIAR_RELATIONS and max(relations.values()) < _TELLING_SHARE * len(paths)


def learn_words(examples: Sequence[TrainingExample], scorer: PathScorer | None = None) -> Phrasing:
    alone = Counter(example.paths[0] for example in examples if len(example.paths) == 1)
    taught: dict[RelationPath, Counter[frozenset[str]]] = {}
    uses: dict[str, list[RelationPath]] = {}
    for example in examples:
        assert example.question is not None
        paths = example.paths
        if scorer and len(paths) > 1:
            probabilities = scorer.log_probabilities(example.question)
            paths = [max(paths, key=lambda path: probabilities[scorer.rows[path]])]
        path = max(paths, key=lambda path: (-len(path), alone[path]))
        taught.setdefault(path, Counter())[example.question.signature] += 1
        for word in example.question.content:
            uses.setdefault(word, []).append(path)
    enough = max(_FAMILIAR_EXAMPLES, _FAMILIAR_SHARE * len(examples))
    familiar = {word for word, paths in uses.items() if len(paths) >= enough and _says_nothing(paths)}
    commonest = {path: [words for words, _ in counts.most_common(_MAX_TAUGHT)] for path, counts in taught.items()}
    return Phrasing(commonest, frozenset(familiar), scorer)
