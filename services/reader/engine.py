"""The reader: finds a sentence in the documents that answers the message, and quotes it."""

import re
from collections.abc import Sequence

from botmux.language.detection import Language
from botmux.language.rewriting import Rewriter
from botmux.language.words import word_splitter
from botmux.runtime.bots import Bot, Part, Trace
from botmux.runtime.release.files import read_json
from botmux.search.models.workers import Workers, usable_cores
from botmux.services.reader.reading.extraction import AnswerSpan, SpanReader, read_until_sure
from botmux.services.reader.reading.replies import candidates_of, reply_text
from botmux.services.reader.reading.span_model import SpanModel
from botmux.services.reader.reading.transformer_reader import TransformerReader
from botmux.services.reader.retrieval.finder import Finder, best_probability
from botmux.services.reader.retrieval.products import NO_MANUAL, ProductMentions, Products
from botmux.services.reader.retrieval.question import ReaderQuery
from botmux.services.reader.retrieval.ranker import Quote, QuoteRanker
from botmux.services.reader.retrieval.search import Searcher
from botmux.services.reader.retrieval.terms import FUNCTION_KEYS, key_of
from botmux.v1.answer_pb2 import OUTCOME_ANSWERED, OUTCOME_CLARIFY, OUTCOME_DECLINED, Candidate
from botmux.v1.bot_pb2 import Analysis, DescribeResponse, ProposeRequest, ProposeResponse

# The state is the last question without its product's name.
_STATE = b"\x01"
# Early exit: reading seldom multiplies a quote's odds by more than this, so a quote that needs more is not read.
_LIFT = 18
# With more passages than this, a search is too slow for the event loop.
_QUICK_PASSAGES = 150_000
_ASKS_ABOUT_NAME = re.compile(r"\b(?:is|are)\b|'s\b|[是有]")
_FOLLOW_UP_WORDS = frozenset(map(key_of, ("那么", "换成", "instead", "one")))


def _last_question(request: ProposeRequest) -> str:
    is_known = request.spoke_last and request.state.startswith(_STATE)
    return request.state.removeprefix(_STATE).decode(errors="replace") if is_known else ""


