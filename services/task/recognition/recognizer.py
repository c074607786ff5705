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

# A long slot value lowers the matcher's score. Between these confidences, a good slot parse multiplies the odds.
_NEGLIGIBLE, _SETTLED = 0.03, 0.7
_ODDS_IF_IT_FITS = 4


@dataclass(frozen=True, slots=True)
class IntentGuess:
    task: Task
    confidence: float
    # Empty for a request. Any other, such as a how-to question or a complaint, gets the task offered and not started.
    speech_act: str = ""
    # Whether the message is worded around its values as the examples are.
    fits: bool = False

    def candidate(self, language: str) -> Candidate:
        title = self.task.title(language)
        return Candidate(bot="task", id=self.task.name, text=title, question=title, confidence=self.confidence)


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
    """Rescores the shortlist by slot evidence, best first. A task that the message says not to do is left out."""
    unsure = matches[:2] if matches and matches[0].confidence < _SETTLED else ()
    fitting = [m for m in unsure if m.confidence > _NEGLIGIBLE and extractor_of(m.task).fits_around_values]
    total = 1 + (_ODDS_IF_IT_FITS - 1) * sum(match.confidence for match in fitting)
    guesses, text = [], request.analysis.folded
    for match in matches:
        confidence = match.confidence * (_ODDS_IF_IT_FITS if match in fitting else 1) / total
        kind = _speech_act(text, match.task, extractor_of(match.task))
        if not kind.startswith("negated") and not _is_orphan_reply(text, match.task):
            fits = match in fitting or (match is matches[0] and extractor_of(match.task).fits_around_values)
            guesses.append(IntentGuess(match.task, confidence, kind, fits))
    return sorted(guesses, key=lambda guess: -guess.confidence)
