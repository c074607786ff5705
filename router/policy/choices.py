"""Which choices "did you mean" offers, and which one a reply picks."""

from collections.abc import Sequence
from copy import copy

from botmux.content.settings.base import worded
from botmux.content.settings.replies import Replies
from botmux.language.folding import fold
from botmux.language.lexicon.yes_no import says, whole_message, yes_or_no
from botmux.language.values.ordinals import picked_position
from botmux.language.words import units
from botmux.v1.answer_pb2 import OUTCOME_CLARIFY, Candidate
from botmux.v1.bot_pb2 import ProposeResponse

SMALL_TALK = "chitchat"
MAX_CHOICES = 3
MAX_ASKED_CHOICES = 8
# Choices are offered if the right answer is this likely to be among them.
_WORTH_ASKING = 0.3
_WORTH_LISTING = 0.03
_NONE = whole_message(r"n(?:one|either)(?: of (?:these|those|them|the above))?|(?:以上|上面)?都不[是对]|没有我要的")


def worth_offering(candidates: Sequence[Candidate]) -> list[Candidate]:
    listed = [c for c in candidates if c.question and c.confidence >= _WORTH_LISTING and c.bot != SMALL_TALK]
    choices = listed[:MAX_CHOICES]
    return choices if sum(choice.confidence for choice in choices) >= _WORTH_ASKING else []


def labels(choices: Sequence[Candidate]) -> list[str]:
    """Choices with the same question are told apart by the start of their answers."""
    questions = [choice.question for choice in choices]
    return [
        f"{choice.question} ({choice.text[:40]}{'…' * (len(choice.text) > 40)})".replace("\n", " ")
        if questions.count(choice.question) > 1
        else choice.question
        for choice in choices
    ]


def offer(
    choices: Sequence[Candidate], above: str, replies: Replies, language: str, base: ProposeResponse | None = None
) -> ProposeResponse:
    """Asks which of the choices is meant. `base` is the proposal of a bot that asks back itself."""
    asking, shown, none = copy(base or ProposeResponse()), labels(choices), worded(replies.none_of_these, language)
    asking.outcome = OUTCOME_CLARIFY
    asking.suggestions[:] = [*shown, none]
    asking.text = "\n".join([above, *(f"{n}. {label}" for n, label in enumerate(shown, 1)), f"0. {none}"])
    return asking


def rejects_choices(folded: str, replies: Replies) -> bool:
    said = units(folded)
    as_worded = any(said == units(fold(text)) for text in ("0", *replies.none_of_these.values()))
    return as_worded or says(_NONE, folded) or yes_or_no(folded) == "no"


def picked(text: str, choices: Sequence[Candidate]) -> Candidate | None:
    """The choice that a message names by its number, its place or its words."""
    if not choices:
        return None
    said = " ".join(units(fold(text)))
    for choice, label in zip(choices, labels(choices), strict=True):
        if said == " ".join(units(fold(label))):
            return choice
    if len(choices) == 1 and (said == "that one" or yes_or_no(fold(text)) == "yes"):
        return choices[0]
    position = picked_position(fold(text), len(choices))
    return None if position is None else choices[position]


def meant_by(choice: Candidate) -> str:
    """The message that a pick stands for. A task's is the one that it was offered for, with the values in it."""
    return choice.values[0] if choice.bot == "task" and choice.values else choice.question
