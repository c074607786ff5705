"""Decides which task a message asks for, from the shortlist's confidences and from what its slots show."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from botmux.language.values.found import blanked
from botmux.services.task.dialogue.cues import only_steers
from botmux.services.task.dialogue.reading import Reader
from botmux.services.task.recognition.speech_act import KEY_SHARE, stance, weight
from botmux.services.task.task import Task
from botmux.v1.answer_pb2 import Candidate
from botmux.v1.bot_pb2 import ProposeRequest

_NEGATED = 0.02
# Someone who asks how, or cannot, may well want it done: enough to be offered the task, too little to start it.
_MENTIONED = 0.33
# A long address or title drowns the request for the matcher. Between these confidences the slots get a say.
_HOPELESS, _SETTLED = 0.03, 0.7
_ODDS_IF_IT_FITS = 4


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


def _stance(text: str, task: Task, reader: Reader) -> str:
    kind = stance(text, task.words)
    if kind and kind not in task.stances:
        # In "play Don't Stop Me Now" the negation is part of a value. One that opens the message is not.
        texts = [tag for tag in reader.tags if task.slots[tag.slot].type == "text"]
        values = [(tag.start, tag.end) for tag in texts if weight(text[: tag.start], task.words)]
        kind = stance(blanked(text, values, "_"), task.words)
    return "" if kind in task.stances else kind


def _is_stray(text: str, task: Task) -> bool:
    """A "yes" or a "2" that answers no question, as after a double click."""
    own = weight(text, task.words)
    return own < KEY_SHARE if text.isdigit() and len(text) <= 2 else not own and only_steers(text)


def judge(matches: Sequence[Guess], request: ProposeRequest, reader_of: Callable[[Task], Reader]) -> list[Guess]:
    """The shortlist's guesses, weighed again. Best first."""
    unsure = matches[:2] if matches and matches[0].confidence < _SETTLED else ()
    fitting = [m for m in unsure if m.confidence > _HOPELESS and reader_of(m.task).fits_around_values()]
    total = 1 + (_ODDS_IF_IT_FITS - 1) * sum(match.confidence for match in fitting)
    guesses, text = [], request.analysis.folded
    for match in matches:
        confidence = match.confidence * (_ODDS_IF_IT_FITS if match in fitting else 1) / total
        kind = _stance(text, match.task, reader_of(match.task)) if confidence > _NEGATED else ""
        if _is_stray(text, match.task):
            confidence = min(confidence, _NEGATED)
        if kind:
            ceiling = _NEGATED if kind.startswith("negated") else min(_MENTIONED, 0.95 * request.min_confidence)
            confidence = min(confidence, ceiling)
        guesses.append(Guess(match.task, confidence, kind))
    return sorted(guesses, key=lambda guess: -guess.confidence)
