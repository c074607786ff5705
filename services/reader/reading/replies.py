"""Words the reader's candidates and replies, and finds an excerpt again for a pick or for "go on"."""

import re
from itertools import islice
from zlib import crc32

from botmux.language.lexicon.yes_no import says, whole_message
from botmux.services.reader.reading.excerpts import Excerpt, next_part, remainder
from botmux.services.reader.retrieval.sections import Sections
from botmux.v1.answer_pb2 import Candidate, Citation

GO_ON = {"en": "Go on", "zh": "继续"}
_THERE_IS_MORE = {"en": 'There is more. Say "go on" to read it.', "zh": "后面还有内容，回复“继续”接着看。"}
_SOURCE = {"en": "Source: {}", "zh": "来源：{}"}
_PAGE = {"en": "{}, page {}", "zh": "{}，第{}页"}
_ASKS_FOR_MORE = whole_message(
    r"(?:go|carry|read|keep) (?:on|going)|continue|next(?: step| part)?|(?:and )?then(?: what)?|what(?:'s| is)? next"
    r"|(?:(?:tell|show|give) me )?(?:more|the rest)|请?(?:继续|接着)[说看讲]?|然后|还有|后面|下一[步页段]|更多"
)
# The passage and the quote that it starts at, how many quotes it has, whether it is a section, and a checksum.
_ID = re.compile(r"(\d{1,9})\.(\d{1,6})\+(\d{1,6})(s?)-[0-9a-f]{8}")


def id_of(excerpt: Excerpt) -> str:
    """It finds the text again, and nothing if a new release has changed that."""
    passage, index = excerpt.quotes[0].place
    return f"{passage}.{index}+{len(excerpt.quotes)}{'s' * excerpt.is_section}-{crc32(excerpt.text.encode()):08x}"


def excerpt_named(excerpt_id: str, sections: Sections) -> Excerpt | None:
    if not (found := _ID.fullmatch(excerpt_id)):
        return None
    passage, index, count = map(int, found.groups()[:3])
    quotes = list(islice(sections.following(passage, index), count))
    if len({quote.keyed.passage.file for quote in quotes}) != 1:
        return None
    excerpt = Excerpt(sections[sections.number_of(passage)], quotes, quotes[0], "", 1, bool(found[4]))
    return excerpt if id_of(excerpt) == excerpt_id else None


def continuation(first: Excerpt, last: Excerpt, sections: Sections) -> Excerpt | None:
    """The part after `last` of the answer that began with `first`, if there is more."""
    quotes = next_part(remainder(last.quotes[-1], first.focus, sections), sections) if last.is_section else []
    if not quotes:
        return None
    return Excerpt(sections[sections.number_of(quotes[0].keyed.number)], quotes, quotes[0], "", 1, True)


def asks_for_more(folded: str) -> bool:
    return says(_ASKS_FOR_MORE, folded)


def candidate_of(excerpt: Excerpt) -> Candidate:
    passage, quote = excerpt.focus.keyed.passage, excerpt.focus.text
    if passage.section and passage.headings and passage.headings[-1].endswith(("?", "？")):
        question = passage.headings[-1]
    elif passage.section:
        question = ": ".join(dict.fromkeys((passage.title, *passage.headings[-1:])))
    else:
        question = quote[:60].partition("\n")[0] + "…" * (len(quote) > 60)
    return Candidate(
        bot="reader",
        id=id_of(excerpt),
        text=excerpt.text,
        values=[excerpt.span or quote],
        confidence=excerpt.probability,
        question=question,
        citation=passage.citation(excerpt.focus.index),
    )


def reply_text(text: str, citation: Citation, has_more: bool, language: str) -> str:
    """The text verbatim, with its source under it."""
    place = citation.url or citation.file
    place = _PAGE[language].format(place, citation.page) if citation.page else place
    source = f"{citation.heading} ({place})" if citation.heading else place
    return "\n".join((text, *[_THERE_IS_MORE[language]] * has_more, _SOURCE[language].format(source)))
