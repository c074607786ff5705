"""The reader: finds the part of the documents that answers the message, and quotes it."""

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

from botmux.language.detection import Language
from botmux.language.lexicon.pronouns import THING_PRONOUN
from botmux.language.rewriting import Rewriter
from botmux.language.words import word_splitter
from botmux.messages import Lazy
from botmux.runtime.bots import Bot, Part, Trace
from botmux.runtime.release.files import read_json
from botmux.search.models.workers import Workers, usable_cores
from botmux.search.retrieval.hybrid import HybridQuery
from botmux.services.reader.reading.excerpts import Excerpt, asks_for_fact
from botmux.services.reader.reading.extraction import AnswerSpan, SpanReader, read_until_sure, unread
from botmux.services.reader.reading.recall import Recall
from botmux.services.reader.reading.replies import (
    GO_ON,
    asks_for_more,
    candidate_of,
    continuation,
    excerpt_named,
    id_of,
    reply_text,
)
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

# The state's first byte is its version. Version 1 holds only the last question, and version 2 is JSON.
_STATE, _STATE_1 = b"\x02", b"\x01"
# Early exit: reading seldom makes an answer of a quote that is less likely than this.
_WORTH_READING = 0.05
# A follow-up that is less likely than this competes with the other bots.
_FOLLOWS_FROM = 0.35
# With more passages than this, a search is too slow for the event loop.
_QUICK_PASSAGES = 150_000
_ASKS_ABOUT_NAME = re.compile(r"\b(?:is|are)\b|'s\b|[是有]")
_FOLLOW_UP_WORDS = frozenset(map(key_of, ("那么", "换成", "instead", "one")))


class _State(NamedTuple):
    # The last question, without its product's name.
    question: str = ""
    # If the answer has more: the ids of its first part and its next.
    first: str = ""
    next: str = ""


def _state_of(request: ProposeRequest) -> _State:
    version, rest = request.state[:1] * request.spoke_last, request.state[1:]
    if version == _STATE:
        return _State(*json.loads(rest)[: len(_State._fields)])
    return _State(rest.decode(errors="replace") * (version == _STATE_1))


