"""The reader: finds a sentence in the documents that answers the message, and quotes it."""

import re
from collections.abc import Sequence

from botmux.language.detection import Language
from botmux.language.lexicon.pronouns import THING_PRONOUN
from botmux.language.rewriting import Rewriter
from botmux.language.terms import content_terms
from botmux.language.words import word_splitter
from botmux.runtime.bots import Bot, Part, Trace
from botmux.runtime.release.files import read_json
from botmux.search.models.workers import Workers, usable_cores
from botmux.search.retrieval.hybrid import HybridQuery
from botmux.services.reader.reading.extraction import AnswerSpan, SpanReader, read_until_sure
from botmux.services.reader.reading.replies import Excerpt, excerpt_named, excerpts_of, reply_text
from botmux.services.reader.reading.span_model import SpanModel
from botmux.services.reader.reading.transformer_reader import TransformerReader
from botmux.services.reader.retrieval.finder import Finder, best_probability
from botmux.services.reader.retrieval.products import NO_MANUAL, ProductMentions, Products
from botmux.services.reader.retrieval.question import ReaderQuery
from botmux.services.reader.retrieval.ranker import Quote, QuoteRanker
from botmux.services.reader.retrieval.search import Mask, Searcher
from botmux.services.reader.retrieval.sections import Sections
from botmux.services.reader.retrieval.terms import FUNCTION_KEYS, key_of
from botmux.v1.answer_pb2 import OUTCOME_ANSWERED, OUTCOME_CLARIFY, OUTCOME_DECLINED, Candidate
from botmux.v1.bot_pb2 import Analysis, DescribeResponse, Evidence, ProposeRequest, ProposeResponse

