"""A turn with an action or a hand-off."""

import uuid
from contextlib import suppress
from copy import copy
from dataclasses import replace

from botmux.content.settings.base import worded
from botmux.errors import UnavailableError
from botmux.router.actions import commit as actions
from botmux.router.deployment import Deployment
from botmux.router.handoff import transfer as handoff
from botmux.router.policy.situation import Decision, said
from botmux.router.sessions.replies import concluded
from botmux.router.stores import Stores
from botmux.router.turn import Turn
from botmux.runtime.rpc.deadline import set_time_left
from botmux.v1.answer_pb2 import OUTCOME_DECLINED, OUTCOME_UNAVAILABLE
from botmux.v1.session_pb2 import Session, StoredReply


async def carry_out(
    turn: Turn, deployment: Deployment, decision: Decision, before: Session, version: int, stores: Stores
) -> StoredReply | None:
    """Stores the session twice: first as it must stand if this process dies, which claims it; then as it is.

    None if another router claimed it first. Raises UnavailableError only if nothing was called.
    """
    set_time_left(None)
    settings, proposal = deployment.settings, copy(decision.proposal)
    acting, hook, decision = proposal.HasField("action"), settings.router.handoff, replace(decision, proposal=proposal)
    if acting:
        proposal.action.key = proposal.action.key or uuid.uuid4().hex
        proposal.text = proposal.text or worded(settings.replies.outcome_unknown, decision.language)
    claimed, reply = concluded(turn, deployment, decision, before)
    if not acting:
        claimed.handoff_key, claimed.handoff_reason = uuid.uuid4().hex, decision.bot or "requested"
        reply.response.handoff.CopyFrom(handoff.handoff_of(claimed))
    seconds = (
        actions.time_allowed(proposal.action) if acting else actions.MARGIN_SECONDS + (hook.timeout if hook else 0)
    )
    claimed.busy_until, claimed.unprompted = stores.clock() + seconds, True
    if not await stores.sessions.save(turn.session_id, claimed, version, reply):
        return None
    outcome = await (_act if acting else _hand_off)(turn, deployment, decision, claimed, stores)
    session, reply = concluded(turn, deployment, outcome, before) if outcome else (claimed, reply)
    session.busy_until = 0
    # With no response, a repeat is taken afresh.
    kept = StoredReply(request_id=reply.request_id) if reply.response.outcome == OUTCOME_UNAVAILABLE else reply
    # If this fails, the session says "unknown" and the ledger knows better: trying again calls nothing.
    with suppress(UnavailableError):
        await stores.sessions.save(turn.session_id, session, version + 1, kept)
    return reply


async def _act(
    turn: Turn, deployment: Deployment, decision: Decision, claimed: Session, stores: Stores
) -> Decision | None:
    name, proposal = decision.bot, decision.proposal
    try:
        result = await actions.commit(name, deployment.bots[name], proposal, turn.session_id, stores.ledger, claimed)
    except UnavailableError:  # It could not be recorded, so it was not called.
        refusal = said(OUTCOME_UNAVAILABLE, deployment.settings.replies.unavailable, decision.language)
        return replace(refusal, heard=decision.heard)
    if proposal.candidates and result.candidates:
        result.candidates[0].confidence = proposal.candidates[0].confidence
    turn.trace.step("commit", proposal.action.name)
    return replace(decision, proposal=result)


async def _hand_off(
    turn: Turn, deployment: Deployment, decision: Decision, claimed: Session, stores: Stores
) -> Decision | None:
    """None if it stands. If no person can have been told, the bot says so and stays."""
    settings, failed = deployment.settings, copy(decision.proposal)
    with suppress(UnavailableError):
        told = handoff.handoff_of(claimed), turn.session_id, claimed, settings.router.handoff, stores.ledger
        if await handoff.announce(*told):
            return None
    text = worded(settings.replies.handoff_failed, decision.language)
    failed.outcome, failed.text = OUTCOME_DECLINED, "\n".join(filter(None, (text, failed.awaiting)))
    return replace(decision, proposal=failed)
