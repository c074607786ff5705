"""Finds the entry that a message means, by steps from cheap to dear, and stops at the first that is sure."""

from collections import Counter
from pathlib import Path

import numpy as np

from botmux.bots import Trace
from botmux.matching.evidence import COLUMN
from botmux.matching.judge import LOGIT_SCALE, Match, Trees, Weights, confidence_inputs, ranked, sigmoid, softmax
from botmux.matching.questions import Mask, Query
from botmux.matching.quick import quick_inputs
from botmux.matching.reranker import Reranker
from botmux.matching.stages import Stages, Weighed
from botmux.matching.word_vectors import WordVectors
from botmux.models.encoder import Encoder
from botmux.models.workers import Workers
from botmux.release.files import Floats, read_json
from botmux.retrieval.ranking import top
from botmux.text.keys import exact_key
from botmux.v1.bot_pb2 import Analysis

__all__ = ["Match", "Matcher"]

EXACT = 0.995
CONTRADICTED = 0.2
_QUICK_CANDIDATES = 4


class Matcher:
    """Written by botmux.training.matcher. The entry after the last real one holds the messages to decline."""

    def __init__(self, folder: Path, encoder: Encoder) -> None:
        plan = read_json(folder / "plan.json")
        self._stages = Stages(folder, WordVectors(folder / "words", encoder), Trees(folder), plan["networks"])
        self._index = index = self._stages.index
        self._rejects = len(index.sizes) - 1
        self._own, self._shipped = (Weights.load(folder / name) for name in ("weights.json", "shipped_weights.json"))
        self._quick_weights, self._quick_from = np.array(plan["quick_weights"], np.float32), plan["quick_from"]
        self._reranker = Reranker(folder / "reranker") if (folder / "reranker").exists() else None
        self._ceiling, self._reranking = plan["reranker_ceiling"], Workers("reranker")
        self._encoder = Encoder(folder / "encoder") if (folder / "encoder").exists() else encoder
        self._exact: dict[str, list[int]] = {}
        for text, entry, is_title in zip(index.texts, index.entry_of.tolist(), index.is_title.tolist(), strict=True):
            if not is_title:
                self._exact.setdefault(exact_key(text), []).append(entry)
        self._encoder.load()
        encoder.load()
        # For botmux.matching.added.
        self.index, self.encoder, self.trees, self.shipped = index, self._encoder, self._stages.trees, self._shipped

    async def match(self, analysis: Analysis, trace: Trace, visible: Mask | None = None) -> list[Match]:
        """Best first. `visible` has a flag for each entry, and hides the others before anything is ranked."""
        visible = None if visible is None else np.append(visible, True)
        if matches := self.exactly(analysis.query, visible):
            trace.step("exact", "stopped: the message is a stored question")
        else:
            query = self._index.query(analysis.query, list(analysis.words), visible)
            first = self._stages.first(query, visible)
            matches = self._quickly(query, first.scores, trace) if first and len(self._quick_weights) else []
            if not matches:
                vector = await self._encoder.vector(analysis)
                trace.step("encode")
                weighed = self._stages.second(query, vector, first, visible)
                trace.step("rank", "FAISS, BM25 and the trees")
                matches = await self._judged(query, weighed, trace) if weighed else []
        return [m for m in matches if m.entry != self._rejects and (visible is None or visible[m.entry])]

    def exactly(self, text: str, visible: Mask | None) -> list[Match]:
        entries = [entry for entry in self._exact.get(exact_key(text), ()) if visible is None or visible[entry]]
        return [Match(entry, EXACT * count / len(entries)) for entry, count in Counter(entries).most_common()]

    def _quickly(self, query: Query, scores: Floats, trace: Trace) -> list[Match]:
        shares = softmax(scores)
        inputs = quick_inputs(self._index, query, scores, shares)
        confidence = 0.0 if inputs is None else sigmoid(float(inputs @ self._quick_weights))
        best = top(scores, _QUICK_CANDIDATES)
        entries = best.tolist()
        sure = confidence >= self._quick_from and not self._stages.contradictions.of(query.text, entries[:1])[0]
        trace.step(
            "quick", f"{'stopped' if sure else 'went on'}: BM25 and the n-gram networks are {confidence:.3f} sure"
        )
        return ranked(entries, shares[best], confidence) if sure else []

    async def _judged(self, query: Query, weighed: Weighed, trace: Trace) -> list[Match]:
        # What was fitted to the bot's own paraphrases expects shared words, and another language has none.
        weights = self._shipped if weighed.evidence.features[0, COLUMN["other_language"]] else self._own
        inputs, choice = weighed.inputs, weights.choice
        if self._reranker:
            questions, weight = self._stages.questions(weighed.evidence), LOGIT_SCALE * float(choice[-1])
            logits, read = await self._reranking.run(
                self._reranker.until_sure, query.text, questions, inputs @ choice[:-1], weight, self._ceiling
            )
            trace.step("rerank", f"read {read} of {len(questions)} pairs")
            inputs = np.column_stack([inputs, LOGIT_SCALE * logits])
        shares = softmax(inputs @ choice)
        confidence = sigmoid(float(confidence_inputs(weighed.evidence, inputs, shares) @ weights.confidence))
        entries, best = weighed.evidence.entries.tolist(), int(shares.argmax())
        if weighed.contradicted[best] or entries[best] == self._rejects:
            confidence = min(confidence, CONTRADICTED)
        return ranked(entries, shares, confidence)
