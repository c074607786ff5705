"""A bot that answers with the entry that a message means: what the FAQ and chit-chat have in common."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, islice, zip_longest

from botmux.bots import MAX_DESCRIBED, Bot, Part, Trace
from botmux.matching.matcher import Match, Matcher
from botmux.release.files import read_json
from botmux.text.language import detect_language
from botmux.v1.answer_pb2 import OUTCOME_ANSWERED, OUTCOME_CLARIFY, OUTCOME_DECLINED, Candidate
from botmux.v1.bot_pb2 import DescribeResponse, ProposeRequest, ProposeResponse

_CANDIDATES = 4
# A runner-up with this share of the best one's confidence makes it a close call.
_CLOSE = 0.85


@dataclass(frozen=True, slots=True)
class _Entry:
    id: str
    questions: list[str]
    answers: list[str]


def _in_language(texts: list[str], language: str) -> list[str]:
    return texts if len(texts) == 1 else [text for text in texts if detect_language(text) in (language, None)] or texts


class EntryBot(Bot):
    def __init__(self, name: str, part: Part, asks_back: bool) -> None:
        self._name, self._asks_back = name, asks_back
        self._entries = [_Entry(*row) for row in read_json(part.folder / "entries.json")]
        self._numbers = {entry.id: number for number, entry in enumerate(self._entries)}
        self._matcher = Matcher(part.folder / "matcher", part.encoder)
        self._shown: dict[tuple[int, str], str] = {}

    async def describe(self) -> DescribeResponse:
        step = max(1, len(self._entries) // MAX_DESCRIBED)
        in_turn = chain.from_iterable(zip_longest(*(entry.questions for entry in self._entries[::step])))
        return DescribeResponse(name=self._name, examples=islice(filter(None, in_turn), MAX_DESCRIBED))

    async def propose(self, request: ProposeRequest) -> ProposeResponse:
        return await self.answer(request, 0)

    async def answer(self, request: ProposeRequest, turn: int) -> ProposeResponse:
        """`turn` picks among an entry's replies."""
        trace = Trace(self._name, request.explain)
        if request.chosen in self._numbers:
            matches = [Match(self._numbers[request.chosen], 1)]
        else:
            matches = await self._matcher.match(request.analysis, trace)
        candidates = self._candidates(matches, request.analysis.language, turn)
        response = ProposeResponse(outcome=OUTCOME_DECLINED, candidates=candidates, steps=trace.steps)
        if candidates and candidates[0].confidence >= request.min_confidence:
            close = [c for c in candidates if c.confidence >= _CLOSE * candidates[0].confidence]
            if len(close) > 1 and self._asks_back:
                return ProposeResponse(outcome=OUTCOME_CLARIFY, candidates=close, steps=trace.steps)
            response.outcome, response.text = OUTCOME_ANSWERED, candidates[0].text
        return response

    def _candidates(self, matches: Sequence[Match], language: str, turn: int) -> list[Candidate]:
        """Entries with the same answer count as one, since either is right."""
        by_answer: dict[str, Candidate] = {}
        for match in matches[:_CANDIDATES]:
            entry = self._entries[match.entry]
            answers = _in_language(entry.answers, language)
            text = answers[turn % len(answers)]
            if text in by_answer:
                by_answer[text].confidence = min(1, by_answer[text].confidence + match.confidence)
                continue
            if (match.entry, language) not in self._shown:
                self._shown[match.entry, language] = _in_language(entry.questions, language)[0]
            question = self._shown[match.entry, language]
            by_answer[text] = Candidate(
                bot=self._name, id=entry.id, text=text, question=question, confidence=match.confidence
            )
        return sorted(by_answer.values(), key=lambda candidate: -candidate.confidence)
