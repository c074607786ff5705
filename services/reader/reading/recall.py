"""Merges the quotes from lexical search with the sections from semantic search, and makes the verifier's evidence."""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache

from botmux.language.lexicon.questions import is_question
from botmux.language.terms import content_terms
from botmux.search.evidence_text import PIECE_BYTES
from botmux.search.retrieval.hybrid import HybridQuery
from botmux.search.retrieval.ranking import top
from botmux.services.reader.reading.excerpts import Excerpt, around, excerpt_of, is_read_as_prose, merged
from botmux.services.reader.reading.extraction import AnswerSpan
from botmux.services.reader.retrieval.question import ReaderQuery
from botmux.services.reader.retrieval.ranker import Quote, held
from botmux.services.reader.retrieval.search import Mask, Searcher
from botmux.services.reader.retrieval.sections import SectionHit, Sections, text_of
from botmux.services.reader.retrieval.terms import units_of
from botmux.v1.bot_pb2 import Evidence

# How many candidates each way of finding them gives.
_BY_RANKER, _BY_BM25, _BY_MEANING = 3, 2, 5


class Recall:
    def __init__(
        self, searcher: Searcher, sections: Sections, prepare: Callable[[str], str], split: Callable[[str], list[str]]
    ) -> None:
        self._searcher, self._sections, self._prepare, self._split = searcher, sections, prepare, split
        self._analysed = lru_cache(1024)(self._analyse)

    def _analyse(self, heading: str) -> tuple[str, list[str]]:
        """The heading as a query, and its content terms."""
        prepared = self._prepare(heading)
        return prepared, content_terms(self._split(prepared))

    def excerpts(self, readings: Sequence[tuple[AnswerSpan, float]], question: ReaderQuery) -> list[Excerpt]:
        """Of the readings, best first."""
        return merged([excerpt_of(*reading, question, self._sections) for reading in readings], question)[:_BY_RANKER]

    def with_sections(
        self,
        quoted: Sequence[Excerpt],
        question: ReaderQuery,
        query: HybridQuery,
        scope: Mask | None,
        hints: Sequence[str],
    ) -> tuple[list[Excerpt], list[Evidence]]:
        known = [one.section.number for one in quoted]
        scores = self._searcher.scores(dict.fromkeys(question.terms, 1), scope)
        by_words = map(self._sections.number_of, top(scores, _BY_BM25).tolist())
        hits = self._sections.search(
            query, scope, _BY_MEANING, [*known, *by_words, *self._sections.named(hints, scope)]
        )
        added = (self._excerpt_of(number, hit, question) for number, hit in hits.items() if number not in known)
        excerpts = _from_the_start(merged([*quoted, *added], question), hits)
        # Pairs of neighbouring English words, by which the name of a setting such as "auto volume" is found.
        phrases = [term for term in question.terms if term.isascii() and len(units_of(term)) > 1]
        weights, best = self._searcher.rarity.of_words(question.words), max(float(scores.max()), 1e-3)
        evidence = []
        for one in excerpts:
            section, hit, is_prose = one.section, hits[one.section.number], is_read_as_prose(question, one.section)
            heading, heading_terms = self._analysed(section.heading)
            rivals = (other.hit for number, other in hits.items() if number != section.number)
            features = query.features(hit.hit, rivals, heading, heading_terms)
            keys = ["|".join(keyed.whole for keyed in section.passages)]
            coverage = float(held(question.words, keys)[0] @ weights / (weights.sum() or 1))
            bm25 = max(0, *(float(scores[keyed.number]) for keyed in section.passages)) / best
            features |= {
                "question_cosine": hit.heading.cosine,
                "section_coverage": coverage,
                "phrases": float(held(phrases, keys).sum()) / max(len(phrases), 1),
                # Where few of the words are there, the order by BM25 is chance.
                "bm25": bm25 * coverage**2,
                "prose": is_prose,
                "headed": bool(section.first.section),
                "heading_asks": is_question(heading),
            }
            body, whole = _body(one, hit, is_prose), f"{section.first.file}\n{section.title}"
            part_of = whole if one.is_section and section.first.section else ""
            evidence.append(
                Evidence(title=section.title, body=body, features=features, item=section.key, part_of=part_of)
            )
        return excerpts, evidence

    def _excerpt_of(self, number: int, hit: SectionHit, question: ReaderQuery) -> Excerpt:
        """Its focus is the quote of the best piece that has most of the question's words."""
        section = self._sections[number]
        piece, weights = section.pieces[hit.piece], self._searcher.rarity.of_words(question.words)

        def fit(quote: Quote) -> tuple[bool, float]:
            in_piece = quote.text[:40] in piece or piece[:40] in quote.text
            return in_piece, float(held(question.words, [quote.keyed.quotes[quote.index]])[0] @ weights)

        return excerpt_of(AnswerSpan(max(section.quotes, key=fit), ""), 0, question, self._sections)


def _from_the_start(excerpts: Sequence[Excerpt], hits: Mapping[int, SectionHit]) -> list[Excerpt]:
    """A long section whose heading fits better than its text is given from its first part."""

    def is_later_part(one: Excerpt) -> bool:
        own, hit = one.section, hits[one.section.number]
        earlier = (other.section for other in excerpts if other.section.number < own.number)
        same = any((other.first.file, other.title) == (own.first.file, own.title) for other in earlier)
        return same and one.is_section and bool(own.first.section) and hit.heading.score >= hit.hit.score

    return [one for one in excerpts if not is_later_part(one)]


def _body(excerpt: Excerpt, hit: SectionHit, is_prose: bool) -> str:
    """What the verifier reads. A sentence comes with the one before it, which often names its subject."""
    if excerpt.is_section and not is_prose:
        return excerpt.section.pieces[hit.piece]
    if excerpt.focus.keyed.passage.kind == "table":
        return excerpt.focus.text
    return text_of(around(excerpt.focus, excerpt.section, PIECE_BYTES, before=1))
