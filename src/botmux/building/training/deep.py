"""The one trainer of the deep matchers: a bot's own questions, hard negatives, and the encoder as teacher."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from botmux.building.training.architectures import ARCHITECTURES, Network
from botmux.building.training.networks import export_network, seed_torch, train
from botmux.building.training.questions import Examples
from botmux.building.training.teacher import Teacher
from botmux.runtime.release.files import Ints
from botmux.search.matching.deep import bag_inputs, sequence_inputs
from botmux.search.matching.vocabulary import GramTable
from botmux.search.matching.word_vectors import WordVectors

BATCH = 256
_PAIR_BATCH = 48
_PAIRS = 4
_MAX_GRAMS = 320
_TEACHER_SHARE = 0.25


def _inputs(network: Network, examples: Examples, grams: GramTable, vectors: WordVectors) -> dict[str, Tensor]:
    if "grams" in network.inputs:
        rows = [
            bag_inputs(grams.of(text), words, vectors)
            for text, words in zip(examples.texts, examples.words, strict=True)
        ]
    else:
        rows = [sequence_inputs(text, vectors) for text in examples.texts]
    stacked = {}
    for name, sample in rows[0].items():
        length = max(1, min(_MAX_GRAMS, max(len(row[name]) for row in rows)))
        padded = np.zeros((len(rows), length, *sample.shape[1:]), sample.dtype)
        for number, row in enumerate(rows):
            padded[number, : len(row[name])] = row[name][:length]
        stacked[name] = torch.from_numpy(padded)
    return stacked


def train_deep(
    name: str,
    examples: Examples,
    entries: int,
    grams: GramTable,
    vectors: WordVectors,
    path: Path,
    *,
    steps: int,
    seed: int,
) -> Network:
    """Trains a network, and exports it to `path`."""
    seed_torch(seed)
    network = ARCHITECTURES[name](entries, len(grams.hashes), vectors.size)
    data, teacher = _inputs(network, examples, grams, vectors), Teacher(examples, entries, seed)
    paired = "other_ids" in network.inputs

    def arguments(batch: Ints, others: Ints) -> dict[str, Tensor]:
        return {key: data[key.removeprefix("other_")][others if "other_" in key else batch] for key in network.inputs}

    def loss(batch: Ints) -> Tensor:
        # Column 0 of `rivals` is the right entry, and the others are those that the teacher confuses it with.
        rivals, beliefs = teacher.rivals(batch, _PAIRS if paired else None)
        scores = network(**arguments(batch, teacher.questions(batch, rivals) if paired else batch))
        surprise = -functional.log_softmax(scores, 1)
        if not paired:
            surprise = surprise.gather(1, torch.from_numpy(rivals))
        losses = (1 - _TEACHER_SHARE) * surprise[:, 0] + _TEACHER_SHARE * (torch.from_numpy(beliefs) * surprise).sum(1)
        result: Tensor = losses.mean()
        return result

    train(
        network,
        loss,
        count=len(examples),
        steps=steps,
        batch=_PAIR_BATCH if paired else BATCH,
        rate=network.rate,
        seed=seed,
    )
    export_network(network, arguments(np.array([0]), np.array([[0, 0]])), path)
    return network
