"""A turn with side effects: an action, the look-ups that follow from it, a hand-off."""

import uuid
from contextlib import suppress
from copy import copy
from dataclasses import replace

from botmux.content.settings.base import worded
from botmux.errors import UnavailableError
from botmux.router.actions import execution
from botmux.router.deployment import Deployment
from botmux.router.handoff import transfer as handoff
from botmux.router.handoff.nobody import client_can_hand_off, unless_nobody_can_come, without_person
from botmux.router.handoff.opening import Opening, goes_to_inbox
from botmux.router.policy.situation import Decision, said
from botmux.router.sessions.replies import concluded
from botmux.router.sessions.store import Loaded
from botmux.router.stores import Stores
from botmux.router.turn import Turn
from botmux.runtime.rpc.deadline import set_time_left
from botmux.v1.answer_pb2 import OUTCOME_HANDOFF, OUTCOME_UNAVAILABLE
from botmux.v1.session_pb2 import Session, StoredReply

MAX_IN_A_TURN = 16


class TwoPhase:
    """Carries out a turn's side effects so that a crash cannot repeat or hide one.

    Before each, it claims the session: it stores the state that must stand if this process dies, with a time until
    which other turns wait. After the last, it stores the real outcome.
    """

    def __init__(self, turn: Turn, deployment: Deployment, before: Session, version: int, stores: Stores) -> None:
        self._turn, self._deployment, self._before, self._stores = turn, deployment, before, stores
        self._settings, self._version = deployment.settings, version
        # The session and the reply as they were last stored.
        self._claimed, self._reply = Session(), StoredReply()

    async def carry_out(self, decision: Decision) -> StoredReply | None:
        """None if another router claimed the session first. Raises UnavailableError only if nothing was called."""
        set_time_left(None)
        if not await self._claim(decision := self._prepared(decision)):
            return None
        try:
            outcome = await self._perform(decision)
        except UnavailableError:  # It could not be recorded, so it was not called.
            refusal = said(OUTCOME_UNAVAILABLE, self._settings.replies.unavailable, decision.language)
            return await self._conclude(replace(refusal, heard=decision.heard))
        with suppress(UnavailableError):
            for _ in range(MAX_IN_A_TURN - 1):
                if not outcome or not _follows(outcome, decision):
                    break
                if not await self._claim(decision := self._prepared(outcome)):
                    break
                outcome = await self._perform(decision)
        if outcome and outcome.proposal.outcome == OUTCOME_HANDOFF:
            outcome = without_person(outcome, self._settings)
        return await self._conclude(outcome)

    def _prepared(self, decision: Decision) -> Decision:
        proposal = copy(decision.proposal)
        if proposal.HasField("action"):
            proposal.action.key = proposal.action.key or uuid.uuid4().hex
            proposal.text = proposal.text or worded(self._settings.replies.outcome_unknown, decision.language)
        return replace(decision, proposal=proposal)

    async def _claim(self, decision: Decision) -> bool:
        claimed, reply = concluded(self._turn, self._deployment, decision, self._before)
        if decision.proposal.HasField("action"):
            seconds = execution.time_allowed(decision.proposal.action)
        else:
            hook = self._settings.router.handoff
            seconds = execution.MARGIN_SECONDS + (hook.timeout if hook else 0)
            if not claimed.handoff_key:
                claimed.handoff_key, claimed.handoff_reason = uuid.uuid4().hex, decision.bot or "requested"
                claimed.in_inbox = goes_to_inbox(self._turn, self._settings)
            reply.response.handoff.CopyFrom(handoff.handoff_of(claimed))
        claimed.busy_until, claimed.unprompted = self._stores.clock() + seconds, True
        if not await self._stores.sessions.save(self._turn.session_id, claimed, self._version, reply):
            return False
        self._claimed, self._reply, self._version = claimed, reply, self._version + 1
        return True

    async def _perform(self, decision: Decision) -> Decision | None:
        """The decision that results. None after a hand-off that succeeded, since the claimed session is then final."""
        name, proposal, session_id = decision.bot, decision.proposal, self._turn.session_id
        claimed, ledger = self._claimed, self._stores.ledger
        if not proposal.HasField("action"):
            return await Opening(self._turn, claimed, self._settings, self._stores).carry_out(decision)
        result = await execution.commit(name, self._deployment.bots[name], proposal, session_id, ledger, claimed)
        if proposal.candidates and result.candidates:
            result.candidates[0].confidence = proposal.candidates[0].confidence
        self._turn.trace.step("commit", proposal.action.name)
        for_client = client_can_hand_off(self._turn.request, self._settings)
        return unless_nobody_can_come(replace(decision, proposal=result), self._settings, for_client)

    async def _conclude(self, outcome: Decision | None) -> StoredReply:
        session, reply = self._claimed, self._reply
        if outcome:
            session, reply = concluded(self._turn, self._deployment, outcome, self._before)
        session.busy_until = 0
        # An "unavailable" reply is not stored, so that a retry of the request runs the turn again.
        kept = StoredReply(request_id=reply.request_id) if reply.response.outcome == OUTCOME_UNAVAILABLE else reply
        await self._stores.unsaved.save(self._turn.session_id, Loaded(session, self._version, kept))
        return reply


def _follows(outcome: Decision, last: Decision) -> bool:
    """Whether an action's result has a side effect of its own. Only one that needs no confirmation can follow."""
    action = outcome.proposal.action
    if outcome.proposal.HasField("action"):
        return action.read_only and action.key not in ("", last.proposal.action.key)
    return outcome.proposal.outcome == OUTCOME_HANDOFF
