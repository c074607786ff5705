"""Chooses the unit that answers: a sentence, a row, a few sentences of prose, or a section with its steps and notes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, takewhile

from botmux.language.lexicon.questions import QuestionType
from botmux.services.reader.reading.extraction import AnswerSpan
from botmux.services.reader.retrieval.question import ReaderQuery
from botmux.services.reader.retrieval.ranker import Quote
from botmux.services.reader.retrieval.sections import PROSE_BYTES, SECTION_BYTES, Section, Sections, text_of

# A quote stands alone only if it is likelier than not to hold the answer.
_QUOTED_FROM = 0.5
# A text that ends so introduces its answer, and is not one.
_LEADS_IN = (":", "：", "?", "？")
# So does a section of no more than this, if it has subsections.
_INTRODUCTION_BYTES = 160


@dataclass(frozen=True, slots=True)
class Excerpt:
    """A candidate answer: consecutive quotes, of which `focus` is the likeliest to hold what was asked."""

    section: Section
    quotes: Sequence[Quote]
    focus: Quote
    span: str = ""
    probability: float = 0
    # Whether it is a section or part of one, which "go on" continues.
    is_section: bool = False

    @property
    def text(self) -> str:
        return text_of(self.quotes)

    def holds(self, quote: Quote) -> bool:
        return any(one.place == quote.place for one in self.quotes)


def _size(quotes: Sequence[Quote]) -> int:
    return sum(len(quote.text.encode()) + 1 for quote in quotes)


def around(focus: Quote, section: Section, limit: int, before: int = 0) -> list[Quote]:
    """The focus with what fits in `limit` bytes: `before` quotes before it, then those after it, then earlier ones."""
    quotes = section.quotes
    start = [quote.place for quote in quotes].index(focus.place)
    end = start + 1 + focus.text.endswith(_LEADS_IN)
    for back, steps in ((1, before), (0, len(quotes)), (1, len(quotes))):
        for _ in range(steps):
            wider = start - back, end + 1 - back
            if wider[0] < 0 or _size(quotes[slice(*wider)]) > limit:
                break
            start, end = wider
    return quotes[start:end]


def remainder(after: Quote, top: Quote, sections: Sections) -> Iterator[Quote]:
    """What follows `after` under the heading of `top`. Under a document's title, that stops at the first heading."""
    above = top.keyed.passage

    def is_under(quote: Quote) -> bool:
        own = quote.keyed.passage
        headings = own.headings[: len(above.headings)] if above.section else own.headings
        return (own.file, headings) == (above.file, above.headings)

    return takewhile(is_under, sections.following(after.keyed.number, after.index + 1))


def next_part(quotes: Iterator[Quote], sections: Sections) -> list[Quote]:
    """One reply's worth of the quotes. It ends with a section if it can, else with a sentence, but not a lead-in."""
    taken: list[Quote] = []
    for quote in quotes:
        number = sections.number_of(quote.keyed.number)
        if taken and quote.place <= taken[-1].place:
            continue
        section = sections[number]
        rest = [one for one in section.quotes if one.place >= quote.place]
        if taken and _size([*taken, *rest]) > SECTION_BYTES and not _only_leads_in(taken):
            break
        if len(section.passages) == 1 and _size(rest) > SECTION_BYTES:
            return taken + [one for one in around(quote, section, SECTION_BYTES) if one.place >= quote.place]
        taken += rest
    return taken


def _only_leads_in(quotes: Sequence[Quote]) -> bool:
    return _size(quotes) <= SECTION_BYTES and (
        quotes[-1].text.endswith(_LEADS_IN) or _size(quotes) <= _INTRODUCTION_BYTES
    )


def _whole(section: Section, focus: Quote, sections: Sections) -> list[Quote]:
    quotes = section.quotes
    if len(section.passages) == 1 and _size(quotes) > SECTION_BYTES:
        return around(focus, section, SECTION_BYTES, before=1)
    if _only_leads_in(quotes):
        return next_part(chain(quotes, remainder(quotes[-1], focus, sections)), sections)
    return quotes


def asks_for_fact(question: ReaderQuery) -> bool:
    return question.asks >= QuestionType.WHAT


def is_read_as_prose(question: ReaderQuery, section: Section) -> bool:
    """Whether the answer is looked for in single sentences, as it is in an encyclopedia."""
    return section.is_prose and question.asks >= QuestionType.WHY


def excerpt_of(reading: AnswerSpan, probability: float, question: ReaderQuery, sections: Sections) -> Excerpt:
    focus, is_likely = reading.quote, probability >= _QUOTED_FROM
    section, kind = sections[sections.number_of(focus.keyed.number)], focus.keyed.passage.kind
    alone = Excerpt(section, [focus], focus, reading.span, probability)
    # If the heading has all that was asked, as with "what is eco mode?", the section is the answer.
    heading = focus.keyed.section.rpartition("|")[2]
    beyond_heading = any(word in focus.keyed.quotes[focus.index] and word not in heading for word in question.words)
    if kind == "table" and beyond_heading:
        return alone
    if (
        kind == "text"
        and is_likely
        and beyond_heading
        and asks_for_fact(question)
        and not focus.text.endswith(_LEADS_IN)
    ):
        return alone
    if is_read_as_prose(question, section) or (section.is_prose and is_likely and len(section.passages) == 1):
        quotes = around(focus, section, PROSE_BYTES)
        if not quotes[-1].text.endswith(_LEADS_IN):
            return replace(alone, quotes=quotes, is_section=not asks_for_fact(question))
    return replace(alone, quotes=_whole(section, focus, sections), is_section=True)


def merged(excerpts: Sequence[Excerpt], question: ReaderQuery) -> list[Excerpt]:
    """One for each section, with their probabilities summed. In prose, one for each answer."""
    found: list[Excerpt] = []
    for excerpt in excerpts:
        for place, one in enumerate(found):
            same_answer = one.text == excerpt.text or (one.span and one.span == excerpt.span)
            overlap = one.holds(excerpt.focus) or excerpt.holds(one.focus)
            in_section = one.section.number == excerpt.section.number
            if same_answer or (in_section and (overlap or not is_read_as_prose(question, one.section))):
                found[place] = replace(one, probability=min(1, one.probability + excerpt.probability))
                break
        else:
            found.append(excerpt)
    return sorted(found, key=lambda one: -one.probability)
