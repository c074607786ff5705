"""Recalls the entries that a message may mean, by their questions and their answers, each with its evidence."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from botmux.language.keys import exact_key
from botmux.language.rewriting import Rewriter
from botmux.language.terms import content_terms
from botmux.language.words import word_splitter
from botmux.messages import Lazy
from botmux.runtime.bots import Part, Trace
from botmux.runtime.release.files import Floats
from botmux.search.entries.index import EntryIndex
from botmux.search.entries.texts import EntryText, Segment, answer_rows
from botmux.search.evidence_text import pieces_of
from botmux.search.matching.conflicts import conflicts, other_variants
from botmux.search.matching.judge import Match
from botmux.search.matching.matcher import EXACT, Matcher
from botmux.search.matching.questions import Mask
from botmux.search.retrieval.hybrid import Hit, HybridQuery, HybridSearch
from botmux.v1.bot_pb2 import Analysis, Evidence

_BY_MATCHER = 3
_BY_TEXT = 6
# An added question this close to the best candidate's score is a rival that the matcher knows nothing of.
_RIVAL_WITHIN = 0.12


@dataclass(frozen=True, slots=True)
class RecalledEntry:
    entry: int
    confidence: float
    evidence: Evidence


@dataclass(frozen=True, slots=True)
class Delta:
    """What live edits changed since the build."""

    segment: Segment
    # Whether each row of the built segment still says what its entry does.
    current: Mask
    # The entries of each added question, by its exact key.
    exact: Mapping[str, list[int]]
    # The terms of the added questions. A message with one of them gets no early exit.
    terms: frozenset[str]
    # Kept for the next edit, so that it encodes only its own texts.
    vectors: Mapping[str, Floats]


class EntrySearch:
    def __init__(self, part: Part) -> None:
        self._encoder, self._built = part.encoder, Segment.load(part.folder / "texts")
        has_matcher = (part.folder / "matcher").exists()
        self._matcher = Matcher(part.folder / "matcher", part.encoder) if has_matcher else None
        # With `tune_encoder` the matcher has vectors of its own, which cannot be set beside these.
        self._shares_encoder = bool(self._matcher and self._matcher.encoder is part.encoder)
        self._prepare = lru_cache(2**16)(Rewriter(part.settings.synonyms).prepare)
        self._split = lru_cache(2**16)(word_splitter(part.settings.languages))

    def delta(self, index: EntryIndex, earlier: Delta | None) -> Delta | None:
        rows: list[EntryText] = []
        exact: dict[str, list[int]] = {}
        for number in sorted({*index.added, *index.rewritten}):
            entry, questions = index.entries[number], index.added.get(number, ())
            rows += answer_rows(number, entry.questions, entry.answers) if number in index.rewritten else ()
            rows += (EntryText(number, question) for question in questions)
            for key in {exact_key(self._prepare(question)) for question in questions}:
                exact.setdefault(key, []).append(number)
        if not rows:
            return None
        known = dict(earlier.vectors) if earlier else {}
        if self._matcher and self._shares_encoder:
            for replaced in index.replaces.values():
                known |= zip(*self._matcher.index.questions_of(replaced), strict=True)
        used: dict[str, Floats] = {}

        def vectors(texts: Sequence[str]) -> Floats:
            used.update({text: known[text] if text in known else self._encoder.encode(text) for text in texts})
            return np.array([used[text] for text in texts])

        segment = Segment.of(rows, self._prepare, self._split, vectors)
        added = [self._split(self._prepare(row.question)) for row in rows if row.piece is None]
        current = ~np.isin(self._built.entries, list(index.rewritten))
        return Delta(segment, current, exact, frozenset().union(*map(content_terms, added)), used)

    async def search(
        self,
        analysis: Analysis,
        index: EntryIndex,
        delta: Delta | None,
        visible: Mask | None,
        trace: Trace,
        hinted: Sequence[int],
    ) -> list[RecalledEntry]:
        """Likeliest first. `visible` has a flag for each of the index's numbers, and `hinted` are always recalled."""
        matcher, seen = self._matcher, None if visible is None else visible[: index.out_of_scope]
        exact = [match.entry for match in matcher.exactly(analysis.query, visible)] if matcher else []
        added = delta.exact.get(exact_key(analysis.query), []) if delta else []
        if added := [entry for entry in added if visible is None or visible[entry]]:
            exact = sorted({*exact, *added} - {index.out_of_scope})
        if exact:
            trace.step("exact", Lazy("stopped: the message is a stored question"))
            return [
                RecalledEntry(entry, EXACT / len(exact), Evidence(stored=True))
                for entry in exact
                if entry != index.out_of_scope
            ]
        matched = await matcher.match(analysis, trace, seen) if matcher else None
        if matched and matched.stopped_early and (not delta or delta.terms.isdisjoint(content_terms(analysis.words))):
            return [RecalledEntry(match.entry, match.confidence, Evidence()) for match in matched.matches[:_BY_MATCHER]]
        segments = [self._built, *([delta.segment] if delta else [])]
        vector = await self._encoder.vector(analysis)
        query = HybridQuery.of(analysis.query, analysis.words, vector, [segment.index for segment in segments])
        matches = {match.entry: match for match in matched.matches} if matched else {}
        found = self._recall(query, matches, hinted, index, delta, visible)
        trace.step(
            "recall", Lazy("{count} {count:entry|entries}, by their questions and their answers", count=len(found))
        )
        return found

    def _hits(
        self, query: HybridQuery, wanted: Iterable[int], delta: Delta | None, visible: Mask | None
    ) -> dict[int, list[tuple[Hit, EntryText]]]:
        """For each entry, the best first."""
        found: list[tuple[Hit, EntryText]] = []
        segments = [(self._built, delta.current), (delta.segment, None)] if delta else [(self._built, None)]
        for segment, current in segments:
            allowed = current if visible is None else visible[segment.entries] & (True if current is None else current)
            also = (row for row in segment.rows_of(wanted) if allowed is None or allowed[row])
            found += ((hit, segment.rows[hit.row]) for hit in HybridSearch(segment.index, query, allowed).hits(also))
        by_entry: dict[int, list[tuple[Hit, EntryText]]] = {}
        for hit, row in sorted(found, key=lambda pair: -pair[0].score):
            by_entry.setdefault(row.entry, []).append((hit, row))
        return by_entry

    def _recall(
        self,
        query: HybridQuery,
        matches: Mapping[int, Match],
        hinted: Sequence[int],
        index: EntryIndex,
        delta: Delta | None,
        visible: Mask | None,
    ) -> list[RecalledEntry]:
        leading = list(matches)[:_BY_MATCHER]
        hits = self._hits(query, {*leading, *hinted}, delta, visible)
        urgent = (entry for entry in hits if index.entries[entry].urgent)
        entries = [
            entry for entry in dict.fromkeys([*leading, *list(hits)[:_BY_TEXT], *urgent, *hinted]) if entry in hits
        ]
        nearest = {entry: self._nearest_question(query, entry, hits[entry]) for entry in entries}
        rivals = [nearest[entry][0] for entry in entries if entry in index.added and nearest[entry][2]]
        unmatched = not matches or (bool(rivals) and max(rivals) >= max(n[0] for n in nearest.values()) - _RIVAL_WITHIN)
        found, ruled_out = [], other_variants(query.text, {entry: nearest[entry][1] for entry in entries})
        for entry in sorted(entries, key=lambda entry: -hits[entry][0][0].score) if unmatched else entries:
            cosine, question, _ = nearest[entry]
            # An added question may be recalled without any piece of its entry's answer.
            served, (hit, row) = index.entries[entry], min(hits[entry], key=lambda pair: pair[1].piece is None)
            piece = pieces_of("".join(served.answers[:1]))[0] if row.piece is None else row.piece
            conflict = conflicts(query.text, question, self._prepare(piece))
            if conflict.names_another or entry in ruled_out:
                continue
            others = (hits[other][0][0] for other in entries if other != entry)
            features = query.features(hit, others, question, content_terms(self._split(question)))
            features |= {"question_cosine": cosine, "other_number": conflict.other_number, "opposed": conflict.opposed}
            evidence = Evidence(title=question, body=piece, features=features, urgent=served.urgent)
            evidence.unmatched = unmatched or (entry in index.added and entry not in matches)
            evidence.item = served.id * (entry not in index.rewritten)
            evidence.trust = self._matcher.trust(entry) if self._matcher and entry < index.out_of_scope else 0
            found.append(RecalledEntry(entry, matches[entry].confidence if entry in matches else 0, evidence))
        return found

    def _nearest_question(
        self, query: HybridQuery, entry: int, hits: Sequence[tuple[Hit, EntryText]]
    ) -> tuple[float, str, bool]:
        """Its cosine, its prepared text, and whether the matcher was built without it."""
        options = [(hit.cosine, self._prepare(row.question), True) for hit, row in hits if row.piece is None]
        if self._shares_encoder and self._matcher and (own := self._matcher.index.nearest(entry, query.vector)):
            options.append((*own, False))
        return max(options, default=(hits[0][0].cosine, self._prepare(hits[0][1].question), False))
