"""Trains TransE, TransH or TransR, and checks the result by filtered link prediction."""

from dataclasses import dataclass

import faiss
import numpy as np
import torch
from torch.nn.functional import normalize

from botmux.building.training.networks import seed_torch, train
from botmux.content.settings.kg import EmbeddingSettings
from botmux.language.embeddings import unit_rows
from botmux.runtime.release.files import Floats, Ints
from botmux.services.kg.store.embeddings import Embeddings

RELATED = 3
_BATCH, _NEGATIVES, _MIN_STEPS = 2048, 128, 100
_SHARPNESS = 6.0
_EXACT_UP_TO = 4000


class _Translation(torch.nn.Module):
    """The three differ only in what a relation does to an entity before it translates it."""

    def __init__(self, entities: int, relations: int, settings: EmbeddingSettings) -> None:
        super().__init__()
        self.variant, size = settings.model, settings.size
        self.entities = torch.nn.Embedding(entities, size, sparse=True)
        torch.nn.init.normal_(self.entities.weight, std=0.1)
        self.translations = torch.nn.Parameter(0.02 * torch.randn(relations, size))
        shapes = {"transe": (0,), "transh": (relations, size), "transr": (relations, size, size)}
        self.own = torch.nn.Parameter(torch.randn(shapes[self.variant]))

    def projections(self, relations: torch.Tensor) -> torch.Tensor | None:
        identity = torch.eye(self.translations.shape[1])
        if self.variant == "transh":
            normals = normalize(self.own[relations])
            return identity - normals[:, :, None] * normals[:, None, :]
        return identity + 0.02 * self.own[relations] if self.variant == "transr" else None

    def forward(self, sources: torch.Tensor, steps: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
        """Negative squared distances from each translated source to its true target and to the negative samples.

        Each row of `sources` shares one step and one set of negatives, so that they are projected once.
        """
        count, relations = sources.shape[1], steps >> 1
        vectors = normalize(self.entities(torch.cat([sources, targets], 1)), dim=2)
        if (projections := self.projections(relations)) is not None:
            vectors = vectors @ projections.mT
        moved = vectors[:, :count] + (self.translations[relations] * (1 - 2 * (steps[:, None] & 1)))[:, None]
        own, spare = vectors[:, count : 2 * count], vectors[:, 2 * count :]
        to_own = (2 * (moved * own).sum(2) - (own * own).sum(2))[..., None]
        return torch.cat([to_own, 2 * moved @ spare.mT - (spare * spare).sum(2)[:, None]], 2)


def train_embeddings(
    triples: Ints, entities: int, relations: int, settings: EmbeddingSettings, seed: int
) -> Embeddings:
    seed_torch(seed)
    random = np.random.default_rng(seed)
    network = _Translation(entities, relations, settings)
    triples = triples[np.argsort(triples[:, 1], kind="stable")].astype(np.int64)
    firsts = np.searchsorted(triples[:, 1], np.arange(relations + 1))
    # Small groups where relations have few facts each.
    group = int(np.clip(len(triples) // relations, 8, _NEGATIVES))
    groups = max(8, min(_BATCH, len(triples)) // group)

    def loss(indexes: Ints) -> torch.Tensor:
        relation, back = triples[indexes, 1], random.integers(2, size=(len(indexes), 1))
        rows = triples[random.integers(firsts[relation, None], firsts[relation + 1, None], (len(indexes), group))]
        sources, own = np.where(back, rows[..., 2], rows[..., 0]), np.where(back, rows[..., 0], rows[..., 2])
        spare = random.integers(entities, size=(len(indexes), group // 2))
        given = (sources, 2 * relation + back[:, 0], np.hstack([own, spare]))
        scores: torch.Tensor = _SHARPNESS * network(*map(torch.from_numpy, given))
        return -scores.log_softmax(2)[..., 0].mean()

    steps = max(_MIN_STEPS, settings.epochs * len(triples) // (groups * group))
    train(network, loss, count=len(triples), steps=steps, batch=groups, rate=0.03, seed=seed)
    with torch.no_grad():
        projections = network.projections(torch.arange(relations))
        return Embeddings(
            normalize(network.entities.weight).numpy(),
            network.translations.detach().numpy(),
            np.empty((0, 0, 0), np.float32) if projections is None else projections.numpy(),
        )


@dataclass(frozen=True)
class LinkPrediction:
    reciprocal_rank: float
    hits_at_10: float


def predict_links(embeddings: Embeddings, held_out: Ints, known: Ints) -> LinkPrediction:
    """Ranks each held-out fact's object, and then its subject, among all nodes but the other true ones."""
    ranks = []
    for relation in np.unique(held_out[:, 1]).tolist():
        true = known[known[:, 1] == relation]
        nodes = embeddings.project(embeddings.entities, relation)
        lengths = np.einsum("ij,ij->i", nodes, nodes)
        for triple in held_out[held_out[:, 1] == relation]:
            for source, target, sign in ((0, 2, 1), (2, 0, -1)):
                distances = lengths - 2 * nodes @ (nodes[triple[source]] + sign * embeddings.translations[relation])
                own = distances[triple[target]]
                distances[true[true[:, source] == triple[source], target]] = np.inf
                ranks.append(1 + int((distances <= own).sum()))
    return LinkPrediction(float(np.mean(1 / np.array(ranks))), float(np.mean(np.array(ranks) <= 10)))


def related_entities(embeddings: Embeddings, subjects: Ints) -> Ints:
    """For each node that is a subject, the subjects nearest to it. -1 fills the rest."""
    vectors: Floats = unit_rows(embeddings.entities[subjects])
    faiss.omp_set_num_threads(1)
    kind = "Flat" if len(subjects) <= _EXACT_UP_TO else f"IVF{int(len(subjects) ** 0.5 / 2)},Flat"
    index = faiss.index_factory(vectors.shape[1], kind, faiss.METRIC_INNER_PRODUCT)
    index.train(vectors)
    index.add(vectors)
    nearest = index.search(vectors, RELATED + 1)[1]
    related = np.full((len(embeddings.entities), RELATED + 1), -1, np.int32)
    related[subjects] = np.where((nearest < 0) | (nearest == np.arange(len(subjects))[:, None]), -1, subjects[nearest])
    return related
