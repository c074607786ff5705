"""Runs the models of a matcher over a message. The build validates with the same code that serves."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from botmux.matching.contradiction import Contradictions
from botmux.matching.deep import DeepMatcher
from botmux.matching.evidence import Evidence, gather
from botmux.matching.judge import Trees, choice_inputs
from botmux.matching.questions import Mask, Query, Questions
from botmux.matching.word_vectors import WordVectors
from botmux.release.files import Floats

# Log-odds that an entry loses where the message contradicts it.
CONTRADICTION = 4
_QUICK = ("linear", "dssm")


@dataclass(frozen=True, slots=True)
class First:
    """Logits for every entry: each quick network's, and their mean."""

    each: dict[str, Floats]
    scores: Floats


@dataclass(frozen=True, slots=True)
class Weighed:
    evidence: Evidence
    # For botmux.matching.judge.Weights.choice.
    inputs: Floats
    contradicted: list[bool]


class Stages:
    def __init__(self, folder: Path, word_vectors: WordVectors, trees: Trees, networks: Sequence[str]) -> None:
        self.index = Questions(folder, word_vectors)
        self.contradictions = Contradictions(self.index)
        self.trees = trees
        self._networks = {name: DeepMatcher(folder / f"{name}.onnx", word_vectors) for name in networks}

    def first(self, query: Query, visible: Mask | None = None) -> First | None:
        """None for a bot with neither of the networks that are cheap enough for every message."""
        each = {name: network.score_all(query) for name, network in self._networks.items() if name in _QUICK}
        if not each:
            return None
        mean = sum(each.values(), np.zeros(1, np.float32)) / np.float32(len(each))
        return First(each, mean if visible is None else np.where(visible, mean, np.float32(-99)))

    def second(self, query: Query, vector: Floats, first: First | None, visible: Mask | None = None) -> Weighed | None:
        scores = dict(first.each) if first else {}
        for name, network in self._networks.items():
            if name not in scores and not network.reads_pairs:
                scores[name] = network.score_all(query, vector)
        evidence = gather(self.index, query, vector, visible, scores.get("fused"))
        if evidence is None:
            return None
        extras = [
            scores[name][evidence.entries]
            if name in scores
            else network.score_pairs(query.text, self.questions(evidence))
            for name, network in self._networks.items()
        ]
        contradicted = self.contradictions.of(query.text, evidence.entries.tolist())
        trees = self.trees(evidence) - CONTRADICTION * np.array(contradicted, np.float32)
        return Weighed(evidence, choice_inputs(evidence, trees, extras), contradicted)

    def questions(self, evidence: Evidence) -> list[str]:
        return [self.index.texts[question] for question in evidence.questions.tolist()]
