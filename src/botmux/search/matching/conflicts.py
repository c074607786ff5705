"""Notices a message that is like one question in all but a number, a model code or the direction of an action."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from botmux.language.lexicon.antonyms import sides_of
from botmux.language.lexicon.stop_words import STOP_WORDS
from botmux.search.matching.pair_features import opposed
from botmux.search.matching.profile import codes_of

# A model's name and number: x200, or "fibre 500".
_MODEL = re.compile(r"(?<![a-z0-9])([a-z]+)[ -]?(\d+(?:\.\d+)*)")
# A word, and whether it is followed by the sign that makes it another name: Care+, C#.
_SIGNED = re.compile(r"([a-z][a-z0-9]*)([+#](?![a-z0-9])| plus\b)?")


@dataclass(frozen=True, slots=True)
class Conflicts:
    # The message names another model of the same line. That is a fact, and rules the entry out.
    names_another: bool
    other_number: bool
    opposed: bool


def conflicts(message: str, question: str, answer: str) -> Conflicts:
    """All three are folded."""
    asked, written = codes_of(message), codes_of(question)
    other_number = bool(asked and written - asked and asked - written - codes_of(answer))
    names_another = other_number and any(
        line == own_line and line not in STOP_WORDS and number != own_number and number not in answer
        for line, number in _MODEL.findall(message)
        for own_line, own_number in _MODEL.findall(question)
    )
    return Conflicts(names_another, other_number, opposed(sides_of(message), sides_of(question)))


def other_variants(message: str, questions: Mapping[int, str]) -> set[int]:
    """The entries about Care+ where the message says Care and another entry does too, and the reverse."""
    if not any("+" in question or "#" in question for question in questions.values()):
        return set()

    def forms(text: str) -> set[tuple[str, bool]]:
        return {(word, bool(sign)) for word, sign in _SIGNED.findall(text)}

    asked, written = forms(message), {entry: forms(question) for entry, question in questions.items()}
    listed = {
        (word, signed) for word, signed in asked & set().union(*written.values()) if (word, not signed) not in asked
    }
    return {
        entry
        for entry, own in written.items()
        if any((word, not signed) in own and (word, signed) not in own for word, signed in listed)
    }
