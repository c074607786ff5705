"""Trains the neural relevance-aware model, which predicts a query's feedback model without a first search."""

import random
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from scipy.sparse import csr_matrix
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.preprocessing import normalize
from torch import Tensor, nn

from botmux.building.training.networks import export_network, seed_torch, train
from botmux.errors import ContentError
from botmux.messages import tr
from botmux.runtime.release.files import Floats, Ints, write_json
from botmux.services.reader.retrieval.search import Searcher
from botmux.services.reader.retrieval.terms import terms_of, units_of

MAX_TERMS = 12_000
MAX_QUERIES = 8_000
_QUERIES_EACH_PASSAGE = 12
_CLICK_REPEATS = 3
_LONGEST_QUERY = 32
_HIDDEN, _TOPICS, _BATCH, _EPOCHS = 96, 32, 128, 6
# A query's terms, and the target feedback model.
_TrainingPair = tuple[Sequence[str], dict[str, float]]


class RelevanceNetwork(nn.Module):
    """A query goes through the hidden layer of the nearest cluster of intents. Term 0 is padding."""

    topics: Tensor
    centres: Tensor

    def __init__(self, topics: Floats, centres: Floats) -> None:
        super().__init__()
        self.register_buffer("topics", torch.from_numpy(topics))
        self.register_buffer("centres", torch.from_numpy(centres))
        self.embedding = nn.Embedding(len(topics), _HIDDEN, padding_idx=0)
        nn.init.normal_(self.embedding.weight[1:], std=0.1)
        self.hidden = nn.Parameter(torch.eye(_HIDDEN).repeat(len(centres), 1, 1))
        self.output = nn.Linear(_HIDDEN, len(topics) - 1)

    def forward(self, ids: Tensor) -> Tensor:
        cluster = (self.topics[ids].sum(1) @ self.centres.T).argmax(1)
        query = self.embedding(ids).sum(1) / (ids > 0).sum(1, keepdim=True).float().sqrt()
        logits: Tensor = self.output(torch.tanh(query[:, None] @ self.hidden[cluster])[:, 0])
        return logits


def _pseudo_queries(searcher: Searcher, rng: random.Random) -> list[list[str]]:
    """A few short stretches of one sentence, often with the title, as a person might recall them."""
    queries = []
    order = rng.sample(range(searcher.size), min(searcher.size, MAX_QUERIES))
    for turn in range(min(MAX_QUERIES, _QUERIES_EACH_PASSAGE * len(order))):
        keyed = searcher.passages[order[turn % len(order)]]
        units = units_of(rng.choice(keyed.quotes))
        starts = [rng.randrange(len(units) or 1) for _ in range(rng.randint(1, 3))]
        stretches = ["".join(units[start : start + rng.randint(2, 4)]) for start in starts]
        context = [part for part in (keyed.title, keyed.section) if rng.random() < 0.5]
        queries.append(list(dict.fromkeys(terms_of("|".join(context + stretches)))))
    return queries


def _clusters(queries: Any, count: int, seed: int) -> tuple[Floats, Floats]:
    """Each term's place in a space of topics, and the centres of the queries' clusters there."""
    if count == 1 or min(queries.shape) <= _TOPICS:
        return np.zeros((queries.shape[1], 1), np.float32), np.ones((1, 1), np.float32)
    rarity = np.log1p(queries.shape[0] / (1 + np.asarray(queries.sum(0))))
    space = TruncatedSVD(_TOPICS, random_state=seed).fit(normalize(queries.multiply(rarity)))
    topics = (space.components_ * rarity).T
    centres = KMeans(min(count, queries.shape[0]), random_state=seed).fit(normalize(queries @ topics)).cluster_centers_
    return np.ascontiguousarray(topics, np.float32), normalize(centres).astype(np.float32)


def _matrix(rows: Sequence[dict[str, float]], ids: dict[str, int]) -> Any:
    cells = [(weight, row, ids[t]) for row, model in enumerate(rows) for t, weight in model.items() if t in ids]
    weights, numbers, columns = zip(*cells, strict=True)
    return csr_matrix((weights, (numbers, columns)), (len(rows), len(ids) + 1), np.float32)


def write_relevance_network(
    folder: Path, searcher: Searcher, clicks: Sequence[tuple[Sequence[str], Sequence[int]]], seed: int
) -> None:
    """`clicks` are queries' terms with the passages that were chosen. Pseudo-feedback covers the other passages."""
    teacher = searcher.settings.teacher
    examples: list[_TrainingPair] = [
        (terms, searcher.feedback(terms, teacher)) for terms in _pseudo_queries(searcher, random.Random(seed))
    ]
    for terms, chosen in clicks:
        examples += [(terms, searcher.model_of(chosen, np.zeros(len(chosen), np.float32), teacher))] * _CLICK_REPEATS
    counts = Counter(term for terms, model in examples for term in (*terms, *model))
    ids = {term: index for index, (term, _) in enumerate(counts.most_common(MAX_TERMS), 1)}
    write_json(folder / "terms.json", list(ids))
    known = (([term for term in terms if term in ids][:_LONGEST_QUERY], model) for terms, model in examples)
    examples = [(terms, model) for terms, model in known if terms and model]
    if not examples:
        raise ContentError("docs/", tr("there are too few words for `expansion: neural` to learn from."))
    queries = torch.tensor([[*map(ids.__getitem__, t), *[0] * (_LONGEST_QUERY - len(t))] for t, _ in examples])
    targets = _matrix([model for _, model in examples], ids)[:, 1:]
    seed_torch(seed)
    bags = _matrix([dict.fromkeys(terms, 1.0) for terms, _ in examples], ids)
    network = RelevanceNetwork(*_clusters(bags, searcher.settings.intents, seed))

    def loss(indexes: Ints) -> Tensor:
        return nn.functional.cross_entropy(network(queries[indexes]), torch.from_numpy(targets[indexes].toarray()))

    steps = max(150, _EPOCHS * len(examples) // _BATCH)
    train(network, loss, count=len(examples), steps=steps, batch=_BATCH, rate=0.02, seed=seed)
    export_network(network, {"ids": queries[:1]}, folder / "model.onnx")
