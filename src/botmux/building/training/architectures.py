"""The deep matchers. A representation model scores every entry; an interaction model scores given pairs."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from botmux.search.matching.deep import SEQUENCE_LENGTH, UNIT_BUCKETS

WIDTH = 128


class Network(nn.Module):
    # The names of forward's arguments, as botmux.search.matching.deep makes them.
    inputs: tuple[str, ...]
    rate: float


class _Representation(Network):
    """Scores by the cosine between the message's vector and one learned for each entry."""

    def __init__(self, entries: int, scale: float) -> None:
        super().__init__()
        self.entries = nn.Parameter(torch.randn(entries, WIDTH) * 0.1)
        self.scale = scale

    def compare(self, message: Tensor) -> Tensor:
        return self.scale * functional.normalize(message) @ functional.normalize(self.entries).T


class Dssm(_Representation):
    """Hashed n-grams and word vectors, summed and squashed."""

    inputs = ("grams", "weights", "gist")
    rate = 0.02

    def __init__(self, entries: int, grams: int, vector_size: int) -> None:
        super().__init__(entries, scale=14)
        self.bag = nn.EmbeddingBag(grams, WIDTH, mode="sum")
        nn.init.normal_(self.bag.weight, std=0.01)
        self.gist = nn.Linear(vector_size, WIDTH)

    def forward(self, grams: Tensor, weights: Tensor, gist: Tensor) -> Tensor:
        if self.training:
            kept = (weights > 0) & (torch.rand_like(weights) > 0.35)
            starts = functional.pad(kept.sum(1).cumsum(0)[:-1], (1, 0))
            summed = self.bag(grams[kept], starts, weights[kept] / 0.65)
        else:
            summed = (weights[:, None] @ self.bag.weight[grams])[:, 0]
        return self.compare(torch.tanh(summed + self.gist(functional.dropout(gist, 0.2, self.training))))


class _Units(nn.Module):
    """Each unit's word vector, plus a learned correction."""

    def __init__(self, vector_size: int) -> None:
        super().__init__()
        self.own = nn.Embedding(UNIT_BUCKETS, vector_size, padding_idx=0)
        nn.init.zeros_(self.own.weight)

    def forward(self, ids: Tensor, vectors: Tensor) -> Tensor:
        return functional.dropout(vectors + self.own(ids), 0.25, self.training)


class Cnn(_Representation):
    """ARC-I: convolution and pooling over each text by itself."""

    inputs = ("ids", "vectors")
    rate = 0.006

    def __init__(self, entries: int, grams: int, vector_size: int) -> None:
        super().__init__(entries, scale=14)
        self.units = _Units(vector_size)
        self.convolve = nn.Conv1d(vector_size, WIDTH, 3, padding=1)
        self.project = nn.Linear(WIDTH, WIDTH)

    def forward(self, ids: Tensor, vectors: Tensor) -> Tensor:
        found = torch.relu(self.convolve(self.units(ids, vectors).transpose(1, 2))) * (ids > 0)[:, None]
        return self.compare(self.project(found.amax(2)))


class Gru(_Representation):
    """A bidirectional GRU, pooled over time."""

    inputs = ("ids", "vectors")
    rate = 0.006

    def __init__(self, entries: int, grams: int, vector_size: int) -> None:
        super().__init__(entries, scale=14)
        self.units = _Units(vector_size)
        self.recur = nn.GRU(vector_size, WIDTH // 2, batch_first=True, bidirectional=True)
        self.project = nn.Linear(WIDTH, WIDTH)

    def forward(self, ids: Tensor, vectors: Tensor) -> Tensor:
        states = self.recur(self.units(ids, vectors))[0] - 2.0 * (ids == 0)[:, :, None]
        return self.compare(self.project(states.amax(1)))


class ArcII(Network):
    """ARC-II: the two texts meet unit by unit, and convolutions read the grid."""

    inputs = ("ids", "vectors", "other_ids", "other_vectors")
    rate = 0.004
    _CHANNELS = 8

    def __init__(self, entries: int, grams: int, vector_size: int) -> None:
        super().__init__()
        self.units = _Units(vector_size)
        self.first, self.second = (nn.Conv1d(vector_size, self._CHANNELS - 1, 3, padding=1) for _ in range(2))
        self.read = nn.Sequential(
            nn.MaxPool2d(2),
            nn.Conv2d(self._CHANNELS, 16, 3, padding=1),
            nn.ReLU(),
            nn.MaxPool2d(3),
            nn.Flatten(),
            nn.Linear(16 * (SEQUENCE_LENGTH // 6) ** 2, 32),
            nn.ReLU(),
            nn.Linear(32, 1),
        )

    def forward(self, ids: Tensor, vectors: Tensor, other_ids: Tensor, other_vectors: Tensor) -> Tensor:
        own, others = self.units(ids, vectors), self.units(other_ids, other_vectors)
        pairs, size = others.shape[1], own.shape[-1]
        rows = self.first(own.transpose(1, 2))[:, None, :, :, None]
        columns = self.second(others.reshape(-1, SEQUENCE_LENGTH, size).transpose(1, 2))
        columns = columns.reshape(-1, pairs, self._CHANNELS - 1, 1, SEQUENCE_LENGTH)
        # One channel holds the units' dot products, which the windows alone would need far more data to learn.
        grid = torch.cat([torch.relu(rows + columns), 3 * (own[:, None] @ others.transpose(2, 3))[:, :, None]], 2)
        scores: Tensor = self.read(grid.reshape(-1, self._CHANNELS, SEQUENCE_LENGTH, SEQUENCE_LENGTH))
        return scores.reshape(-1, pairs)


ARCHITECTURES: dict[str, type[Dssm | Cnn | Gru | ArcII]] = {"dssm": Dssm, "cnn": Cnn, "gru": Gru, "arc2": ArcII}
