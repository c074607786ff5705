"""Reads with an extractive question-answering transformer."""

import unicodedata
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from botmux.language.lexicon.questions import QuestionType
from botmux.runtime.release.files import Floats
from botmux.search.models.onnx_model import Transformer
from botmux.services.reader.reading.extraction import AnswerSpan
from botmux.services.reader.retrieval.question import ReaderQuery
from botmux.services.reader.retrieval.ranker import Quote

_LONGEST_SPAN = 40
# The sum of the start and end logits that counts as neutral evidence.
_DOUBTFUL = 9.5
_EVIDENCE_PER_LOGIT = 0.35
# The models were trained on prose and factoid questions, so a low score for anything else is ignored.
_NO_SPAN = (QuestionType.NOTHING, QuestionType.WHETHER, QuestionType.HOW)


def best_span(starts: Floats, ends: Floats) -> tuple[int, int, float]:
    """The first and the last token of the best span, and its score."""
    sums = starts[:, None] + ends[None, :]
    sums[np.tri(len(sums), k=-1, dtype=bool) | ~np.tri(len(sums), k=_LONGEST_SPAN - 1, dtype=bool)] = -np.inf
    first, last = divmod(int(sums.argmax()), len(sums))
    return first, last, float(sums[first, last])


def _whole_words(text: str, start: int, end: int) -> str:
    """A span may begin or end at a piece of a word."""
    while start and text[start - 1 : start + 1].isalnum() and text[start - 1 : start + 1].isascii():
        start -= 1
    while end < len(text) and text[end - 1 : end + 1].isalnum() and text[end - 1 : end + 1].isascii():
        end += 1
    return text[start:end].strip()


class TransformerReader:
    def __init__(self, folder: Path) -> None:
        self._model = Transformer(folder)
        self._model.read("Is it warm?", "It is warm.")

    def read(self, question: ReaderQuery, window: Sequence[Quote]) -> list[AnswerSpan]:
        section = window[0].keyed.passage.section
        context = f"{section}: " if section else ""
        places = []
        for quote in window:
            places.append(len(context))
            context += quote.text + " "
        asked = unicodedata.normalize("NFKC", question.text).strip()
        # The models were trained on well-formed questions, and are less sure without the capital and the mark.
        encoding, (starts, ends, *_) = self._model.read(asked[:1].upper() + asked[1:].rstrip("?.!。") + "?", context)
        offsets = np.array(encoding.offsets)
        in_context = np.array(encoding.sequence_ids) == 1
        readings = []
        for quote, place in zip(window, places, strict=True):
            tokens = np.flatnonzero(in_context & (offsets[:, 1] > place) & (offsets[:, 1] <= place + len(quote.text)))
            if not len(tokens):  # It fell beyond the model's length.
                readings.append(AnswerSpan(quote, quote.text))
                continue
            first, last, score = best_span(starts[tokens], ends[tokens])
            start, end = max(0, offsets[tokens[first], 0] - place), offsets[tokens[last], 1] - place
            evidence = _EVIDENCE_PER_LOGIT * (score - _DOUBTFUL)
            if question.asks in _NO_SPAN or quote.keyed.passage.kind == "table":
                evidence = max(evidence, 0)
            readings.append(AnswerSpan(quote, _whole_words(quote.text, start, end), evidence))
        return readings
