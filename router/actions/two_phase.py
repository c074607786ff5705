"""A turn with an action or a hand-off."""

import uuid
from contextlib import suppress
from dataclasses import replace

from botmux.content.settings.base import worded
from botmux.errors import UnavailableError
from botmux.router.actions import commit as actions
from botmux.router.handoff import transfer as handoff
from botmux.router.policy.decider import Decision, said
from botmux.router.sessions.store import Loaded
from botmux.router.stores import Stores
from botmux.router.turn import Turn
from botmux.runtime.rpc.deadline import set_time_left
from botmux.v1.answer_pb2 import OUTCOME_DECLINED, OUTCOME_UNAVAILABLE
from botmux.v1.session_pb2 import Session, StoredReply


async def carry_out(turn: Turn, decision: Decision, loaded: Loaded, stores: Stores) -> StoredReply | None:
    """Stores the session twice: first as it must stand if this process dies, which claims it; then as it is.

    None if another router claimed it first. Raises UnavailableError only if nothing was called.
    """
    set_time_left(None)
    settings, proposal = turn.side.settings, decision.proposal
    acting, hook, before, claimed = proposal.HasField("action"), settings.router.handoff, loaded.session, Session()
    claimed.CopyFrom(before)
    if acting:
        proposal.action.key = proposal.action.key or uuid.uuid4().hex
        proposal.text = proposal.text or worded(settings.replies.outcome_unknown, decision.language)
    reply = turn.conclude(decision, claimed)
    if not acting:
        claimed.handoff_key, claimed.handoff_reason = uuid.uuid4().hex, decision.bot or "requested"
        reply.response.handoff.CopyFrom(handoff.handoff_of(claimed))
    seconds = (
        actions.time_allowed(proposal.action) if acting else actions.MARGIN_SECONDS + (hook.timeout if hook else 0)
    )
    claimed.busy_until, claimed.unprompted = stores.clock() + seconds, True
    if not await stores.sessions.save(turn.session_id, claimed, loaded.version, reply):
        return None
    outcome = await (
        _act(turn, decision, claimed, stores) if acting else _hand_off(turn, decision, claimed, reply, stores)
    )
    session = before if outcome else claimed
    session.busy_until = 0
    if outcome:
        reply = turn.conclude(outcome, session)
    # With no response, a repeat is taken afresh.
    kept = StoredReply(request_id=reply.request_id) if reply.response.outcome == OUTCOME_UNAVAILABLE else reply
    # If this fails, the session says "unknown" and the ledger knows better: trying again calls nothing.
    with suppress(UnavailableError):
        await stores.sessions.save(turn.session_id, session, loaded.version + 1, kept)
    return reply


async def _act(turn: Turn, decision: Decision, claimed: Session, stores: Stores) -> Decision:
    name = decision.bot
    try:
        result = await actions.commit(
            name, turn.side.bots[name], decision.proposal, turn.session_id, stores.ledger, claimed
        )
    except UnavailableError:  # It could not be recorded, so it was not called.
        return said(OUTCOME_UNAVAILABLE, turn.side.settings.replies.unavailable, decision.language)
    if decision.proposal.candidates and result.candidates:
        result.candidates[0].confidence = decision.proposal.candidates[0].confidence
    turn.trace.step("commit", decision.proposal.action.name)
    return replace(decision, proposal=result)


async def _hand_off(
    turn: Turn, decision: Decision, claimed: Session, reply: StoredReply, stores: Stores
) -> Decision | None:
    """None if it stands. If no person can have been told, the bot says so and stays."""
    settings = turn.side.settings
    with suppress(UnavailableError):
        if await handoff.announce(
            reply.response.handoff, turn.session_id, claimed, settings.router.handoff, stores.ledger
        ):
            return None
    text = worded(settings.replies.handoff_failed, decision.language)
    decision.proposal.outcome = OUTCOME_DECLINED
    decision.proposal.text = "\n".join(filter(None, (text, decision.proposal.awaiting)))
    return decision
