"""The intent classifier: a quick head that needs no encoder, and a full one that adds the sentence vector."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from botmux.language.lexicon.antonyms import sides_of
from botmux.runtime.release.files import Floats, read_array, read_json
from botmux.search.matching.pair_features import opposed
from botmux.search.matching.profile import codes_of
from botmux.search.retrieval.sorted_keys import rows_of
from botmux.services.task.classifying.features import featurize
from botmux.services.task.classifying.head import Head, Inputs, Prediction
from botmux.services.task.recognition.resources import LexicalResources
from botmux.v1.bot_pb2 import Analysis

# The classifier runs on the event loop.
_MAX_LENGTH = 400


class IntentClassifier:
    """Written by botmux.services.task.building.classifier."""

    def __init__(self, folder: Path, resources: LexicalResources) -> None:
        about = read_json(folder / "classifier.json")
        self._resources, self._framing = resources, frozenset(about["framing"])
        self._keys, self._idf = read_array(folder, "keys"), read_array(folder, "idf")
        self._quick, self._full = Head.load(folder / "quick"), Head.load(folder / "full")
        self._sides, self._codes = ([frozenset(own) for own in about[name]] for name in ("sides", "codes"))
        # The quick head's early-exit threshold.
        self.sure_from: float = about["sure_from"]
        self.may_stop = self.sure_from <= 1
        # The classifier's weight, against the matcher's, in the probability that any task is meant.
        self.trust: float = about["trust"]

    def read(self, analysis: Analysis) -> Inputs | None:
        """None for a long message."""
        if max(len(analysis.query), len(analysis.folded)) > _MAX_LENGTH:
            return None
        described = featurize(analysis, self._resources, self._framing)
        rows = rows_of(self._keys, described.keys)
        return Inputs(rows, described.weights(self._idf.take(rows)), described.vector, described.familiarity(rows))

    def quickly(self, inputs: Inputs) -> Prediction:
        return self._quick.predict(inputs)

    def fully(self, inputs: Inputs, sentence: Floats) -> Prediction:
        return self._full.predict(replace(inputs, vector=np.concatenate([inputs.vector, sentence])))

    def overlooks(self, text: str, task: int) -> bool:
        """Whether the message has an antonym of the task's words or lacks its model number, which the heads miss."""
        codes = self._codes[task]
        return opposed(sides_of(text), self._sides[task]) or bool(codes and codes - codes_of(text))
