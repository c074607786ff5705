"""Matches a message among the built entries and those added since, with no training.

The networks know only the built entries, so their word is not the last. The shipped trees, which need no training,
judge the built and the added questions side by side, and decide wherever an added one contends.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from botmux.content.settings.bot import Settings
from botmux.language.keys import exact_key
from botmux.language.rewriting import Rewriter
from botmux.language.words import word_splitter
from botmux.runtime.bots import Trace
from botmux.runtime.release.files import Floats
from botmux.search.matching.added_questions import AddedQuestions, Prepared
from botmux.search.matching.contradiction import Contradictions
from botmux.search.matching.judge import Match, choice_inputs, confidence_inputs, sigmoid, softmax
from botmux.search.matching.made_questions import made_questions
from botmux.search.matching.matcher import EXACT, Matcher
from botmux.search.matching.questions import Mask, search_terms
from botmux.search.matching.stages import CONTRADICTION
from botmux.v1.bot_pb2 import Analysis

# An added question contends if it has this share of the best one's confidence.
_CONTENDS = 0.1


@dataclass(frozen=True, slots=True)
class Addition:
    """The questions that one entry has gained, as typed."""

    questions: Sequence[str]
    entry_id: str
    # The built entry that it takes over from, whose vectors need not be made again.
    replaces: int | None


class Added:
    def __init__(
        self, matcher: Matcher, settings: Settings, additions: Mapping[int, Addition], earlier: "Added | None"
    ) -> None:
        """New entries are numbered on from that of the messages to decline. What `earlier` prepared is reused."""
        self._matcher, self._rejects = matcher, len(matcher.index.sizes) - 1
        self._rewrite: Callable[[str], str] = (
            earlier._rewrite if earlier else cache(Rewriter(settings.synonyms).prepare)
        )
        self._split = word_splitter(settings.languages)
        self._prepared: dict[tuple[str, bool], Prepared] = {}
        known = earlier._prepared if earlier else {}
        entries = {entry: self._prepare(entry, addition, known) for entry, addition in additions.items()}
        self._index = AddedQuestions(matcher.index, entries, self._split)
        self._contradictions = Contradictions(self._index)
        self._exact: dict[str, list[int]] = {}
        for entry, prepared in entries.items():
            for key in {question.key for question in prepared if not question.is_title}:
                self._exact.setdefault(key, []).append(entry)

    def _prepare(self, entry: int, addition: Addition, known: Mapping[tuple[str, bool], Prepared]) -> list[Prepared]:
        index, asked = self._matcher.index, dict.fromkeys(map(self._rewrite, addition.questions))
        made = made_questions(addition.entry_id, asked, self._rewrite) if entry > self._rejects else []
        wanted = [*((text, False) for text in asked), *((text, True) for text in made)]
        span = slice(0, 0) if addition.replaces is None else index.of_entry(addition.replaces)
        rows = {text: row for row, text in enumerate(index.texts[span], span.start)}
        for text, is_title in wanted:
            if not (prepared := known.get((text, is_title))):
                vector = (
                    index.dense.vectors(np.array([rows[text]]))[0]
                    if text in rows
                    else self._matcher.encoder.encode(text)
                )
                prepared = Prepared.of(text, is_title, self._split(text), vector, index)
            self._prepared[text, is_title] = prepared
        return [self._prepared[key] for key in wanted]

    async def match(self, analysis: Analysis, trace: Trace, visible: Mask | None) -> list[Match]:
        """As Matcher.match, but `visible` has a flag for every number."""
        matcher, seen = self._matcher, None if visible is None else visible[: self._rejects + 1]
        exact = [entry for entry in self._exact.get(exact_key(analysis.query), ()) if visible is None or visible[entry]]
        stored = matcher.exactly(analysis.query, seen)
        if exact:
            trace.step("exact", "stopped: the message is a question that was added since the build")
            exact = sorted({*exact, *(match.entry for match in stored)} - {self._rejects})
            return [Match(entry, EXACT / len(exact)) for entry in exact]
        built, words = await matcher.match(analysis, trace, None if seen is None else seen[:-1]), list(analysis.words)
        if stored or (matcher.encoder.known(analysis) is None and self._index.telling.isdisjoint(search_terms(words))):
            return built
        joint, added = self._judged(analysis.query, words, await matcher.encoder.vector(analysis), visible)
        trace.step("edits", f"{len(added)} of the likeliest entries fit by a question that was added since the build")
        if not added or added[0].confidence < _CONTENDS * joint[0].confidence:
            return built
        # An entry that only gained questions is no less likely for them.
        if built and built[0].entry == joint[0].entry == added[0].entry:
            return max(built, joint, key=lambda matches: matches[0].confidence)
        return joint

    def _judged(
        self, text: str, words: list[str], vector: Floats, visible: Mask | None
    ) -> tuple[list[Match], list[Match]]:
        """The matches, and those of them whose nearest question is an added one."""
        evidence = self._index.evidence(text, words, vector, visible)
        if evidence is None:
            return [], []
        entries, matcher = evidence.entries.tolist(), self._matcher
        by_added = set(evidence.entries[evidence.questions >= self._index.first].tolist())
        if not by_added:
            return [], []
        contradicted = self._contradictions.of(text, entries)
        inputs = choice_inputs(
            evidence, matcher.trees(evidence) - CONTRADICTION * np.array(contradicted, np.float32), []
        )
        # The shipped weights come first, and the networks' are left out.
        shares = softmax(inputs @ matcher.shipped.choice[: inputs.shape[1]])
        about = confidence_inputs(evidence, inputs, shares)
        confidence = sigmoid(float(about @ matcher.shipped.confidence[: len(about)]))
        concluded = matcher.concluded(evidence, contradicted, vector, shares, confidence)
        matches = [match for match in concluded if match.entry != self._rejects]
        return matches, [match for match in matches if match.entry in by_added]
