""" "Did you mean": which choices to offer, and which one a reply picks."""

from collections.abc import Sequence

from botmux.language.folding import fold
from botmux.language.lexicon.yes_no import yes_or_no
from botmux.language.values.ordinals import picked_position
from botmux.language.words import units
from botmux.v1.answer_pb2 import OUTCOME_CLARIFY, Candidate
from botmux.v1.bot_pb2 import ProposeResponse

MAX_CHOICES = 3
MAX_ASKED_CHOICES = 8
# Choices are offered if the right answer is this likely to be among them.
_WORTH_ASKING = 0.3
_WORTH_LISTING = 0.08


def worth_offering(candidates: Sequence[Candidate]) -> list[Candidate]:
    listed = [c for c in candidates if c.question and c.confidence >= _WORTH_LISTING and c.bot != "chitchat"]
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


def offer(proposal: ProposeResponse, choices: Sequence[Candidate], *above: str) -> None:
    """Makes a proposal ask which of the choices is meant, under these lines."""
    proposal.outcome = OUTCOME_CLARIFY
    proposal.suggestions[:] = labels(choices)
    proposal.text = "\n".join([*above, *(f"{n}. {label}" for n, label in enumerate(proposal.suggestions, 1))])


def picked(text: str, choices: Sequence[Candidate]) -> Candidate | None:
    """The choice that a message names by its number, its place or its words."""
    said = " ".join(units(fold(text)))
    for choice, label in zip(choices, labels(choices), strict=True):
        if said == " ".join(units(fold(label))):
            return choice
    if len(choices) == 1 and (said == "that one" or yes_or_no(fold(text)) == "yes"):
        return choices[0]
    position = picked_position(fold(text), len(choices))
    return None if position is None else choices[position]