# The state is the last question without its product's name.
_STATE = b"\x01"
# Early exit: reading seldom makes an answer of a quote that is less likely than this.
_WORTH_READING = 0.05
# A follow-up that is less likely than this competes with the other bots.
_FOLLOWS_FROM = 0.35
_BY_MEANING = 5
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
        self._products, self._sections = (
            Products(part.folder),
            Sections(part.folder / "sections", self._searcher.passages),
        )
        self._finder = Finder(self._searcher, QuoteRanker(part.folder, ("zh", "en")), self._products)
        self._readers: dict[Language, SpanReader] = {
            language: TransformerReader(part.folder / language) if is_transformer else SpanModel(part.folder)
            for language, is_transformer in about["readers"].items()
        }
        self._reads_briefly = not any(about["readers"].values())
        # Two queues, so that a message that needs no reading never waits behind one that does.
        self._searching = Workers("search")
        self._reading = Workers("reader", self._settings.threads or max(1, usable_cores() - 1))
        self._encoder.load()

    async def describe(self) -> DescribeResponse:
        return DescribeResponse(name="reader", examples=read_json(self._folder / "questions.json"), generated=True)

    async def propose(self, request: ProposeRequest) -> ProposeResponse:
        trace, analysis = Trace("reader", request.explain), request.analysis
        mentioned = self._products.named(analysis.query)
        if chosen := excerpt_named(request.chosen, self._sections):
            return self._answer([chosen], [], mentioned.bare, analysis.language)
        only_names, last = self._only_names(mentioned), _last_question(request)
        follows_up = only_names and bool(last) and not _ASKS_ABOUT_NAME.search(analysis.query)
        text, query = (last, last) if follows_up else (analysis.text, analysis.query if only_names else mentioned.rest)
        question = ReaderQuery.of(text, query, analysis.words if query == analysis.query else self._split(query))
        rankings = await self._find(question, mentioned, request, trace)
        if len({quotes[0].text for quotes in rankings}) > 1:
            response = await self._ask_which_product(rankings, analysis)
        else:
            excerpts = await self._read(question, rankings[0], trace) if rankings else []
            follows_up = follows_up and bool(excerpts) and excerpts[0].probability >= _FOLLOWS_FROM
            found = (
                (excerpts, [])
                if follows_up
                else await self._with_sections(excerpts, self._scope(mentioned, request, excerpts), analysis)
            )
            response = self._answer(*found, last if follows_up else mentioned.bare, analysis.language)
            response.continues = follows_up
            if len(rankings) > 1:  # Several manuals say the same, so which product is meant is still unknown.
                response.subject = ""
        response.steps.extend(trace.steps)
        return response

    def _answer(
        self, excerpts: Sequence[Excerpt], evidence: Sequence[Evidence], asked: str, language: str
    ) -> ProposeResponse:
        response = ProposeResponse(
            outcome=OUTCOME_DECLINED, candidates=map(Excerpt.candidate, excerpts), evidence=evidence
        )
        if excerpts:
            best = response.candidates[0]
            response.outcome, response.text = OUTCOME_ANSWERED, reply_text(best, language)
            response.subject, response.state = self._product_of(best), _STATE + asked.encode()
        return response

    def _scope(self, mentioned: ProductMentions, request: ProposeRequest, quoted: Sequence[Excerpt]) -> Mask | None:
        """The passages about the product that the message names or points back to, or whose manual has its words."""
        discussed = self._discussed(request.subject)
        found_there = any(self._products.of_file.get(one.quote.keyed.passage.file) == discussed for one in quoted[:1])
        points_back = not mentioned.products and (found_there or THING_PRONOUN.search(request.analysis.folded))
        if discussed is not None and (points_back or (mentioned.partial and discussed in mentioned.products)):
            return self._products.allowed([discussed])
        return self._products.allowed(mentioned.products, True) if mentioned.products else None

    async def _with_sections(
        self, quoted: Sequence[Excerpt], scope: Mask | None, analysis: Analysis
    ) -> tuple[list[Excerpt], list[Evidence]]:
        """The quotes that words found and the sections that meaning finds, each with its evidence."""
        if self._sections.index is None:
            return list(quoted), []
        vector = await self._encoder.vector(analysis)
        query = HybridQuery.of(analysis.query, analysis.words, vector, [self._sections.index])
        known = [one.section.number for one in quoted]
        hits = {hit.row: hit for hit in self._sections.search(query, scope, known)}
        excerpts = [*quoted, *(self._excerpt_of(row, query) for row in list(hits)[:_BY_MEANING] if row not in known)]
        evidence = []
        for one in excerpts:
            number, title = one.section.number, self._rewriter.prepare(one.section.title.rpartition(" > ")[2])
            rivals = (hit for row, hit in hits.items() if row != number)
            features = query.features(hits[number], rivals, title, content_terms(self._split(title)))
            evidence.append(
                one.evidence(features | {"whole": one.whole, "headed": bool(one.quote.keyed.passage.section)})
            )
        return excerpts, evidence

    def _excerpt_of(self, number: int, query: HybridQuery) -> Excerpt:
        """A short section whole, and of a long one the quote with most of the message's terms."""
        section = self._sections[number]
        quotes = [Quote(keyed, index, 0) for keyed in section.passages for index in range(len(keyed.quotes))]
        best = max(
            quotes,
            key=lambda quote: sum(w for term, w in query.terms.items() if term in quote.keyed.quotes[quote.index]),
        )
        return Excerpt(section, best, whole=section.is_short)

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
    ) -> list[list[Quote]]:
        """The rankings, of which there are none if the coverage check fails."""
        brief = self._searcher.size <= _QUICK_PASSAGES
        if not await self._searching.run(self._finder.is_promising, question, brief=brief):
            trace.step("search", "no passage has enough of the words")
            return []
        vector = await self._encoder.vector(request.analysis) if self._settings.retrieval.dense else None
        rankings = await self._searching.run(
            self._finder.find, question, mentioned, self._discussed(request.subject), vector, brief=brief
        )
        trace.step("rank", f"the best quote has {best_probability(rankings[0]):.2f}")
        return list(filter(None, rankings))

    async def _read(self, question: ReaderQuery, quotes: Sequence[Quote], trace: Trace) -> list[Excerpt]:
        if (probability := best_probability(quotes)) < _WORTH_READING:
            return excerpts_of([(AnswerSpan(quotes[0], quotes[0].text), probability)], self._sections)
        readings = await self._reading.run(
            read_until_sure, question, quotes, self._readers, self._settings, brief=self._reads_briefly
        )
        trace.step("read", f"{len(readings)} of {len(quotes)} quotes")
        return excerpts_of(readings, self._sections)

    async def _ask_which_product(self, rankings: Sequence[Sequence[Quote]], analysis: Analysis) -> ProposeResponse:
        """Each product is as likely as the next to be the one that is meant."""
        readings = [(AnswerSpan(one[0], one[0].text), best_probability(one)) for one in rankings]
        excerpts = [excerpts_of([reading], self._sections)[0] for reading in readings]
        evidence = (await self._with_sections(excerpts[:1], None, analysis))[1][:1]
        response = ProposeResponse(
            outcome=OUTCOME_CLARIFY, candidates=map(Excerpt.candidate, excerpts), evidence=evidence
        )
        for choice in response.candidates:
            choice.confidence /= len(excerpts)
            choice.question = f"{self._product_of(choice)}{'：' if analysis.language == 'zh' else ': '}{analysis.text}"
        return response


def load(part: Part) -> Bot:
    return ReaderBot(part)
