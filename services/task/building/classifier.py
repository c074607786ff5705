"""Trains the intent classifier, and sets its early-exit threshold on held-out examples."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from botmux.building.context import BuildContext
from botmux.building.training.off_topic import idle_messages, off_topic_messages
from botmux.building.training.own_networks import LARGE
from botmux.language.analysis import Analyzer
from botmux.language.lexicon.antonyms import sides_of
from botmux.language.words import units
from botmux.messages import tr
from botmux.runtime.release.files import Floats, write_arrays, write_json
from botmux.search.matching.profile import codes_of
from botmux.search.retrieval.sorted_keys import rows_of
from botmux.services.task.building.examples import Utterance
from botmux.services.task.building.heads import OFF_TOPIC, TrainingSet, train_head
from botmux.services.task.classifying.features import MessageFeatures, featurize
from botmux.services.task.classifying.head import Prediction
from botmux.services.task.recognition.gazetteer import Value
from botmux.services.task.recognition.resources import LexicalResources
from botmux.v1.bot_pb2 import Analysis

_LOWEST_STOP, _NEVER = 0.9, 2.0
# Shrinks the classifier's weight against the matcher's when it was calibrated on few examples. The weight is 1/4 with
# this many, and tends to 1/2.
_HALF_TRUSTED = 500


@dataclass(frozen=True, slots=True)
class _Row:
    task: int
    analysis: Analysis
    values: tuple[Value, ...]
    frame: str

    @property
    def text(self) -> str:
        return self.analysis.query

    def outside(self) -> set[str]:
        inside = Counter(unit for value, *_ in self.values for unit in units(value))
        return set(Counter(units(self.text)) - inside)

    def codes(self) -> frozenset[str]:
        return codes_of(self.text).difference(*(codes_of(value) for value, *_ in self.values))


class _Framing:
    """Finds the carrier-phrase words: those that mostly occur outside slot values."""

    def __init__(self, rows: Sequence[_Row]) -> None:
        self._outside = Counter(unit for row in rows for unit in row.outside())
        self._anywhere = Counter(unit for row in rows for unit in set(units(row.text)))
        self.units = {unit for unit, count in self._outside.items() if 2 * count > self._anywhere[unit]}

    def without(self, row: _Row) -> set[str]:
        """The example's carrier words, judged leave-one-out, as for an unseen message."""
        own = row.outside()
        return {unit for unit in units(row.text) if 2 * (self._outside[unit] - (unit in own)) >= self._anywhere[unit]}


def _vocabulary(examples: Sequence[MessageFeatures]) -> tuple[NDArray[np.uint32], Floats]:
    """The keys of the examples' features, and the IDF of each. Key 0 stands for those that no example has."""
    every = np.concatenate([np.zeros(1, np.uint32), *(example.keys for example in examples)])
    keys, counts = np.unique(every, return_counts=True)
    return keys, (1 + np.log((len(examples) + 1) / (counts + (keys > 0)))).astype(np.float32)


def _messages(
    described: Sequence[MessageFeatures], examples: Sequence[_Row], keys: NDArray[np.uint32], idf: Floats
) -> TrainingSet:
    """The rows of `described` after those of the examples are off-topic messages."""
    off_topic = len(described) - len(examples)
    tasks = np.array([example.task for example in examples] + [OFF_TOPIC] * off_topic)
    # Groups examples by template for cross-validation. One that is only a value is its own group.
    wordings = np.unique([row.frame or row.text for row in examples] + [""] * off_topic, return_inverse=True)[1]
    rows = [rows_of(keys, message.keys) for message in described]
    weights = [message.weights(idf[own]) * (own > 0) for message, own in zip(described, rows, strict=True)]
    entries = np.concatenate(weights), np.concatenate(rows), np.cumsum([0, *map(len, rows)])
    matrix = sparse.csr_matrix(entries, (len(described), len(keys)))
    return TrainingSet(described, rows, matrix, np.array([message.vector for message in described]), tasks, wordings)


def _early_exit_threshold(quick: Sequence[Prediction], full: Sequence[Prediction], allowed_loss: float) -> float:
    """The lowest softmax probability at which skipping the encoder changes no more predictions than is allowed."""
    changed = [own.share for own, other in zip(quick, full, strict=True) if own.task != other.task and own.settles(0)]
    # Half of the allowed loss is reserved for disagreement with the matcher, which is not measured here.
    too_many = sorted(changed, reverse=True)[int(allowed_loss * len(quick) / 2) :]
    return max([_LOWEST_STOP, *(math.nextafter(share, 2) for share in too_many)]) if allowed_loss and quick else _NEVER


def train_classifier(
    examples: Mapping[str, Sequence[Utterance]], resources: LexicalResources, out: Path, context: BuildContext
) -> str:
    """`examples` are by task, of which there are two or more. Returns a line for the build's report."""
    settings, analyse = context.settings, Analyzer(context.settings.languages, context.rewriter).analyse
    by_task = [
        [
            _Row(index, analyse(example.text), example.said(task), " ".join(units(example.frame(" "))))
            for example in dict.fromkeys(map(Utterance.folded, own))
        ]
        for index, (task, own) in enumerate(examples.items())
    ]
    rows = [row for own in by_task for row in own]
    off_topic = [analyse(text) for source in (off_topic_messages, idle_messages) for text in source(settings.languages)]
    framing = _Framing(rows)
    described = [featurize(row.analysis, resources, framing.without(row), row.values) for row in rows]
    keys, idf = _vocabulary(described)
    described += [featurize(message, resources, framing.units) for message in off_topic]
    plain = _messages(described, rows, keys, idf)
    sentences = context.vectors([row.text for row in rows] + [message.query for message in off_topic])
    encoded = replace(plain, vectors=np.hstack([plain.vectors, sentences]))
    (quick, by_quick), (full, by_full) = (train_head(messages, settings.seed) for messages in (plain, encoded))
    quick_predictions, full_predictions = ([prediction for _, prediction in cases] for cases in (by_quick, by_full))
    # A small bot has no early exit: its examples are too poor a sample of real messages.
    sure_from = _early_exit_threshold(
        quick_predictions, full_predictions, settings.matching.early_stop_loss * (len(rows) >= LARGE)
    )
    write_arrays(out, keys=keys, idf=idf)
    write_arrays(out / "quick", **vars(quick))
    write_arrays(out / "full", **vars(full))
    about = {
        "framing": sorted(framing.units),
        "sides": [sorted({side for row in own for side in sides_of(row.text)}) for own in by_task],
        "codes": [sorted(frozenset.intersection(*(row.codes() for row in own))) for own in by_task],
        "sure_from": sure_from,
        "trust": len(by_full) / (len(by_full) + _HALF_TRUSTED) / 2,
    }
    write_json(out / "classifier.json", about)
    right = sum(prediction.task == task for task, prediction in by_full)
    report = tr("classifier: {right:,} of {count:,} held-out examples right", right=right, count=len(by_full))
    stopped = sum(prediction.settles(sure_from) for prediction in quick_predictions)
    return report + (
        tr(", and {stopped:.0%} need no encoder", stopped=stopped / len(quick_predictions)) if stopped else ""
    )
