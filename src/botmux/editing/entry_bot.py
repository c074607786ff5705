"""A bot that answers with the entry that a message means: what the FAQ and chit-chat have in common."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice, zip_longest

from botmux.bots import MAX_DESCRIBED, Bot, Part, Trace
from botmux.editing.catalog import Catalog
from botmux.editing.completion import Completions
from botmux.editing.stored import Stored
from botmux.matching.added import Added, Addition
from botmux.matching.matcher import Match, Matcher
from botmux.matching.questions import Mask
from botmux.models.workers import Workers
from botmux.release.files import read_json
from botmux.time_zones import time_zone
from botmux.v1.answer_pb2 import OUTCOME_ANSWERED, OUTCOME_CLARIFY, OUTCOME_DECLINED, Candidate
from botmux.v1.bot_pb2 import CompleteRequest, CompleteResponse, DescribeResponse, ProposeRequest, ProposeResponse
from botmux.v1.content_pb2 import Edit

_CANDIDATES = 4
# A runner-up with this share of the best one's confidence makes it a close call.
_CLOSE = 0.85


@dataclass(frozen=True)
class _State:
    """Replaced as a whole by an edit, so that a turn sees the entries of one moment."""

    catalog: Catalog
    added: Added | None
    sounds: dict[int, str]

    @cached_property
    def completions(self) -> Completions:
        return Completions(self.catalog.added.items(), self.sounds)


class EntryBot(Bot):
    def __init__(self, name: str, part: Part, asks_back: bool) -> None:
        self._name, self._part, self._asks_back = name, part, asks_back
        self._stored, self._zone = Stored.load(part.folder, name), time_zone(part.settings.zone_name)
        self._sounds = {
            ord(char): f"{sound} " for sound, chars in read_json(part.folder / "pinyin.json") for char in chars
        }
        self._following, self._completing = Workers("edits", 1), Workers("suggestions", 1)
        self._matcher: Matcher | None = None
        self._state = self._state_with((), None)

    @cached_property
    def _completions(self) -> Completions:
        return Completions(enumerate(entry.questions for entry in self._stored.built), self._sounds)

    def _state_with(self, edits: Sequence[Edit], earlier: Added | None) -> _State:
        catalog, part, added = Catalog(self._stored, self._stored.sheet(edits), self._zone), self._part, None
        if catalog.numbers:
            self._matcher = self._matcher or Matcher(part.folder / "matcher", part.encoder)
            if catalog.added:
                questions = {
                    number: Addition(asked, catalog.entries[number].id, catalog.replaces.get(number))
                    for number, asked in catalog.added.items()
                }
                added = Added(self._matcher, part.settings, questions, earlier)
        return _State(catalog, added, self._sounds)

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
            close = [c for c in candidates if c.confidence >= _CLOSE * best.confidence]
            if len(close) > 1 and self._asks_back:
                return ProposeResponse(outcome=OUTCOME_CLARIFY, candidates=close, steps=trace.steps)
            response.outcome, response.text = OUTCOME_ANSWERED, best.text
            if catalog.has_follow_ups:
                follow_ups = catalog.sheet.entries[best.id].follow_ups
                response.suggestions[:] = catalog.buttons(follow_ups, language, visible, last=self._name == "faq")
        return response

    async def complete(self, request: CompleteRequest) -> CompleteResponse:
        state = self._state
        visible = state.catalog.visible(request.metadata, request.now)
        if request.follow_ups:
            arguments = request.follow_ups, request.language, visible, True
            return CompleteResponse(questions=await self._following.run(state.catalog.buttons, *arguments))
        return CompleteResponse(questions=await self._completing.run(self._complete, request, state, visible))

    def _complete(self, request: CompleteRequest, state: _State, visible: Mask | None) -> list[str]:
        """Each entry stands once, by its question that fits best."""
        found = [*self._completions.of(request.text, visible), *state.completions.of(request.text, visible)]
        by_entry: dict[int, str] = {}
        for _, number, question in sorted(found, key=lambda row: (-row[0], row[1])):
            by_entry.setdefault(state.catalog.answering(number, visible), question)
        return list(dict.fromkeys(by_entry.values()))[: request.limit]

    def _candidates(
        self, catalog: Catalog, matches: Sequence[Match], visible: Mask | None, language: str, turn: int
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
