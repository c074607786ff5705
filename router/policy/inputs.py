"""Turns what reached the router into a decision: a typed message, speech, keys or silence."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass

from botmux.content.settings.base import Wording, worded
from botmux.content.settings.bot import Settings
from botmux.errors import InvalidRequestError
from botmux.router.policy.choices import offer
from botmux.router.policy.decider import Decider, Decision, said
from botmux.runtime.bots import Trace
from botmux.v1.answer_pb2 import OUTCOME_CLARIFY, OUTCOME_DECLINED, OUTCOME_PROMPTED, OUTCOME_UNAVAILABLE
from botmux.v1.bot_pb2 import ProposeRequest
from botmux.v1.session_pb2 import Session

# Speech that the recogniser is less sure of than this confirms nothing.
_SURE_ENOUGH = 0.5


@dataclass(frozen=True, slots=True)
class Message:
    # What may have been said, each with a score, best first. None at all is silence.
    readings: Sequence[tuple[str, float]]
    keypad: bool = False

    @classmethod
    def keyed(cls, keys: str) -> "Message":
        """On a keypad # ends the entry, and * is the decimal point."""
        if not re.fullmatch(r"[0-9*#]{1,64}", keys):
            raise InvalidRequestError("digits are 1 to 64 of 0 to 9, * and #")
        return cls([(keys.replace("#", "").replace("*", "."), 1)], keypad=True)

    def digest(self) -> bytes:
        said = "\0".join(text for text, _ in self.readings) if self.readings else "\1"
        return hashlib.blake2b(said.encode(), digest_size=8).digest()


def _merit(decision: Decision) -> float:
    proposal = decision.proposal
    if proposal.outcome == OUTCOME_DECLINED or proposal.not_understood:
        return 0.01 if decision.bot else 0
    if proposal.outcome == OUTCOME_CLARIFY:
        return 0.1
    return proposal.candidates[0].confidence if proposal.candidates else 1


class InputResolver:
    def __init__(self, decider: Decider, settings: Settings) -> None:
        self._decider, self._settings = decider, settings

    async def decide(
        self, message: Message, turn: ProposeRequest, session: Session, trace: Trace
    ) -> tuple[str, Decision]:
        """The reading that makes most sense, and what to do about it. The session is only read."""
        if len(message.readings) == 1 and message.readings[0][1] >= _SURE_ENOUGH:
            return message.readings[0][0], await self._decider.decide(message.readings[0][0], turn, session, trace)
        if not message.readings:
            return "", self._after_silence(session)
        tried: list[tuple[float, str, Decision]] = []
        for place, (text, score) in enumerate(message.readings):
            if tried and score <= max(merit for merit, *_ in tried):
                break
            own = ProposeRequest()
            own.CopyFrom(turn)
            decision = await self._decider.decide(text, own, session, trace)
            if decision.proposal.outcome == OUTCOME_UNAVAILABLE:
                return text, decision
            action = decision.proposal.action
            if decision.proposal.HasField("action") and not action.read_only and (place or score < _SURE_ENOUGH):
                tried.append((0.02, text, self._own(self._settings.replies.misheard, session)))
            else:
                tried.append((score * _merit(decision), text, decision))
        _, text, decision = max(tried, key=lambda attempt: attempt[0])
        return text, decision

    def _own(self, wording: Wording, session: Session) -> Decision:
        return said(OUTCOME_DECLINED, wording, session.language or self._settings.languages[0])

    def _after_silence(self, session: Session) -> Decision:
        decision = self._own(self._settings.replies.silence, session)
        proposal = decision.proposal
        if session.choices:
            offer(proposal, session.choices, proposal.text, worded(self._settings.replies.clarify, decision.language))
            return Decision("", proposal, decision.language, list(session.choices))
        if session.awaiting:
            proposal.outcome = OUTCOME_PROMPTED
        return decision
