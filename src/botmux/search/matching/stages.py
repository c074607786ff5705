"""Runs the models of a matcher over a message. The build validates with the same code that serves."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from botmux.runtime.release.files import Floats
from botmux.search.matching.contradiction import Contradictions
from botmux.search.matching.deep import DeepMatcher
from botmux.search.matching.early_exit import FastScores
from botmux.search.matching.evidence import Evidence, gather
from botmux.search.matching.judge import Trees, choice_inputs
from botmux.search.matching.linear import Linear
from botmux.search.matching.questions import IndexedText, Mask, Query, Questions
from botmux.search.matching.student import Student
from botmux.search.matching.word_vectors import WordVectors

# Log-odds that an entry loses where the message contradicts it.
CONTRADICTION = 4
# These train in moments, without PyTorch.
LINEAR = frozenset(("linear", "fused"))
# Validation has seen little of an entry with fewer questions than this.
_WELL_KNOWN = 5


@dataclass(frozen=True, slots=True)
class Weighed:
    evidence: Evidence
    # For botmux.search.matching.judge.Weights.choice.
    inputs: Floats


class Stages:
    def __init__(self, folder: Path, word_vectors: WordVectors, trees: Trees, networks: Sequence[str]) -> None:
        self.index = Questions(folder, word_vectors)
        self.contradictions = Contradictions(self.index)
        self.trees, self._names = trees, networks
        self._linear = {name: Linear(folder / name) for name in networks if name in LINEAR}
        self._deep = {
            name: DeepMatcher(folder / f"{name}.onnx", word_vectors) for name in networks if name not in LINEAR
        }
        self.has_student = (folder / "student").exists()
        if self.has_student:
            self._student = Student(folder / "student", word_vectors, self._linear.get("fused"))

    def fast_scores(self, message: IndexedText, vector: Floats | None) -> FastScores | None:
        """By the sentence vector, or by the student's guess at it. None where a little-known entry may be meant."""
        fast = self._student.fast_scores(message, vector, self.index.vocabulary)
        doubtful = self.index.sizes[fast.nearest] < _WELL_KNOWN and fast.options[0].argmax() != fast.nearest
        return None if doubtful else fast

    def weigh(self, query: Query, vector: Floats, visible: Mask | None = None) -> Weighed | None:
        scores = {name: model(query.grams, vector) for name, model in self._linear.items()}
        scores |= {name: network.score_all(query) for name, network in self._deep.items() if not network.reads_pairs}
        evidence = gather(self.index, query, vector, visible, scores.get("fused"))
        if evidence is None:
            return None
        extras = [
            scores[name][evidence.entries]
            if name in scores
            else self._deep[name].score_pairs(query.text, self.questions(evidence))
            for name in self._names
        ]
        contradicted = self.contradictions.of(query.text, evidence.entries.tolist())
        trees = self.trees(evidence) - CONTRADICTION * np.array(contradicted, np.float32)
        return Weighed(evidence, choice_inputs(evidence, trees, extras))

    def questions(self, evidence: Evidence) -> list[str]:
        return [self.index.texts[question] for question in evidence.questions.tolist()]
