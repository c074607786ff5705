"""Decides which task a message asks for, if any."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from botmux.bots import Trace
from botmux.matching.matcher import Matcher
from botmux.services.task.slots.found import blanked
from botmux.services.task.stance import stance, weight
from botmux.services.task.tagging.tagger import Tag
from botmux.services.task.task import Task
from botmux.v1.answer_pb2 import Candidate
from botmux.v1.bot_pb2 import ProposeRequest

_NEGATED = 0.02
# Someone who asks how, or cannot, may well want it done: enough to be offered the task, too little to start it.
_MENTIONED = 0.33


@dataclass(frozen=True, slots=True)
class Guess:
    task: Task
    confidence: float
    # What keeps the message from being a request. Empty if nothing does.
    stance: str = ""

    def candidate(self, language: str) -> Candidate:
        title = self.task.title(language)
        offered = "" if self.stance.startswith("negated") else title
        return Candidate(bot="task", id=self.task.name, text=title, question=offered, confidence=self.confidence)


class Recognizer:
    def __init__(self, tasks: Sequence[Task], matcher: Matcher, tag: Callable[[str, str], list[Tag]]) -> None:
        self._tasks, self._matcher, self._tag = tasks, matcher, tag

    async def guesses(self, request: ProposeRequest, trace: Trace) -> list[Guess]:
        """Best first."""
        guesses = []
        for match in (await self._matcher.match(request.analysis, trace))[:3]:
            task, confidence = self._tasks[match.entry], match.confidence
            kind = self._stance(request.analysis.folded, task) if confidence > _NEGATED else ""
            if kind:
                ceiling = _NEGATED if kind.startswith("negated") else min(_MENTIONED, 0.95 * request.min_confidence)
                confidence = min(confidence, ceiling)
                trace.step("stance", f"{task.name}: {kind}")
            guesses.append(Guess(task, confidence, kind))
        return sorted(guesses, key=lambda guess: -guess.confidence)

    def _stance(self, text: str, task: Task) -> str:
        kind = stance(text, task.words)
        if kind and kind not in task.stances:
            # In "play Don't Stop Me Now" the negation is part of a value. One that opens the message is not.
            texts = [tag for tag in self._tag(text, task.name) if task.slots[tag.slot].type == "text"]
            values = [(tag.start, tag.end) for tag in texts if weight(text[: tag.start], task.words)]
            kind = stance(blanked(text, values, "_"), task.words)
        return "" if kind in task.stances else kind
