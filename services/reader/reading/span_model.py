"""Reads Chinese with the small network that scripts/train_reader_spans.py trains."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from botmux.language.parts_of_speech import PartsOfSpeech
from botmux.language.words import chinese_segmenter
from botmux.runtime.release.files import Floats, read_json
from botmux.search.models.onnx_model import OnnxModel
from botmux.search.retrieval.ranking import top
from botmux.services.reader.reading.extraction import AnswerSpan
from botmux.services.reader.reading.span_features import question_symbols, sample_of
from botmux.services.reader.retrieval.question import ReaderQuery
from botmux.services.reader.retrieval.ranker import Quote

_SPANS_COMPARED = 40
# The work grows with the square of the length, and only a long list or row is longer than this.
_LONGEST_QUOTE = 600
# Calibration: the network is overconfident on unseen documents.
_TRUST, _TEMPERATURE = 0.5, 1.5


def safest_span(scores: Floats, places: Sequence[tuple[int, int]]) -> tuple[int, int]:
    """The span with the best expected overlap (minimum Bayes risk). `scores` are logits by first and last token."""
    logits = np.where(np.tri(len(scores), k=-1, dtype=bool), -np.inf, scores / _TEMPERATURE).ravel()
    best = top(logits, _SPANS_COMPARED)
    firsts, lasts = np.divmod(best, len(scores))
    bounds = np.array(places)
    starts, ends = bounds[firsts, 0], bounds[lasts, 1]
    shared = np.maximum(0, np.minimum.outer(ends, ends) - np.maximum.outer(starts, starts))
    overlap = 2 * shared / np.add.outer(ends - starts, ends - starts)
    chosen = (overlap @ np.exp(logits[best] - logits[best[0]])).argmax()
    return int(starts[chosen]), int(ends[chosen])


class SpanModel:
    def __init__(self, folder: Path) -> None:
        self._model = OnnxModel(folder / "spans-zh.onnx")
        self._ids = {symbol: index for index, symbol in enumerate(read_json(folder / "spans-zh.json"), 1)}
        self._tags = PartsOfSpeech(folder, "codes", "tags")
        chinese_segmenter()

    def read(self, question: ReaderQuery, window: Sequence[Quote]) -> list[AnswerSpan]:
        asked = np.array([[self._ids.get(symbol, 0) for symbol in question_symbols(question, self._tags)]], np.int64)
        readings = []
        for quote in window:
            if len(quote.text) > _LONGEST_QUOTE:
                readings.append(AnswerSpan(quote, quote.text))
                continue
            sample = sample_of(question, quote.text, quote.keyed.title, self._tags)
            ids = np.array([[[self._ids.get(symbol, 0) for symbol in token] for token in sample.symbols]], np.int64)
            scores, evidence = self._model.run(asked=asked, symbols=ids, matches=sample.matches[None])
            span = quote.text[slice(*safest_span(scores[0], sample.places))]
            # It has seen only prose, so it is not asked to judge a list or a row.
            trust = _TRUST * (quote.keyed.passage.kind == "text")
            readings.append(AnswerSpan(quote, span, trust * float(evidence[0])))
        return readings
