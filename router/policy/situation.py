"""What a turn is decided from, and what is decided. Both are frozen, so two deployments can decide the same turn."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from botmux.content.settings.base import Wording, worded
from botmux.errors import InvalidRequestError
from botmux.messages import tr
from botmux.v1.answer_pb2 import Candidate, Outcome
from botmux.v1.bot_pb2 import ProposeResponse
from botmux.v1.session_pb2 import Session


@dataclass(frozen=True, slots=True)
class Message:
    # What may have been said, each with a score, best first. None at all is silence.
    readings: Sequence[tuple[str, float]]
    keypad: bool = False

    @classmethod
    def typed(cls, text: str) -> "Message":
        return cls([(text, 1)])

    @classmethod
    def keyed(cls, keys: str) -> "Message":
        """On a keypad # ends the entry, and * is the decimal point."""
        if not re.fullmatch(r"[0-9*#]{1,64}", keys):
            raise InvalidRequestError(tr("digits are 1 to 64 of 0 to 9, * and #"))
        return cls([(keys.replace("#", "").replace("*", "."), 1)], keypad=True)

    @property
    def text(self) -> str:
        """The best reading."""
        return self.readings[0][0] if self.readings else ""

    def digest(self) -> bytes:
        said = "\0".join(text for text, _ in self.readings) if self.readings else "\1"
        return hashlib.blake2b(said.encode(), digest_size=8).digest()


@dataclass(frozen=True, slots=True)
class Situation:
    message: Message
    now: float
    metadata: Mapping[str, str] = field(default_factory=dict)
    # Only ever read.
    session: Session = field(default_factory=Session)
    # As in ProposeRequest.
    unprompted: bool = False
    can_hand_off: bool | None = None


@dataclass(frozen=True, slots=True)
class Decision:
    # The winner, whose state is to be stored. Empty where the router speaks for itself.
    bot: str
    proposal: ProposeResponse
    language: str
    # What the next message may pick.
    choices: Sequence[Candidate] = ()
    # The reading of the message that was taken, and the question that it came to, for a follow-up to build on.
    heard: str = ""
    question: str = ""
    # The answers to the message's other questions. They stand before the reply, even one that an action rewrites.
    preface: str = ""
    # The key of a hand-off that nobody could take, if the reply offers to take a message instead.
    takes_message_for: str = ""

    @property
    def text(self) -> str:
        return f"{self.preface}\n\n{self.proposal.text}" if self.preface else self.proposal.text


def said(
    outcome: "Outcome.ValueType", wording: Wording, language: str, candidates: Sequence[Candidate] = ()
) -> Decision:
    """The router speaks for itself."""
    proposal = ProposeResponse(outcome=outcome, text=worded(wording, language), candidates=candidates)
    return Decision("", proposal, language)
