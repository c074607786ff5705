"""Words the reader's candidates, their evidence and its replies."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from zlib import crc32

from botmux.services.reader.reading.extraction import AnswerSpan
from botmux.services.reader.retrieval.ranker import Quote
from botmux.services.reader.retrieval.sections import Section, Sections
from botmux.v1.answer_pb2 import Candidate
from botmux.v1.bot_pb2 import Evidence

_MAX_QUOTES = 3
# Below this probability the ranker cannot tell which sentence answers, so a short section is given whole.
_QUOTED_FROM = 0.4
_CONTEXT_BYTES = 450
_SOURCE = {"en": "Source: {}", "zh": "来源：{}"}
_PAGE = {"en": "{}, page {}", "zh": "{}，第{}页"}


@dataclass(frozen=True, slots=True)
class Excerpt:
    """A candidate answer: a quote, or the short section that it stands in."""

    section: Section
    quote: Quote
    span: str = ""
    probability: float = 0
    whole: bool = False

    @property
    def text(self) -> str:
        return self.section.text if self.whole else self.quote.text

    @property
    def id(self) -> str:
        """It finds the text again, and nothing if a new release has changed that."""
        return f"{self.section.number}-{crc32(self.text.encode()):08x}"

    def candidate(self) -> Candidate:
        passage = self.quote.keyed.passage
        return Candidate(
            bot="reader",
            id=self.id,
            text=self.text,
            values=[self.span or self.quote.text],
            confidence=self.probability,
            question=": ".join(dict.fromkeys((passage.title, *passage.headings[-1:])))
            if passage.section
            else self.quote.text[:60] + "…" * (len(self.quote.text) > 60),
            citation=passage.citation(self.quote.index),
        )

    def evidence(self, features: Mapping[str, float]) -> Evidence:
        """In a long passage, the quote is read with the sentence before it, which often names its subject."""
        passage, index = self.quote.keyed.passage, self.quote.index
        body = self.section.text
        if len(body.encode()) > _CONTEXT_BYTES and not (self.whole and not self.probability):
            before = passage.quotes[index - 1] if index and passage.kind == "text" else passage.lead
            fits = len(f"{before}{self.quote.text}".encode()) <= _CONTEXT_BYTES
            body = f"{before * fits} {self.quote.text}"
            body = f"{body} {self.section.text.partition(self.quote.text)[2]}" if self.whole else body
        return Evidence(title=self.section.title, body=body, features=features)


def excerpts_of(readings: Sequence[tuple[AnswerSpan, float]], sections: Sections) -> list[Excerpt]:
    """Best first. Quotes with the same answer, or of one short section, are merged and their probabilities summed."""
    found: list[Excerpt] = []
    for reading, probability in readings:
        section = sections[sections.number_of(reading.quote.keyed)]
        for place, one in enumerate(found):
            together = one.section.number == section.number and section.is_short
            if together or one.quote.text == reading.quote.text or one.span == reading.span:
                found[place] = replace(one, probability=min(1, one.probability + probability))
                break
        else:
            whole = section.is_short and probability < _QUOTED_FROM
            found.append(Excerpt(section, reading.quote, reading.span, probability, whole))
    return sorted(found, key=lambda one: -one.probability)[:_MAX_QUOTES]


def excerpt_named(excerpt_id: str, sections: Sections) -> Excerpt | None:
    number = excerpt_id.partition("-")[0]
    if not number.isdecimal() or int(number) >= len(sections):
        return None
    section = sections[int(number)]
    quotes = [Quote(keyed, index, 0) for keyed in section.passages for index in range(len(keyed.quotes))]
    every = (Excerpt(section, quote, "", 1, whole) for whole in (False, True) for quote in quotes)
    return next((one for one in every if one.id == excerpt_id), None)


def reply_text(candidate: Candidate, language: str) -> str:
    """The quote verbatim, with its source under it."""
    language = language if language in _SOURCE else "en"
    citation = candidate.citation
    place = _PAGE[language].format(citation.file, citation.page) if citation.page else citation.file
    source = f"{citation.heading} ({place})" if citation.heading else place
    return f"{candidate.text}\n{_SOURCE[language].format(source)}"
