"""Decides which task a message asks for, from the shortlist's confidences and from what its slots show."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from botmux.language.values.found import blanked
from botmux.services.task.dialogue.cues import only_steers
from botmux.services.task.dialogue.extraction import SlotExtractor
from botmux.services.task.recognition.speech_act import KEY_SHARE, speech_act, weight
from botmux.services.task.task import Task
from botmux.v1.answer_pb2 import Candidate
from botmux.v1.bot_pb2 import ProposeRequest

_NEGATED = 0.02
# The cap for a how-to question or a complaint: enough to offer the task, too little to start it.
_MENTIONED = 0.33
# A long slot value lowers the matcher's score. Between these confidences, a good slot parse multiplies the odds.
_NEGLIGIBLE, _SETTLED = 0.03, 0.7
_ODDS_IF_IT_FITS = 4


@dataclass(frozen=True, slots=True)
class IntentGuess:
    task: Task
    confidence: float
    # Empty for a request. Any other speech act keeps the task from starting.
    speech_act: str = ""

    def candidate(self, language: str) -> Candidate:
        title = self.task.title(language)
        offered = "" if self.speech_act.startswith("negated") else title
        return Candidate(bot="task", id=self.task.name, text=title, question=offered, confidence=self.confidence)


def _speech_act(text: str, task: Task, extractor: SlotExtractor) -> str:
    kind = speech_act(text, task.words)
    if kind and kind not in task.speech_acts:
        # In "play Don't Stop Me Now" the negation is part of a value. One that opens the message is not.
        texts = [tag for tag in extractor.tags if task.slots[tag.slot].type == "text"]
        values = [(tag.start, tag.end) for tag in texts if weight(text[: tag.start], task.words)]
        kind = speech_act(blanked(text, values, "_"), task.words)
    return "" if kind in task.speech_acts else kind


def _is_orphan_reply(text: str, task: Task) -> bool:
    """A "yes" or a "2" that answers no question, as after a double click."""
    own = weight(text, task.words)
    return own < KEY_SHARE if text.isdigit() and len(text) <= 2 else not own and only_steers(text)


def judge(
    matches: Sequence[IntentGuess], request: ProposeRequest, extractor_of: Callable[[Task], SlotExtractor]
) -> list[IntentGuess]:
    """Rescores the shortlist by slot evidence and speech act. Best first."""
    unsure = matches[:2] if matches and matches[0].confidence < _SETTLED else ()
    fitting = [m for m in unsure if m.confidence > _NEGLIGIBLE and extractor_of(m.task).fits_around_values()]
    total = 1 + (_ODDS_IF_IT_FITS - 1) * sum(match.confidence for match in fitting)
    guesses, text = [], request.analysis.folded
    for match in matches:
        confidence = match.confidence * (_ODDS_IF_IT_FITS if match in fitting else 1) / total
        kind = _speech_act(text, match.task, extractor_of(match.task)) if confidence > _NEGATED else ""
        if _is_orphan_reply(text, match.task):
            confidence = min(confidence, _NEGATED)
        if kind:
            ceiling = _NEGATED if kind.startswith("negated") else min(_MENTIONED, 0.95 * request.min_confidence)
            confidence = min(confidence, ceiling)
        guesses.append(IntentGuess(match.task, confidence, kind))
    return sorted(guesses, key=lambda guess: -guess.confidence)
