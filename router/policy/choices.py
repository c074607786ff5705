""" "Did you mean": which choices to offer, and which one a reply picks."""

import re
from collections.abc import Sequence

from botmux.language.folding import fold
from botmux.language.numerals import find_numbers
from botmux.language.words import units
from botmux.v1.answer_pb2 import OUTCOME_CLARIFY, Candidate
from botmux.v1.bot_pb2 import ProposeResponse

MAX_CHOICES = 3
MAX_ASKED_CHOICES = 8
# Choices are offered if the right answer is this likely to be among them.
_WORTH_ASKING = 0.3
_WORTH_LISTING = 0.08
_ORDINALS = (
    "first|1st",
    "second|2nd",
    "third|3rd",
    "fourth|4th",
    "fifth|5th",
    "sixth|6th",
    "seventh|7th",
    "eighth|8th",
)
_PICK = re.compile(
    r"(?:(?:yes|i|mean|meant|want|take|the|option|choice|number|no|对|我|要|想|问|的|是|就|选|择|第) )*"
    r"(?P<which>\S+|最 后(?: 一)?)"
    r"(?: (?:one|option|please|thanks|个|条|项|种|号|问|题|吧|啊|呀|谢))*"
)
_YES = re.compile(r"yes(?: please)?|yeah|yep|right|correct|that one|是(?: 的)?|对(?: 的)?|嗯(?: 嗯)?|没 错|好(?: 的)?")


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
    if len(choices) == 1 and _YES.fullmatch(said):
        return choices[0]
    if not (match := _PICK.fullmatch(said)):
        return None
    which = match["which"]
    if which == "last" or which.startswith("最 后"):
        return choices[-1]
    places = [place for place, ordinal in enumerate(_ORDINALS, 1) if re.fullmatch(ordinal, which)]
    places += [int(n.value) for n in find_numbers(which) if n.end - n.start == len(which) and n.value == int(n.value)]
    return choices[places[0] - 1] if places and 1 <= places[0] <= len(choices) else None