class ReaderBot(Bot):
    def __init__(self, part: Part) -> None:
        about = read_json(part.folder / "about.json")
        self._folder, self._settings, self._encoder = part.folder, part.settings.reader, part.encoder
        self._split, self._rewriter = word_splitter(part.settings.languages), Rewriter(part.settings.synonyms)
        self._searcher = Searcher(part.folder, self._settings.retrieval)
        self._products = Products(part.folder)
        self._finder = Finder(self._searcher, QuoteRanker(part.folder, ("zh", "en")), self._products)
        self._readers: dict[Language, SpanReader] = {
            language: TransformerReader(part.folder / language) if is_transformer else SpanModel(part.folder)
            for language, is_transformer in about["readers"].items()
        }
        self._reads_briefly = not any(about["readers"].values())
        # Two queues, so that a message that needs no reading never waits behind one that does.
        self._searching = Workers("search")
        self._reading = Workers("reader", self._settings.threads or max(1, usable_cores() - 1))
        if self._settings.retrieval.dense:
            self._encoder.load()

    async def describe(self) -> DescribeResponse:
        return DescribeResponse(name="reader", examples=read_json(self._folder / "questions.json"), generated=True)

    async def propose(self, request: ProposeRequest) -> ProposeResponse:
        trace, analysis = Trace("reader", request.explain), request.analysis
        mentioned = self._products.named(analysis.query)
        only_names, last = self._only_names(mentioned), _last_question(request)
        follows_up = only_names and bool(last) and not _ASKS_ABOUT_NAME.search(analysis.query)
        text, query = (last, last) if follows_up else (analysis.text, analysis.query if only_names else mentioned.rest)
        question = ReaderQuery.of(text, query, analysis.words if query == analysis.query else self._split(query))
        fallback, rankings = await self._find(question, mentioned, request, trace)
        if len({quotes[0].text for quotes in rankings}) > 1:
            response = ProposeResponse(outcome=OUTCOME_CLARIFY, candidates=self._choices(rankings, analysis))
        else:
            quotes = rankings[0] if rankings else []
            response = ProposeResponse(
                outcome=OUTCOME_DECLINED, candidates=await self._read(question, quotes, fallback, request, trace)
            )
            best = response.candidates[0]
            if quotes and best.confidence >= request.min_confidence:
                response.outcome, response.text = OUTCOME_ANSWERED, reply_text(best, analysis.language)
                response.continues = follows_up
                # Where several manuals say the same, which product is meant is still unknown.
                response.subject = self._product_of(best) if len(rankings) == 1 else ""
                response.state = _STATE + (last if follows_up else mentioned.bare).encode()
        response.steps.extend(trace.steps)
        if self._encoder.known(analysis) is not None:
            response.embedding.CopyFrom(analysis.embedding)
        return response

    def _only_names(self, mentioned: ProductMentions) -> bool:
        """Whether the message is no more than "and the Birch?"."""
        keys = map(key_of, self._split(mentioned.bare)) if mentioned.products else ["?"]
        return all(key in FUNCTION_KEYS or key in _FOLLOW_UP_WORDS for key in keys)

    def _product_of(self, candidate: Candidate) -> str:
        product = self._products.of_file.get(candidate.citation.file)
        return "" if product is None else self._products.names[product]

    def _discussed(self, subject: str) -> int | None:
        if not subject or not self._products.names:
            return None
        mentioned = self._products.named(self._rewriter.prepare(subject))
        is_product = mentioned.products and not mentioned.partial and not self._split(mentioned.bare)
        return mentioned.products[0] if is_product else NO_MANUAL

    async def _find(
        self, question: ReaderQuery, mentioned: ProductMentions, request: ProposeRequest, trace: Trace
    ) -> tuple[Quote, list[list[Quote]]]:
        """A fallback quote, and the rankings, of which there are none if the coverage check fails."""
        brief = self._searcher.size <= _QUICK_PASSAGES
        check = await self._searching.run(self._finder.check_coverage, question, brief=brief)
        trace.step("search", f"a passage has {check.coverage:.0%} of the words")
        if not check.is_promising:
            return check.quote, []
        vector = await self._encoder.vector(request.analysis) if self._settings.retrieval.dense else None
        rankings = await self._searching.run(
            self._finder.find, question, mentioned, self._discussed(request.subject), vector, brief=brief
        )
        trace.step("rank", f"the best quote has {best_probability(rankings[0]):.2f}")
        return check.quote, list(filter(None, rankings))

    async def _read(
        self, question: ReaderQuery, quotes: Sequence[Quote], fallback: Quote, request: ProposeRequest, trace: Trace
    ) -> list[Candidate]:
        probability, needed = best_probability(quotes), request.min_confidence
        if not quotes or _LIFT * probability * (1 - needed) < needed * (1 - probability):
            quote = quotes[0] if quotes else fallback
            return candidates_of([(AnswerSpan(quote, quote.text), probability)])
        readings = await self._reading.run(
            read_until_sure, question, quotes, self._readers, self._settings, brief=self._reads_briefly
        )
        trace.step("read", f"{len(readings)} of {len(quotes)} quotes")
        return candidates_of(readings)

    def _choices(self, rankings: Sequence[Sequence[Quote]], analysis: Analysis) -> list[Candidate]:
        """One choice for each product, under a uniform prior."""
        choices = []
        for quotes in rankings:
            [choice] = candidates_of(
                [(AnswerSpan(quotes[0], quotes[0].text), best_probability(quotes) / len(rankings))]
            )
            choice.question = f"{self._product_of(choice)}{'：' if analysis.language == 'zh' else ': '}{analysis.text}"
            choices.append(choice)
        return choices


def load(part: Part) -> Bot:
    return ReaderBot(part)
