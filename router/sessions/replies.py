"""Turns a decision into the reply, the session's next state and a row of the log."""

import os
import time
from copy import copy

from botmux.router.deployment import Deployment
from botmux.router.log.logged_turn import LoggedTurn
from botmux.router.policy.situation import Decision
from botmux.router.sessions.memory import await_message, remember_decision, remember_line
from botmux.router.sessions.recent import remember_turn
from botmux.router.turn import Turn
from botmux.v1.answer_pb2 import OUTCOME_HANDOFF, OUTCOME_UNAVAILABLE
from botmux.v1.session_pb2 import Session, StoredReply

_ASKED_IN = 8


def reply_of(turn: Turn, deployment: Deployment, decision: Decision, session: Session) -> StoredReply:
    proposal = decision.proposal
    reply = StoredReply(request_id=turn.request.request_id, heard=decision.heard, progress=proposal.progress)
    if reply.request_id:
        reply.text_hash = turn.message.digest()
    response = reply.response
    response.outcome, response.text, response.language = proposal.outcome, decision.text, decision.language
    response.session_id, response.release = turn.session_id, deployment.release
    # The time comes first, so that the log's index grows at its end.
    response.turn_id = f"{int(1000 * turn.now):011x}{os.urandom(6).hex()}"
    response.candidates.extend(proposal.candidates)
    response.suggestions.extend(proposal.suggestions)
    response.steps.extend(turn.trace.steps)
    response.slots.MergeFrom(proposal.slots or session.slots)
    return reply


def concluded(turn: Turn, deployment: Deployment, decision: Decision, before: Session) -> tuple[Session, StoredReply]:
    """The session after the turn, and the reply, which repeats the question of a task that still waits."""
    session = copy(before)
    session.caller, session.user = turn.owner.caller, turn.owner.user
    session.lifetime_seconds = 60 * deployment.settings.router.session_minutes
    if decision.proposal.outcome != OUTCOME_HANDOFF:
        session.handoff_key, session.in_inbox = "", False
    else:
        session.ClearField("leaving")
    if turn.message.readings:
        remember_line(session, "user", decision.heard, turn.now)
    else:
        session.digressions = 0
    if turn.message.readings and (deployment.judge or deployment.settings.router.fallback):
        remember_turn(session, before, decision)
    question = remember_decision(session, decision)
    if decision.takes_message_for:
        await_message(session, decision.takes_message_for)
        question = ""
    reply = reply_of(turn, deployment, decision, session)
    if question and decision.proposal.outcome != OUTCOME_HANDOFF:
        reply.response.text += f"\n{question}"
    if question or decision.proposal.awaiting:
        session.asked_in[:] = [*session.asked_in[1 - _ASKED_IN :], reply.response.turn_id]
    if reply.response.text:
        remember_line(session, "bot", reply.response.text, turn.now)
    return session, reply


def logged(turn: Turn, deployment: Deployment, decision: Decision, before: Session, reply: StoredReply) -> LoggedTurn:
    proposal, bot = decision.proposal, decision.bot
    values = (*before.slots.values(), *before.known_slots.values(), *before.past_values, turn.request.user_id)
    waiting = bool(before.awaiting_bot) and bot in ("", before.awaiting_bot)
    for_staff = bool(before.handoff_key) or (before.HasField("leaving") and not bot)
    private = waiting or for_staff or proposal.outcome == OUTCOME_UNAVAILABLE
    picked = bool(bot) and any(
        (c.bot, c.id) == (bot, best.id) for c in before.choices for best in proposal.candidates[:1]
    )
    return LoggedTurn(
        at=turn.now,
        owner=turn.owner,
        side=deployment.name,
        text=decision.heard,
        metadata=turn.request.metadata,
        response=reply.response,
        bot=bot,
        values=values,
        private=private,
        picked=picked,
        seconds=time.perf_counter() - turn.started,
        progress=reply.progress,
        is_test=turn.is_test,
    )
