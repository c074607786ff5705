"""The classifier of tasks: a quick head that needs no encoder, and a full one that reads the sentence vector too."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from botmux.language.lexicon.antonyms import sides_of
from botmux.runtime.release.files import Floats, read_array, read_json
from botmux.search.matching.pair_features import opposed
from botmux.search.matching.profile import codes_of
from botmux.search.retrieval.sorted_keys import rows_of
from botmux.services.task.classifying.features import describe
from botmux.services.task.classifying.head import Head, Inputs, Vote
from botmux.services.task.recognition.knowledge import Knowledge
from botmux.v1.bot_pb2 import Analysis

# The classifier runs on the event loop.
_MAX_LENGTH = 400


class Classifier:
    """Written by botmux.services.task.building.classifier."""

    def __init__(self, folder: Path, knowledge: Knowledge) -> None:
        about = read_json(folder / "classifier.json")
        self._knowledge, self._framing = knowledge, frozenset(about["framing"])
        self._keys, self._idf = read_array(folder, "keys"), read_array(folder, "idf")
        self._quick, self._full = Head.load(folder / "quick"), Head.load(folder / "full")
        self._sides, self._codes = ([frozenset(own) for own in about[name]] for name in ("sides", "codes"))
        # The share of the vote from which the quick head answers alone.
        self.sure_from: float = about["sure_from"]
        self.may_stop = self.sure_from <= 1
        # How much the classifier's view of whether any task is meant counts beside the matcher's.
        self.trust: float = about["trust"]

    def read(self, analysis: Analysis) -> Inputs | None:
        """None for a long message."""
        if max(len(analysis.query), len(analysis.folded)) > _MAX_LENGTH:
            return None
        described = describe(analysis, self._knowledge, self._framing)
        rows = rows_of(self._keys, described.keys)
        return Inputs(rows, described.weights(self._idf.take(rows)), described.vector, described.familiarity(rows))

    def quickly(self, inputs: Inputs) -> Vote:
        return self._quick.vote(inputs)

    def fully(self, inputs: Inputs, sentence: Floats) -> Vote:
        return self._full.vote(replace(inputs, vector=np.concatenate([inputs.vector, sentence])))

    def overlooks(self, text: str, task: int) -> bool:
        """Whether one word may set the message apart from the task: its opposite, or the lack of its model number."""
        codes = self._codes[task]
        return opposed(sides_of(text), self._sides[task]) or bool(codes and codes - codes_of(text))
