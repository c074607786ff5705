"""Words the reader's candidates and replies."""

from collections.abc import Sequence

from botmux.services.reader.reading.extraction import AnswerSpan
from botmux.v1.answer_pb2 import Candidate

_MAX_CANDIDATES = 3
_SOURCE = {"en": "Source: {}", "zh": "来源：{}"}
_PAGE = {"en": "{}, page {}", "zh": "{}，第{}页"}


def candidates_of(readings: Sequence[tuple[AnswerSpan, float]]) -> list[Candidate]:
    """Best first. Quotes that give the same answer are merged, and their probabilities summed."""
    found: list[Candidate] = []
    for reading, probability in readings:
        quote = reading.quote
        same = (one for one in found if one.text == quote.text or one.values[0] == reading.span)
        if candidate := next(same, None):
            candidate.confidence = min(1.0, candidate.confidence + probability)
            continue
        citation = quote.keyed.passage.citation(quote.index)
        found.append(
            Candidate(bot="reader", text=quote.text, values=[reading.span], confidence=probability, citation=citation)
        )
    return sorted(found, key=lambda candidate: -candidate.confidence)[:_MAX_CANDIDATES]


def reply_text(candidate: Candidate, language: str) -> str:
    """The quote verbatim, with its source under it."""
    language = language if language in _SOURCE else "en"
    citation = candidate.citation
    place = _PAGE[language].format(citation.file, citation.page) if citation.page else citation.file
    source = f"{citation.heading} ({place})" if citation.heading else place
    return f"{candidate.text}\n{_SOURCE[language].format(source)}"