class ReaderBot(Bot):
    def __init__(self, part: Part) -> None:
        about = read_json(part.folder / "about.json")
        self._folder, self._settings, self._encoder = part.folder, part.settings.reader, part.encoder
        self._split, self._rewriter = word_splitter(part.settings.languages), Rewriter(part.settings.synonyms)
        self._searcher = Searcher(part.folder, self._settings.retrieval)
        self._products = Products(part.folder)
        self._sections = Sections(part.folder / "sections", self._searcher.passages)
        self._recall = Recall(self._searcher, self._sections, self._rewriter.prepare, self._split)
        self._finder = Finder(self._searcher, QuoteRanker(part.folder, ("zh", "en")), self._products)
        self._readers: dict[Language, SpanReader] = {
            language: TransformerReader(part.folder / language) if is_transformer else SpanModel(part.folder)
            for language, is_transformer in about["readers"].items()
        }
        self._searches_briefly = self._searcher.size <= _QUICK_PASSAGES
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
        state = _state_of(request)
        if state.next and asks_for_more(analysis.folded) and (response := self._go_on(state, analysis.language)):
            return response
        only_names, last = self._only_names(mentioned), state.question
        follows_up = only_names and bool(last) and not _ASKS_ABOUT_NAME.search(analysis.query)
        text, query = (last, last) if follows_up else (analysis.text, analysis.query if only_names else mentioned.rest)
        question = ReaderQuery.of(text, query, analysis.words if query == analysis.query else self._split(query))
        rankings = await self._find(question, mentioned, request, trace)
        if len({quotes[0].text for quotes in rankings}) > 1:
            response = await self._ask_which_product(rankings, question, analysis)
        else:
            excerpts = await self._read(question, rankings[0], trace) if rankings else []
            follows_up = follows_up and bool(excerpts) and excerpts[0].probability >= _FOLLOWS_FROM
            scope = self._scope(mentioned, request, excerpts)
            found = (
                (excerpts, [])
                if follows_up
                else await self._with_sections(excerpts, question, scope, analysis, request.hints)
            )
            response = self._answer(*found, last if follows_up else mentioned.bare, analysis.language)
            response.continues = follows_up
            if len(rankings) > 1:  # Several manuals say the same, so which product is meant is still unknown.
                response.subject = ""
        response.steps.extend(trace.steps)
        return response

    def _answer(
        self,
        excerpts: Sequence[Excerpt],
        evidence: Sequence[Evidence],
        asked: str,
        language: str,
        first: Excerpt | None = None,
    ) -> ProposeResponse:
        """`first` is the start of the answer, if this is a later part of it."""
        response = ProposeResponse(outcome=OUTCOME_DECLINED, candidates=map(candidate_of, excerpts), evidence=evidence)
        if excerpts:
            best, first, language = response.candidates[0], first or excerpts[0], "zh" if language == "zh" else "en"
            more = continuation(first, excerpts[0], self._sections)
            state = _State(asked, id_of(first), id_of(more)) if more else _State(asked)
            response.outcome = OUTCOME_ANSWERED
            response.text = reply_text(best.text, best.citation, bool(more), language)
            response.subject, response.state = self._product_of(best), _STATE + json.dumps(state).encode()
            response.suggestions[:] = [GO_ON[language]] * bool(more)
        return response

    def _go_on(self, state: _State, language: str) -> ProposeResponse | None:
        """None if a new release has changed the text."""
        first, part = (excerpt_named(name, self._sections) for name in (state.first, state.next))
        if not first or not part:
            return None
        response = self._answer([part], [], state.question, language, first)
        response.continues = True
        return response

    def _scope(self, mentioned: ProductMentions, request: ProposeRequest, quoted: Sequence[Excerpt]) -> Mask | None:
        """The passages about the product that the message names or points back to, or whose manual has its words."""
        discussed = self._discussed(request.subject)
        found_there = any(self._products.of_file.get(one.focus.keyed.passage.file) == discussed for one in quoted[:1])
        points_back = not mentioned.products and (found_there or THING_PRONOUN.search(request.analysis.folded))
        if discussed is not None and (points_back or (mentioned.partial and discussed in mentioned.products)):
            return self._products.allowed([discussed])
        return self._products.allowed(mentioned.products, True) if mentioned.products else None

    async def _with_sections(
        self,
        quoted: Sequence[Excerpt],
        question: ReaderQuery,
        scope: Mask | None,
        analysis: Analysis,
        hints: Sequence[str] = (),
    ) -> tuple[list[Excerpt], list[Evidence]]:
        vector = await self._encoder.vector(analysis)
        query = HybridQuery.of(analysis.query, analysis.words, vector, [self._sections.index])
        return await self._searching.run(
            self._recall.with_sections, quoted, question, query, scope, hints, brief=self._searches_briefly
        )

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
        if not await self._searching.run(self._finder.is_promising, question, brief=self._searches_briefly):
            trace.step("search", Lazy("no passage has enough of the words"))
            return []
        vector = await self._encoder.vector(request.analysis) if self._settings.retrieval.dense else None
        rankings = await self._searching.run(
            self._finder.find,
            question,
            mentioned,
            self._discussed(request.subject),
            vector,
            brief=self._searches_briefly,
        )
        trace.step(
            "rank", Lazy("the best quote has {best_probability:.2f}", best_probability=best_probability(rankings[0]))
        )
        return list(filter(None, rankings))

    async def _read(self, question: ReaderQuery, quotes: Sequence[Quote], trace: Trace) -> list[Excerpt]:
        # The answer to "how" or "can I" under a heading is the section, whichever of its words a model would mark.
        needs_span = asks_for_fact(question) or not quotes[0].keyed.passage.section
        if best_probability(quotes) < _WORTH_READING or not needs_span:
            return self._recall.excerpts(unread(quotes), question)
        readings = await self._reading.run(
            read_until_sure, question, quotes, self._readers, self._settings, brief=self._reads_briefly
        )
        trace.step("read", Lazy("{count} of {quotes} {quotes:quote|quotes}", count=len(readings), quotes=len(quotes)))
        return self._recall.excerpts(readings, question)

    async def _ask_which_product(
        self, rankings: Sequence[Sequence[Quote]], question: ReaderQuery, analysis: Analysis
    ) -> ProposeResponse:
        """Each product is as likely as the next to be the one that is meant."""
        readings = [(AnswerSpan(one[0], one[0].text), best_probability(one)) for one in rankings]
        excerpts = [self._recall.excerpts([reading], question)[0] for reading in readings]
        evidence = (await self._with_sections(excerpts[:1], question, None, analysis))[1][:1]
        response = ProposeResponse(outcome=OUTCOME_CLARIFY, candidates=map(candidate_of, excerpts), evidence=evidence)
        for choice in response.candidates:
            choice.confidence /= len(excerpts)
            choice.question = f"{self._product_of(choice)}{'：' if analysis.language == 'zh' else ': '}{analysis.text}"
        return response


def load(part: Part) -> Bot:
    return ReaderBot(part)
