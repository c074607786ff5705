"""Asks the bots for their proposals."""

import logging
from collections.abc import Container, Mapping
from copy import copy

from botmux.errors import UnavailableError
from botmux.runtime.bots import Bot, Trace
from botmux.v1.answer_pb2 import Outcome
from botmux.v1.bot_pb2 import CompleteRequest, ProposeRequest, ProposeResponse
from botmux.v1.session_pb2 import Session

_log = logging.getLogger(__name__)


class Proposals:
    """The bots' proposals for one turn. Each bot is asked once at most."""

    def __init__(
        self, bots: Mapping[str, Bot], turn: ProposeRequest, session: Session, trace: Trace, keep: Container[str] = ()
    ) -> None:
        self._bots, self._turn, self._session, self._trace = bots, turn, session, trace
        self._made: dict[str, ProposeResponse | None] = {}
        self._keep, self._kept = keep, dict[str, ProposeResponse]()

    async def follow_ups(self, proposal: ProposeResponse, language: str) -> list[str]:
        """Small talk's buttons may lead to the FAQ, which alone knows what this request may see of it."""
        asked = CompleteRequest(
            follow_ups=proposal.suggestions, language=language, metadata=self._turn.metadata, now=self._turn.now
        )
        try:
            return list((await self._bots["faq"].complete(asked)).questions)
        except UnavailableError:
            return []

    async def unweighed(self, name: str) -> ProposeResponse | None:
        """One of the bots named in `keep`: its proposal as it made it, before any contest."""
        await self.of(name)
        return self._kept.get(name)

    async def of(self, name: str, needed: float = 0) -> ProposeResponse | None:
        """None if the bot is down. A bot that is told what confidence it needs to win can give up early."""
        if name not in self._made:
            self._turn.state = self._session.states.get(name, b"")
            self._turn.spoke_last = name == self._session.last_bot
            needed = 0 if name in self._keep else needed
            usual, self._turn.min_confidence = self._turn.min_confidence, needed or self._turn.min_confidence
            try:
                self._made[name] = proposal = await self._bots[name].propose(self._turn)
            except Exception as error:  # In one process as over gRPC, one bot's fault is not the assistant's.
                if not isinstance(error, UnavailableError):  # That one is logged once, and not for each turn.
                    _log.exception("%s did not propose", name)
                self._made[name] = None
                self._trace.step("propose", f"{name} is down")
                return None
            finally:
                self._turn.min_confidence = usual
            for candidate in proposal.candidates:
                candidate.bot = name
            if name in self._keep:
                self._kept[name] = copy(proposal)
            if self._trace.wanted:
                self._trace.steps += proposal.steps
                self._trace.step("propose", f"{name}: {Outcome.Name(proposal.outcome)} {confidence_of(proposal):.2f}")
        return self._made[name]


def confidence_of(proposal: ProposeResponse) -> float:
    return proposal.candidates[0].confidence if proposal.candidates else 0.0
