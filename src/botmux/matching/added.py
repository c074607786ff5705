"""Matches a message among the built entries and those added since, with no training.

The networks know only the built entries, so their word is not the last. Where an added question is among those that
the message recalls, the shipped trees, which need no training, judge all of them side by side.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from botmux.bots import Trace
from botmux.matching.added_questions import AddedQuestions, Prepared
from botmux.matching.contradiction import Contradictions
from botmux.matching.judge import Match, choice_inputs, confidence_inputs, sigmoid, softmax
from botmux.matching.matcher import EXACT, Matcher
from botmux.matching.questions import Mask, search_terms
from botmux.matching.stages import CONTRADICTION
from botmux.release.files import Floats
from botmux.settings.bot import Settings
from botmux.text.keys import exact_key
from botmux.text.rewriting import Rewriter
from botmux.text.words import word_splitter
from botmux.v1.bot_pb2 import Analysis

# From this confidence in an added question, the networks are not heard at all.
_PREVAILS = 0.35


class Added:
    def __init__(
        self,
        matcher: Matcher,
        settings: Settings,
        questions: Mapping[int, Sequence[str]],
        replaces: Mapping[int, int],
        earlier: "Added | None",
    ) -> None:
        """`questions` are as typed, by entry. New entries are numbered on from that of the messages to decline.

        Vectors are taken from `earlier`, and from the built entry that a new one `replaces`, where those have them.
        """
        self._matcher, self._rejects = matcher, len(matcher.index.sizes) - 1
        self._prepared: dict[str, Prepared] = {}
        index, known = matcher.index, earlier._prepared if earlier else {}
        rewriter, split = Rewriter(settings.synonyms), word_splitter(settings.languages)
        for entry, typed in questions.items():
            span = index.of_entry(replaces[entry]) if entry in replaces else slice(0, 0)
            rows = {text: row for row, text in enumerate(index.texts[span], span.start)}
            for question in typed:
                if question not in known:
                    text = rewriter.prepare(question)
                    vector = (
                        index.dense.vectors(np.array([rows[text]]))[0] if text in rows else matcher.encoder.encode(text)
                    )
                self._prepared[question] = known.get(question) or Prepared.of(text, split(text), vector, index)
        entries = {entry: [self._prepared[question] for question in typed] for entry, typed in questions.items()}
        self._index = AddedQuestions(index, index.postings, entries, split)
        self._contradictions = Contradictions(self._index)
        self._exact: dict[str, list[int]] = {}
        for entry, prepared in entries.items():
            for key in {exact_key(question.text) for question in prepared}:
                self._exact.setdefault(key, []).append(entry)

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
        if not added:
            return built
        if joint[0] is added[0] and added[0].confidence >= _PREVAILS:
            same = (match.confidence for match in built if match.entry == added[0].entry)
            return [Match(added[0].entry, max([added[0].confidence, *same])), *joint[1:]]
        left = 1 - sum(match.confidence for match in added)
        mixed = {match.entry: left * match.confidence for match in built}
        mixed |= {match.entry: match.confidence + mixed.get(match.entry, 0) for match in added}
        return sorted((Match(*pair) for pair in mixed.items()), key=lambda match: -match.confidence)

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
