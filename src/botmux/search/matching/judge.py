"""Turns the matcher's features into a ranking of entries, and a probability for each."""

import math
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from botmux.runtime.release.files import Floats, read_json
from botmux.search.matching.evidence import COLUMN, Evidence
from botmux.search.models.onnx_model import OnnxModel

SHIPPED = Path(__file__).parent / "data"
_FOR_CHOICE = [COLUMN[name] for name in ("dense_ridge", "joint_ridge", "lexical_ridge")]
_FOR_CONFIDENCE = [COLUMN[name] for name in ("joint_ridge", "cosine", "gram_cosine", "novelty", "known_grams")]
# Brings the trees' and the networks' logits to the size of the other inputs, which the fits' penalty assumes.
LOGIT_SCALE = 0.125


@dataclass(frozen=True, slots=True)
class Match:
    entry: int
    # The probability that this is the entry meant.
    confidence: float


def sigmoid(logit: float) -> float:
    return 1 / (1 + math.exp(-max(logit, -30)))


def softmax(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max())
    shares: Floats = odds / odds.sum()
    return shares


def choice_inputs(evidence: Evidence, trees: Floats, extras: list[Floats]) -> Floats:
    """A row for each candidate. `extras` are the logits of the bot's own networks and of its cross-encoder."""
    return np.column_stack([LOGIT_SCALE * trees, evidence.features[:, _FOR_CHOICE], *(LOGIT_SCALE * e for e in extras)])


def confidence_inputs(evidence: Evidence, inputs: Floats, shares: Floats) -> Floats:
    """For the best candidate: its lead over the others, and how well it fits by itself."""
    best = int(shares.argmax())
    share = min(float(shares[best]), 0.9999)
    lead = [1, math.log(share), LOGIT_SCALE * math.log(share / (1 - share)), inputs[best, 0]]
    return np.concatenate(
        [lead, evidence.features[best, _FOR_CONFIDENCE], inputs[best, 1 + len(_FOR_CHOICE) :]], dtype=np.float32
    )


def ranked(entries: list[int], shares: list[float], confidence: float) -> list[Match]:
    """The best gets the confidence. The others get theirs in proportion, out of what it leaves."""
    best, *others = sorted(range(len(shares)), key=shares.__getitem__, reverse=True)
    scale = min(confidence / shares[best], (1 - confidence) / max(1 - shares[best], 1e-6))
    return [Match(entries[best], confidence), *[Match(entries[i], scale * shares[i]) for i in others]]


@dataclass(frozen=True)
class Weights:
    """For choice_inputs and for confidence_inputs."""

    choice: Floats
    confidence: Floats

    @classmethod
    def load(cls, path: Path) -> "Weights":
        return cls(**{name: np.array(values, np.float32) for name, values in read_json(path).items()})

    def as_json(self) -> dict[str, list[float]]:
        return {name: [round(value, 5) for value in weights.tolist()] for name, weights in vars(self).items()}


class Trees:
    """The cold-start matcher: log-odds that each candidate is right, learned from other bots than this one."""

    def __init__(self, folder: Path) -> None:
        self._model = OnnxModel(folder / "trees.onnx")

    def __call__(self, evidence: Evidence) -> Floats:
        return self._model.run(features=evidence.features)[0][:, 0]


@cache
def shipped_weights() -> Weights:
    return Weights.load(SHIPPED / "weights.json")
