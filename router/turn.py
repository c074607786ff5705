"""One turn under way, and what it gives: a reply, a changed session and a line of the log."""

import os
import time
from dataclasses import dataclass, field

from botmux.router.deployment import Deployment
from botmux.router.log.turns import LoggedTurn
from botmux.router.policy.decider import Decision
from botmux.router.policy.inputs import Message
from botmux.router.sessions.memory import remember_decision, remember_line
from botmux.router.sessions.owner import Owner
from botmux.runtime.bots import Trace
from botmux.v1.answer_pb2 import OUTCOME_HANDOFF, OUTCOME_UNAVAILABLE
from botmux.v1.router_pb2 import AskRequest, AskResponse
from botmux.v1.session_pb2 import Session, StoredReply


@dataclass(slots=True)
class Turn:
    request: AskRequest
    message: Message
    session_id: str
    owner: Owner
    side: Deployment
    now: float
    # Whether it came before the reply to the last message was out.
    early: bool
    trace: Trace
    started: float = field(default_factory=time.perf_counter)
    heard: str = ""
    # For the log: see LoggedTurn. `bot` is None for a repeat, which is not a turn of its own.
    bot: str | None = None
    values: tuple[str, ...] = ()
    private: bool = False
    picked: bool = False

    def note(self, decision: Decision, session: Session) -> None:
        """Keeps what the log needs of the session as it was before the turn."""
        proposal, self.bot = decision.proposal, decision.bot
        self.values = (*session.slots.values(), *session.known_slots.values())
        waiting = bool(session.awaiting_bot) and decision.bot in ("", session.awaiting_bot)
        self.private = waiting or bool(session.handoff_key) or proposal.outcome == OUTCOME_UNAVAILABLE
        if session.choices and decision.bot and proposal.candidates:
            self.picked = any((c.bot, c.id) == (decision.bot, proposal.candidates[0].id) for c in session.choices)

    def reply(self, decision: Decision, session: Session) -> StoredReply:
        proposal = decision.proposal
        reply = StoredReply(request_id=self.request.request_id, heard=self.heard)
        if reply.request_id:
            reply.text_hash = self.message.digest()
        response = reply.response
        response.outcome, response.text, response.language = proposal.outcome, proposal.text, decision.language
        response.session_id, response.release = self.session_id, self.side.release
        # The time comes first, so that the log's index grows at its end.
        response.turn_id = f"{int(1000 * self.now):011x}{os.urandom(6).hex()}"
        response.candidates.extend(proposal.candidates)
        response.suggestions.extend(proposal.suggestions)
        response.steps.extend(self.trace.steps)
        response.slots.MergeFrom(proposal.slots or session.slots)
        return reply

    def conclude(self, decision: Decision, session: Session) -> StoredReply:
        """Brings the session up to date, and words the reply."""
        session.caller, session.user = self.owner.caller, self.owner.user
        session.lifetime_seconds = 60 * self.side.settings.router.session_minutes
        question = remember_decision(session, decision)
        reply = self.reply(decision, session)
        if question and decision.proposal.outcome != OUTCOME_HANDOFF:
            reply.response.text += f"\n{question}"
        if reply.response.text:
            remember_line(session, "bot", reply.response.text, self.now)
        return reply

    def logged(self, response: AskResponse) -> LoggedTurn:
        return LoggedTurn(
            *(self.now, self.owner, self.side.name, self.heard, self.request.metadata, response, self.bot or ""),
            *(self.values, self.private, self.picked, time.perf_counter() - self.started),
        )
