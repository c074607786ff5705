"""The optional last step: a cross-encoder, which reads the message and a question together."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from botmux.runtime.release.files import Floats
from botmux.search.matching.early_stop import score_until_sure
from botmux.search.models.onnx_model import Transformer

_BATCH = 2


class Reranker:
    def __init__(self, folder: Path) -> None:
        self._model = Transformer(folder)

    def score(self, text: str, question: str) -> float:
        logits = self._model.read(text, question)[1][0]
        return float(logits[-1] - (logits[0] if len(logits) > 1 else 0))

    def until_sure(
        self, text: str, questions: Sequence[str], so_far: Floats, weight: float, ceiling: float
    ) -> tuple[Floats, int]:
        """A logit for each question, and how many were read.

        `so_far` are the candidates' scores without it, and `weight` is what a logit adds to them. Reading stops when
        the next one could not win even with the `ceiling` for a logit. Those not read get the lowest logit seen.
        """
        order = np.argsort(-so_far, kind="stable")

        def sure(logits: Sequence[float]) -> bool:
            read, left = so_far[order[: len(logits)]], so_far[order[len(logits) :]]
            return not len(left) or bool((read + weight * np.array(logits)).max() >= left[0] + weight * ceiling)

        logits = score_until_sure(order.tolist(), lambda index: self.score(text, questions[index]), sure, _BATCH)
        scores = np.full(len(questions), min(logits), np.float32)
        scores[order[: len(logits)]] = logits
        return scores, len(logits)
