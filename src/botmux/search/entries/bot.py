"""A bot that answers with the entry that a message means: what the FAQ and chit-chat have in common."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, islice, zip_longest

from botmux.content.editing.release_entries import ReleaseEntries
from botmux.language.values.time_zones import time_zone
from botmux.runtime.bots import MAX_DESCRIBED, Bot, Part, Trace
from botmux.search.entries.exclusions import Exclusions
from botmux.search.entries.index import EntryIndex
from botmux.search.entries.search import Delta, EntrySearch, RecalledEntry
from botmux.search.models.workers import Workers
from botmux.v1.answer_pb2 import OUTCOME_ANSWERED, OUTCOME_DECLINED
from botmux.v1.bot_pb2 import DescribeResponse, Evidence, ProposeRequest, ProposeResponse
from botmux.v1.content_pb2 import Edit


@dataclass(frozen=True)
class _Served:
    """Replaced as a whole by an edit, so that a turn sees the entries of one moment."""

    index: EntryIndex
    delta: Delta | None
    exclusions: Exclusions


class EntryBot(Bot):
    def __init__(self, name: str, part: Part) -> None:
        self._name, self._search, self._encoder = name, EntrySearch(part), part.encoder
        self._stored, self._zone = ReleaseEntries.load(part.folder, name), time_zone(part.settings.zone_name)
        self._following = Workers("edits", 1)
        self._served = self._served_with((), None)

    def _served_with(self, edits: Sequence[Edit], earlier: _Served | None) -> _Served:
        index = EntryIndex(self._stored, self._stored.sheet(edits), self._zone)
        delta, exclusions = (earlier.delta, earlier.exclusions) if earlier else (None, None)
        return _Served(index, self._search.delta(index, delta), Exclusions(index, self._encoder, exclusions))

    async def follow(self, edits: Sequence[Edit]) -> None:
        self._served = await self._following.run(self._served_with, edits, self._served)

    async def describe(self) -> DescribeResponse:
        entries = list(self._served.index.sheet.entries.values())
        step = max(1, len(entries) // MAX_DESCRIBED)
        in_turn = chain.from_iterable(zip_longest(*(entry.questions for entry in entries[::step])))
        return DescribeResponse(name=self._name, examples=islice(filter(None, in_turn), MAX_DESCRIBED))

    async def answer(self, request: ProposeRequest, turn: int = 0) -> ProposeResponse:
        """`turn` picks among an entry's replies."""
        trace, served, language = Trace(self._name, request.explain), self._served, request.analysis.language
        index, visible = served.index, served.index.visible(request.metadata, request.now)
        if request.chosen and (chosen := index.number_of(request.chosen, visible)) is not None:
            found = [RecalledEntry(chosen, 1, Evidence())]
        else:
            hinted = [number for one in request.hints if (number := index.number_of(one, visible)) is not None]
            found = await self._search.search(request.analysis, index, served.delta, visible, trace, hinted)
            found = await served.exclusions.allowed(request.analysis, found)
        # A choice whose entry has gone since it was offered gets the entry that now has its question, or nothing.
        found = [one for one in found if not request.chosen or one.confidence == 1 or one.evidence.stored]
        response = ProposeResponse(outcome=OUTCOME_DECLINED, steps=trace.steps)
        for one in found:
            if one.entry == index.out_of_scope:
                response.out_of_scope.append(one.evidence)
                continue
            entry_id, question, answers = index.worded(index.answering(one.entry, visible), language)
            text = answers[turn % len(answers)]
            response.candidates.add(
                bot=self._name, id=entry_id, text=text, question=question, confidence=one.confidence
            )
            response.evidence.append(one.evidence)
        if response.candidates:
            response.outcome, response.text = OUTCOME_ANSWERED, response.candidates[0].text
            if index.has_follow_ups:
                follow_ups = index.sheet.entries[response.candidates[0].id].follow_ups
                response.suggestions[:] = index.buttons(follow_ups, language, visible, last=self._name == "faq")
        return response
