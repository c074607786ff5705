"""Finds the entry that a message means, by steps from cheap to dear, and stops at the first that is sure."""

import math
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from botmux.language.keys import exact_key
from botmux.language.lexicon.stop_words import STOP_WORDS
from botmux.messages import Lazy
from botmux.runtime.bots import Trace
from botmux.runtime.release.files import Floats, read_json
from botmux.search.matching.early_exit import EarlyExit
from botmux.search.matching.evidence import COLUMN
from botmux.search.matching.judge import (
    LOGIT_SCALE,
    Match,
    Trees,
    Weights,
    confidence_inputs,
    ranked,
    sigmoid,
    softmax,
)
from botmux.search.matching.questions import IndexedText, Mask, Query
from botmux.search.matching.reranker import Reranker
from botmux.search.matching.stages import Stages, Weighed
from botmux.search.matching.word_vectors import WordVectors
from botmux.search.models.encoder import Encoder
from botmux.search.models.workers import Workers
from botmux.v1.bot_pb2 import Analysis

EXACT = 0.995
# From this many questions, an entry's confidence rests wholly on the fit to the bot's own paraphrases.
_FULLY_TRUSTED = 16


@dataclass(frozen=True, slots=True)
class Matched:
    # Best first.
    matches: list[Match]
    # Whether a step that validation proved safe answered alone.
    stopped_early: bool


class Matcher:
    """Written by botmux.building.training.matcher. The entry after the last real one holds the messages to decline."""

    def __init__(self, folder: Path, encoder: Encoder) -> None:
        plan = read_json(folder / "plan.json")
        self._stages = Stages(folder, WordVectors(folder / "words", encoder), Trees(folder), plan["networks"])
        self.index = index = self._stages.index
        self._rejects = len(index.sizes) - 1
        self._own, self._shipped = (Weights.load(folder / name) for name in ("weights.json", "shipped_weights.json"))
        self._validated: bool = plan["validated"]
        self._stops = {step: EarlyExit.of(stored) for step, stored in plan["stops"].items()}
        self._reranker = Reranker(folder / "reranker") if (folder / "reranker").exists() else None
        self._ceiling, self._reranking = plan["reranker_ceiling"], Workers("reranker")
        self.encoder = Encoder(folder / "encoder") if (folder / "encoder").exists() else encoder
        self._exact: dict[str, list[int]] = {}
        for text, entry, is_title in zip(index.texts, index.entry_of.tolist(), index.is_title.tolist(), strict=True):
            if not is_title:
                self._exact.setdefault(exact_key(text), []).append(entry)
        self.encoder.load()
        encoder.load()
        index.warm_up()

    async def match(self, analysis: Analysis, trace: Trace, visible: Mask | None = None) -> Matched:
        """`visible` has a flag for each entry, and hides the others before anything is ranked."""
        visible, early = None if visible is None else np.append(visible, True), True
        if matches := self.exactly(analysis.query, visible):
            trace.step("exact", Lazy("stopped: the message is a stored question"))
        else:
            message = self.index.message(analysis.query, list(analysis.words))
            matches = self._quickly("guess", message, None, visible, trace)
            if not matches:
                vector = await self.encoder.vector(analysis)
                trace.step("encode")
                if not (matches := self._quickly("votes", message, vector, visible, trace)):
                    matches, early = await self._fully(message, vector, visible, trace), False
        return Matched(
            [m for m in matches if m.entry != self._rejects and (visible is None or visible[m.entry])], early
        )

    def trust(self, entry: int) -> float:
        """As Evidence.trust."""
        return self._validated * min(1, math.log(self.index.sizes[entry], _FULLY_TRUSTED))

    def exactly(self, text: str, visible: Mask | None) -> list[Match]:
        entries = [entry for entry in self._exact.get(exact_key(text), ()) if visible is None or visible[entry]]
        return [Match(entry, EXACT * count / len(entries)) for entry, count in Counter(entries).most_common()]

    def _quickly(
        self, step: str, message: IndexedText, vector: Floats | None, visible: Mask | None, trace: Trace
    ) -> list[Match]:
        """Nothing, unless this step is sure of what the trees would say."""
        if step not in self._stops or STOP_WORDS.issuperset(message.words):
            return []
        stop, fast = self._stops[step], self._stages.fast_scores(message, vector)
        if fast is None:
            trace.step(step, Lazy("went on: an entry with few questions may be meant"))
            return []
        matches, agreement = stop.judge(fast)
        best = matches[0].entry
        sure = (
            agreement >= stop.start
            and best != self._rejects
            and (visible is None or bool(visible[best]))
            and not self._stages.contradictions.of(message.text, [best])[0]
        )
        if trace.wanted:
            trace.step(
                step,
                Lazy(
                    "{result}: {agreement:.3f} sure that the trees would agree",
                    result=Lazy("stopped") if sure else Lazy("went on"),
                    agreement=agreement,
                ),
            )
        return matches if sure else []

    async def _fully(self, message: IndexedText, vector: Floats, visible: Mask | None, trace: Trace) -> list[Match]:
        query = self.index.query(message.text, message.words, visible, message.grams)
        weighed = self._stages.weigh(query, vector, visible)
        trace.step("rank", Lazy("FAISS, BM25 and the trees"))
        return await self._judged(query, weighed, trace) if weighed else []

    async def _judged(self, query: Query, weighed: Weighed, trace: Trace) -> list[Match]:
        # What was fitted to the bot's own paraphrases expects shared words, and another language has none.
        weights = self._shipped if weighed.evidence.features[0, COLUMN["other_language"]] else self._own
        inputs, choice = weighed.inputs, weights.choice
        if self._reranker:
            questions, weight = self._stages.questions(weighed.evidence), LOGIT_SCALE * float(choice[-1])
            logits, read = await self._reranking.run(
                self._reranker.until_sure, query.text, questions, inputs @ choice[:-1], weight, self._ceiling
            )
            trace.step("rerank", Lazy("read {read} of {count} {count:pair|pairs}", read=read, count=len(questions)))
            inputs = np.column_stack([inputs, LOGIT_SCALE * logits])
        shares = softmax(inputs @ choice)
        confidence = sigmoid(float(confidence_inputs(weighed.evidence, inputs, shares) @ weights.confidence))
        return ranked(weighed.evidence.entries.tolist(), shares.tolist(), confidence)
