"""Fits the tagger's conditional random field: one model for all tasks, by L-BFGS.

A feature has a weight only in the columns that some example shows it with, which keeps the model small.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse
from threadpoolctl import threadpool_limits

from botmux.runtime.release.files import Floats, Ints
from botmux.search.retrieval.ranking import top
from botmux.services.task.building.tag_sets import TagSet
from botmux.services.task.tagging.features import Sentence
from botmux.services.task.tagging.tagger import WEIGHT_SCALE, CrfWeights

Tagged = tuple[Sentence, Ints]
_STEPS = 45
_L2 = 1.2
# Scaling an input up lightens the penalty on its weights.
_DENSE_SCALE = 4.0
_MOVE_SCALE = 2.0
# Softmax-margin training: this cost is added to the score of each wrong tag.
_MARGIN = 4.0
# Pruning: a feature is kept if its weights differ this much between tags, up to a limit that falls with more tasks.
_NEGLIGIBLE = 0.02
_TASKS, _ROWS = (50, 200), (20_000, 5000)


class _Batch:
    """One task's examples. Tokens are ordered by position, and within it by sentence, the longest first."""

    def __init__(self, labels: TagSet, examples: Sequence[Tagged]) -> None:
        self.labels = labels
        examples = sorted(examples, key=lambda example: -len(example[1]))
        lengths = np.array([len(tags) for _, tags in examples])
        self.alive = [int((lengths > position).sum()) for position in range(lengths[0])]
        self.starts = np.concatenate([[0], np.cumsum(self.alive)])
        rows = [self.starts[:length] + index for index, length in enumerate(lengths)]
        self.last = np.array([row[-1] for row in rows])
        order = np.argsort(np.concatenate(rows))
        self.keys, local = np.unique(np.concatenate([s.keys for s, _ in examples]), return_inverse=True)
        owners = np.concatenate([row[s.owners] for row, (s, _) in zip(rows, examples, strict=True)])
        ones = np.ones(len(owners), np.float32)
        self.features = sparse.csr_array((ones, (owners, local)), (len(order), len(self.keys)))
        self.dense = _DENSE_SCALE * np.concatenate([s.dense for s, _ in examples])[order]
        self.gold = np.eye(labels.count, dtype=np.float32)[np.concatenate([tags for _, tags in examples])[order]]
        self.gold_moves = np.zeros((labels.count + 1, labels.count + 1))
        for _, tags in examples:
            np.add.at(self.gold_moves, (np.append(-1, tags), np.append(tags, -1)), 1)
        self.allowed = labels.allowed()
        self.cost = _MARGIN * (1 - self.gold)

    def seen_pairs(self, width: int) -> Ints:
        """Each feature and column that stand together in an example, as key * width + column."""
        features, columns = np.nonzero(self.features.T @ (self.gold @ self.labels.mix.T))
        pairs: Ints = self.keys[features].astype(np.int64) * width + self.labels.columns[columns]
        return pairs

    def expectations(self, scores: Floats, moves: NDArray[Any]) -> tuple[float, NDArray[Any], NDArray[Any]]:
        """Forward-backward: the log partition function, the tag marginals, and the expected transition counts."""
        peak = scores.max(1, keepdims=True)
        potential = np.exp(np.maximum(scores - peak, -60), dtype=np.float64)
        edge = np.exp(moves + self.allowed)
        step, opening, closing = edge[:-1, :-1], edge[-1, :-1], edge[:-1, -1]
        potential[: self.alive[0]] *= opening
        potential[self.last] *= closing
        forward, norms = potential.copy(), np.empty((len(scores), 1))
        spans = [slice(start, start + count) for start, count in zip(self.starts.tolist(), self.alive, strict=False)]
        before = [slice(span.start, span.start + count) for span, count in zip(spans, self.alive[1:], strict=False)]
        for position, here in enumerate(spans):
            if position:
                forward[here] *= forward[before[position - 1]] @ step
            norms[here] = forward[here].sum(1, keepdims=True)
            forward[here] /= norms[here]
        potential /= norms
        backward, pairs = np.ones_like(forward), np.zeros_like(edge)
        for here, earlier in zip(spans[:0:-1], before[::-1], strict=True):
            message = potential[here] * backward[here]
            backward[earlier] = message @ step.T
            pairs[:-1, :-1] += forward[earlier].T @ message
        marginals = forward * backward
        pairs[:-1, :-1] *= step
        pairs[-1, :-1], pairs[:-1, -1] = marginals[: self.alive[0]].sum(0), marginals[self.last].sum(0)
        return float(np.log(norms).sum() + peak.sum(dtype=np.float64)), marginals, pairs


