"""Fits the classifier's heads, and calibrates them on held-out examples."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import expit
from sklearn.svm import LinearSVC

from botmux.building.training.logit import fit_probability
from botmux.language.embeddings import unit_rows
from botmux.runtime.release.files import Floats, Ints
from botmux.services.task.classifying.features import MessageFeatures
from botmux.services.task.classifying.head import EVIDENCE_SIZE, Head, Prediction, evidence

OFF_TOPIC, _HIDDEN = -1, -2
_FOLDS = 4
# Above this many examples times tasks, one fold has cases enough, and four would take minutes.
_MANY = 300_000
# The class prior: requests, off-topic messages, and requests for a task that the bot lacks.
_TRAFFIC = np.array([0.5, 0.3, 0.2])
_PULL = 0.02


@dataclass(frozen=True)
class TrainingSet:
    """The examples, and then some messages whose task is OFF_TOPIC."""

    described: Sequence[MessageFeatures]
    # For each, the rows of its features; and their weights as a sparse matrix.
    rows: Sequence[Ints]
    matrix: Any
    vectors: Floats
    tasks: Ints
    # Equal for examples that differ only in their values.
    wordings: Ints


def _fit(messages: TrainingSet, kept: NDArray[np.bool_], seed: int) -> tuple[Floats, Floats, Floats, Floats]:
    """An SVM for each task against the rest: weights by row and by vector, biases, and the tasks' centres."""
    tasks, vectors, count = messages.tasks[kept], messages.vectors[kept], int(messages.tasks.max()) + 1
    sizes, mean = np.bincount(tasks, minlength=count), vectors.mean(0)
    present, inputs = np.flatnonzero(sizes), sparse.hstack([messages.matrix[kept], vectors - mean], "csr")
    weights, bias = np.zeros((inputs.shape[1], count), np.float32), np.full(count, -1, np.float32)
    with warnings.catch_warnings(action="ignore"):
        # A task with few examples has them count more.
        model = LinearSVC(tol=0.1, dual=True, random_state=seed)
        model.fit(inputs, tasks, np.sqrt(sizes[present].mean() / sizes[tasks]))
    signs = np.array([-1, 1]) if len(present) == 2 else 1
    weights[:, present], bias[present] = model.coef_.T * signs, model.intercept_ * signs
    by_row, by_vector = np.split(weights, [messages.matrix.shape[1]])
    centres = unit_rows(np.array([vectors[tasks == task].sum(0) for task in range(count)]))
    return by_row, by_vector, bias - mean @ by_vector, centres


def _held_out(messages: TrainingSet, seed: int) -> Iterator[tuple[int, list[float], list[float]]]:
    """Cross-validation. Yields each message's label (its task, OFF_TOPIC or _HIDDEN), margins and evidence."""
    tasks, random = messages.tasks, np.random.default_rng(seed)
    count = int(tasks.max()) + 1
    # Folds are grouped by template. Otherwise held-out examples would be easier than real messages.
    dealt, order = random.permutation(len(tasks))[messages.wordings] % _FOLDS, random.permutation(count)
    for fold in range(1 if count * len(tasks) > _MANY else _FOLDS):
        # Whole tasks are hidden too, so that their examples stand in for requests that the bot has no task for.
        hidden = np.isin(tasks, order[fold::_FOLDS][: max(1, count // 10) * (count > 2)])
        kept = (dealt != fold) & ~hidden & (tasks != OFF_TOPIC)
        if len(set(tasks[kept].tolist())) < 2:
            continue
        by_row, by_vector, bias, centres = _fit(messages, kept, seed)
        known = messages.matrix[kept].getnnz(0) * (np.arange(len(by_row)) > 0)
        asked = np.flatnonzero((dealt == fold) | (tasks == OFF_TOPIC))
        every = messages.matrix[asked] @ by_row + messages.vectors[asked] @ by_vector + bias
        for index, margins in zip(asked.tolist(), every, strict=True):
            # The off-topic messages are generic, so those that the bot happens to cover are left out.
            if tasks[index] != OFF_TOPIC or margins.max() < 0.5:
                likeness = float(messages.vectors[index] @ centres[margins.argmax()])
                familiarity = messages.described[index].familiarity(known[messages.rows[index]])
                wanted = _HIDDEN if hidden[index] else int(tasks[index])
                yield wanted, margins.tolist(), evidence(margins.tolist(), likeness, familiarity)


def train_head(messages: TrainingSet, seed: int) -> tuple[Head, list[tuple[int, Prediction]]]:
    """The head, and the true task and out-of-fold prediction of each held-out request."""
    by_row, by_vector, bias, centres = _fit(messages, messages.tasks != OFF_TOPIC, seed)
    scale = np.maximum(np.abs(by_row).max(0), np.float32(1e-6)) / 127
    cases = list(_held_out(messages, seed))
    wanted = np.array([task for task, _, _ in cases], np.int64)
    rows = np.array([row for _, _, row in cases], np.float32).reshape(-1, EVIDENCE_SIZE)
    kinds, asked = -np.minimum(wanted, 0), wanted >= 0
    counts = (len(kinds) * _TRAFFIC / np.maximum(np.bincount(kinds, minlength=3), 1))[kinds]
    calibration = fit_probability(
        list(rows), asked.tolist(), np.zeros(EVIDENCE_SIZE, np.float32), _PULL, counts.tolist()
    )
    held_out = [
        (task, Prediction(margins, float(expit(calibration.dot(row))))) for task, margins, row in cases if task >= 0
    ]
    return Head(np.rint(by_row / scale).astype(np.int8), scale, by_vector, bias, centres, calibration), held_out
