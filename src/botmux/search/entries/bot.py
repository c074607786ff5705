"""A bot that answers with the entry that a message means: what the FAQ and chit-chat have in common."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, islice, zip_longest

from botmux.content.editing.release_entries import ReleaseEntries
from botmux.language.values.time_zones import time_zone
from botmux.runtime.bots import MAX_DESCRIBED, Bot, Part, Trace
from botmux.search.entries.index import EntryIndex
from botmux.search.matching.added import Added, Addition
from botmux.search.matching.matcher import Match, Matcher
from botmux.search.matching.questions import Mask
from botmux.search.models.workers import Workers
from botmux.v1.answer_pb2 import OUTCOME_ANSWERED, OUTCOME_DECLINED, Candidate
from botmux.v1.bot_pb2 import DescribeResponse, ProposeRequest, ProposeResponse
from botmux.v1.content_pb2 import Edit

_CANDIDATES = 4


@dataclass(frozen=True)
class _State:
    """Replaced as a whole by an edit, so that a turn sees the entries of one moment."""

    catalog: EntryIndex
    added: Added | None


class EntryBot(Bot):
    def __init__(self, name: str, part: Part) -> None:
        self._name, self._part = name, part
        self._stored, self._zone = ReleaseEntries.load(part.folder, name), time_zone(part.settings.zone_name)
        self._following = Workers("edits", 1)
        self._matcher: Matcher | None = None
        self._state = self._state_with((), None)

    def _state_with(self, edits: Sequence[Edit], earlier: Added | None) -> _State:
        catalog, part, added = EntryIndex(self._stored, self._stored.sheet(edits), self._zone), self._part, None
        if catalog.numbers:
            self._matcher = self._matcher or Matcher(part.folder / "matcher", part.encoder)
            if catalog.added:
                questions = {
                    number: Addition(asked, catalog.entries[number].id, catalog.replaces.get(number))
                    for number, asked in catalog.added.items()
                }
                added = Added(self._matcher, part.settings, questions, earlier)
        return _State(catalog, added)

    async def follow(self, edits: Sequence[Edit]) -> None:
        self._state = await self._following.run(self._state_with, edits, self._state.added)

    async def describe(self) -> DescribeResponse:
        entries = list(self._state.catalog.sheet.entries.values())
        step = max(1, len(entries) // MAX_DESCRIBED)
        in_turn = chain.from_iterable(zip_longest(*(entry.questions for entry in entries[::step])))
        return DescribeResponse(name=self._name, examples=islice(filter(None, in_turn), MAX_DESCRIBED))

    async def propose(self, request: ProposeRequest) -> ProposeResponse:
        return await self.answer(request, 0)

    async def answer(self, request: ProposeRequest, turn: int) -> ProposeResponse:
        """`turn` picks among an entry's replies."""
        trace, state, language = Trace(self._name, request.explain), self._state, request.analysis.language
        catalog, visible = state.catalog, state.catalog.visible(request.metadata, request.now)
        if self._matcher is None or not catalog.numbers:
            matches = []
        elif request.chosen and (chosen := catalog.number_of(request.chosen, visible)) is not None:
            matches = [Match(chosen, 1)]
        elif state.added:
            matches = await state.added.match(request.analysis, trace, visible)
        else:
            matches = await self._matcher.match(request.analysis, trace, None if visible is None else visible[:-1])
        candidates = self._candidates(catalog, matches, visible, language, turn)
        response = ProposeResponse(outcome=OUTCOME_DECLINED, candidates=candidates, steps=trace.steps)
        if candidates and (best := candidates[0]).confidence >= request.min_confidence:
            response.outcome, response.text = OUTCOME_ANSWERED, best.text
            if catalog.has_follow_ups:
                follow_ups = catalog.sheet.entries[best.id].follow_ups
                response.suggestions[:] = catalog.buttons(follow_ups, language, visible, last=self._name == "faq")
        return response

    def _candidates(
        self, catalog: EntryIndex, matches: Sequence[Match], visible: Mask | None, language: str, turn: int
    ) -> list[Candidate]:
        """Entries with the same answer count as one, since either is right."""
        by_answer: dict[str, Candidate] = {}
        for match in matches[:_CANDIDATES]:
            entry_id, question, answers = catalog.worded(catalog.answering(match.entry, visible), language)
            text = answers[turn % len(answers)]
            if text in by_answer:
                by_answer[text].confidence = min(1, by_answer[text].confidence + match.confidence)
            else:
                by_answer[text] = Candidate(
                    bot=self._name, id=entry_id, text=text, question=question, confidence=match.confidence
                )
        return sorted(by_answer.values(), key=lambda candidate: -candidate.confidence)