class _Objective:
    """The parameters are the sparse weights, then the dense ones, then each task's transitions."""

    def __init__(self, batches: Sequence[_Batch], width: int) -> None:
        self._batches, self._width = batches, width
        self.pairs = np.unique(np.concatenate([batch.seen_pairs(width) for batch in batches]))
        self._links = []
        for batch in batches:
            wanted = (batch.keys.astype(np.int64)[:, None] * width + batch.labels.columns).ravel()
            places = np.minimum(self.pairs.searchsorted(wanted), len(self.pairs) - 1)
            cells = np.flatnonzero(self.pairs[places] == wanted)
            self._links.append((cells, places[cells]))
        sizes = [len(self.pairs), width * batches[0].dense.shape[1], *(batch.allowed.size for batch in batches)]
        self._cuts, self.size = np.cumsum(sizes)[:-1], sum(sizes)

    def split(self, parameters: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any], list[NDArray[Any]]]:
        weights, dense, *moves = np.split(parameters, self._cuts)
        shaped = [own.reshape(batch.allowed.shape) for own, batch in zip(moves, self._batches, strict=True)]
        return weights, dense.reshape(self._width, -1), shaped

    def __call__(self, parameters: NDArray[Any]) -> tuple[float, NDArray[Any]]:
        loss, gradient = _L2 / 2 * float(parameters @ parameters), _L2 * parameters
        weights, dense, moves = self.split(parameters)
        by_weights, by_dense, by_moves = self.split(gradient)
        for index, (batch, (cells, places)) in enumerate(zip(self._batches, self._links, strict=True)):
            mix, columns = batch.labels.mix, batch.labels.columns
            table = np.zeros((len(batch.keys), len(columns)), np.float32)
            table.ravel()[cells] = weights[places]
            scores = batch.features @ (table @ mix) + batch.dense @ (dense[columns].T.astype(np.float32) @ mix)
            own = _MOVE_SCALE * moves[index]
            partition, marginals, pairs = batch.expectations(scores + batch.cost, own)
            loss += partition - (scores * batch.gold).sum(dtype=np.float64) - (own * batch.gold_moves).sum()
            # Rounding keeps denormal numbers, which are slow, out of the products.
            errors = (marginals - batch.gold).round(8).astype(np.float32)
            by_weights[places] += ((batch.features.T @ errors) @ mix.T).ravel()[cells]
            by_dense[columns] += mix @ (errors.T @ batch.dense)
            by_moves[index] += _MOVE_SCALE * (pairs - batch.gold_moves)
        return loss, gradient


def _table(keys: Ints, by_tag: Floats, most: int) -> tuple[NDArray[np.uint32], NDArray[np.int16]]:
    """Row 0 is empty, and stands for every feature that is not kept."""
    spread = np.ptp(by_tag, axis=1)
    strongest = top(spread, most)
    kept = np.sort(strongest[spread[strongest] >= _NEGLIGIBLE])
    rows = np.pad(np.rint(WEIGHT_SCALE * by_tag[kept]).clip(-32767, 32767), ((1, 0), (0, 0)))
    return np.append(0, keys[kept]).astype(np.uint32), rows.astype(np.int16)


def fit(labels: Mapping[str, TagSet], width: int, examples: Mapping[str, Sequence[Tagged]]) -> Iterator[CrfWeights]:
    """Each task's model. The shared columns are added up here, so that serving only looks rows up."""
    objective = _Objective([_Batch(own, examples[task]) for task, own in labels.items()], width)
    with threadpool_limits(1):  # Sums must not depend on the number of cores.
        options = {"maxiter": _STEPS, "maxcor": 6}
        best = optimize.minimize(objective, np.zeros(objective.size), jac=True, method="L-BFGS-B", options=options).x
    weights, dense, moves = objective.split(best.astype(np.float32))
    keys, rows = np.unique(objective.pairs // width, return_inverse=True)
    by_column = sparse.csc_array((weights, (rows, objective.pairs % width)), (len(keys), width))
    for own, own_moves in zip(labels.values(), moves, strict=True):
        table = _table(keys, by_column[:, own.columns] @ own.mix, int(np.interp(len(labels), _TASKS, _ROWS)))
        yield CrfWeights(*table, _DENSE_SCALE * dense[own.columns].T @ own.mix, own.allowed() + _MOVE_SCALE * own_moves)
