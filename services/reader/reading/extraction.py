"""Reads the likeliest quotes first, and stops once the rest could not matter."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Protocol

from botmux.content.settings.reader import ReaderSettings
from botmux.language.detection import Language
from botmux.search.matching.early_stop import score_until_sure
from botmux.services.reader.retrieval.question import FACTOID, ReaderQuery
from botmux.services.reader.retrieval.ranker import Quote, probabilities

# A quote below this probability is not read.
_WORTH_READING = 0.01


@dataclass(frozen=True, slots=True)
class AnswerSpan:
    quote: Quote
    # The words of the quote that answer the question.
    span: str
    # The span model's log-likelihood ratio, which is added to the quote's log-odds.
    evidence: float = 0.0

    @property
    def score(self) -> float:
        return self.quote.score + self.evidence


class SpanReader(Protocol):
    def read(self, question: ReaderQuery, window: Sequence[Quote]) -> list[AnswerSpan]:
        """An answer span for each quote. The quotes are from one passage, in document order."""


def unread(quotes: Sequence[Quote]) -> list[tuple[AnswerSpan, float]]:
    """The likely quotes with the ranker's own probabilities, and no spans."""
    shares = probabilities([quote.score for quote in quotes]).tolist()
    likely = max(1, sum(share >= _WORTH_READING for share in shares))
    return [(AnswerSpan(quote, ""), share) for quote, share in zip(quotes[:likely], shares, strict=False)]


def windows(quotes: Sequence[Quote], count: int, size: int) -> list[list[Quote]]:
    """Each holds the best quote that is still unread, and as many of its passage's next best as fit."""
    left = [reading.quote for reading, _ in unread(quotes)]
    found: list[list[Quote]] = []
    while left and len(found) < count:
        window = [left.pop(0)]
        for quote in list(left):
            if quote.keyed is window[0].keyed and quote.length + sum(one.length for one in window) <= size:
                window.append(quote)
                left.remove(quote)
        found.append(sorted(window, key=lambda quote: quote.index))
    return found


def read_until_sure(
    question: ReaderQuery, quotes: Sequence[Quote], readers: Mapping[Language, SpanReader], settings: ReaderSettings
) -> list[tuple[AnswerSpan, float]]:
    """The spans of the quotes that were read, best first, each with the probability that it holds the answer."""
    planned = windows(quotes, settings.windows, settings.window_size)

    def weigh(done: Sequence[list[AnswerSpan]]) -> tuple[list[AnswerSpan], list[float]]:
        readings = sorted(chain.from_iterable(done), key=lambda reading: -reading.score)
        seen = {id(reading.quote) for reading in readings}
        unread = [quote.score for quote in quotes if id(quote) not in seen]
        return readings, probabilities([*(reading.score for reading in readings), *unread]).tolist()

    def read(window: list[Quote]) -> list[AnswerSpan]:
        # A list is the answer as a whole, unless one fact in it is asked for.
        if window[0].keyed.passage.kind == "list" and question.asks not in FACTOID:
            return [AnswerSpan(quote, quote.text) for quote in window]
        return readers.get(window[0].keyed.language, next(iter(readers.values()))).read(question, window)

    def sure(done: Sequence[list[AnswerSpan]]) -> bool:
        readings, shares = weigh(done)
        return max(shares[len(readings) :], default=0) < settings.stop_below

    return list(zip(*weigh(score_until_sure(planned, read, sure)), strict=False))
