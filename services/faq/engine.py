"""The FAQ bot: answers with an entry, and suggests questions while a user types."""

from functools import cached_property

from botmux.runtime.bots import Bot, Part
from botmux.runtime.release.files import read_json
from botmux.search.entries.bot import EntryBot
from botmux.search.entries.index import EntryIndex
from botmux.search.matching.questions import Mask
from botmux.search.models.workers import Workers
from botmux.services.faq.completion import Completions
from botmux.v1.answer_pb2 import OUTCOME_CLARIFY
from botmux.v1.bot_pb2 import CompleteRequest, CompleteResponse, ProposeRequest, ProposeResponse


class FaqBot(EntryBot):
    def __init__(self, part: Part) -> None:
        super().__init__("faq", part)
        self._pinyin = {
            ord(char): f"{sound} " for sound, chars in read_json(part.folder / "pinyin.json") for char in chars
        }
        self._completing = Workers("suggestions", 1)
        # Of the questions that live edits added, with the index that they were made for.
        self._added_completions: tuple[EntryIndex, Completions] | None = None

    async def propose(self, request: ProposeRequest) -> ProposeResponse:
        """A question that stands under several answers is asked back, since no evidence can tell them apart."""
        response = await self.answer(request)
        pairs = list(zip(response.candidates, response.evidence, strict=True))
        twins = [
            c
            for c, own in pairs
            if (own.stored and pairs[0][1].stored) or (own.title and own.title == pairs[0][1].title)
        ]
        if len({candidate.text for candidate in twins}) < 2:
            return response
        choices = {candidate.text: candidate for candidate in twins}.values()
        return ProposeResponse(
            outcome=OUTCOME_CLARIFY, candidates=choices, evidence=response.evidence[:1], steps=response.steps
        )

    async def complete(self, request: CompleteRequest) -> CompleteResponse:
        index = self._served.index
        visible = index.visible(request.metadata, request.now)
        if request.follow_ups:
            arguments = request.follow_ups, request.language, visible, True
            return CompleteResponse(questions=await self._following.run(index.buttons, *arguments))
        return CompleteResponse(questions=await self._completing.run(self._complete, request, index, visible))

    @cached_property
    def _built_completions(self) -> Completions:
        return Completions(enumerate(entry.questions for entry in self._stored.built), self._pinyin)

    def _complete(self, request: CompleteRequest, index: EntryIndex, visible: Mask | None) -> list[str]:
        """Each entry stands once, by its question that fits best."""
        if self._added_completions is None or self._added_completions[0] is not index:
            self._added_completions = index, Completions(index.added.items(), self._pinyin)
        sources = self._built_completions, self._added_completions[1]
        found = [row for source in sources for row in source.of(request.text, visible)]
        by_entry: dict[int, str] = {}
        for _, number, question in sorted(found, key=lambda row: (-row[0], row[1])):
            by_entry.setdefault(index.answering(number, visible), question)
        return list(dict.fromkeys(by_entry.values()))[: request.limit]


def load(part: Part) -> Bot:
    return FaqBot(part)
