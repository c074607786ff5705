"""The last step of a turn: stores the session by compare-and-set, and carries out any side effect."""

import asyncio
from dataclasses import replace

from botmux.errors import UnavailableError
from botmux.messages import Lazy
from botmux.router.actions.two_phase import TwoPhase
from botmux.router.deployment import Deployment
from botmux.router.handoff.transfer import is_announced
from botmux.router.policy.choices import SMALL_TALK
from botmux.router.policy.situation import Decision, said
from botmux.router.sessions.guessable import check_may_share
from botmux.router.sessions.loading import LoadedTurn
from botmux.router.sessions.replies import concluded, logged, reply_of
from botmux.router.stores import Stores
from botmux.router.turn import Finished, Turn
from botmux.v1.answer_pb2 import OUTCOME_ANSWERED, OUTCOME_HANDOFF, OUTCOME_UNAVAILABLE
from botmux.v1.bot_pb2 import ProposeResponse
from botmux.v1.session_pb2 import Session, StoredReply


def _has_side_effect(decision: Decision, session: Session) -> bool:
    proposal = decision.proposal
    return proposal.HasField("action") or (proposal.outcome == OUTCOME_HANDOFF and not is_announced(session))


def _without_store(decision: Decision, session: Session, deployment: Deployment, no_task: bool) -> Decision:
    """The decision to give while the session store is down: only a reply that needs no state goes out.

    Unless it is known that no task is open, an unanswered message may be a slot's value or a "yes", and the user must
    not think that it was taken.
    """
    proposal = decision.proposal
    complete = proposal.outcome == OUTCOME_ANSWERED and decision.bot not in (SMALL_TALK, "task")
    needs_memory = proposal.awaiting or (decision.choices and not complete) or _has_side_effect(decision, session)
    if needs_memory or not (complete or no_task):
        refusal = said(OUTCOME_UNAVAILABLE, deployment.settings.replies.cannot_go_on, decision.language)
        return replace(refusal, heard=decision.heard)
    return decision


def _without_action(decision: Decision) -> Decision:
    """The task ends here, since what it would say next depends on the backend's response."""
    proposal = decision.proposal
    note = Lazy("[would call {name}: only an editor's or an admin's chat makes real calls]", name=proposal.action.name)
    text = note.worded(decision.language)
    ended = ProposeResponse(outcome=OUTCOME_ANSWERED, text=text, candidates=proposal.candidates, slots=proposal.slots)
    return replace(decision, proposal=ended)


class Committer:
    def __init__(self, stores: Stores) -> None:
        self.stores = stores
        # Side effects that have been recorded. Each runs to its end, whether or not its caller is still there.
        self.under_way: set[asyncio.Task[StoredReply | None]] = set()

    async def commit(
        self, turn: Turn, loaded: LoadedTurn, deployment: Deployment, decision: Decision
    ) -> Finished | None:
        """None if another router stored the session first."""
        before, reply = loaded.situation.session, None
        check_may_share(turn, before, decision)
        if decision.proposal.HasField("action") and not turn.may_act:
            decision = _without_action(decision)
        if loaded.version is None:
            decision = _without_store(decision, before, deployment, no_task=not turn.request.session_id)
        elif decision.proposal.outcome == OUTCOME_UNAVAILABLE:
            reply = reply_of(turn, deployment, decision, before)
        else:
            try:
                if not (reply := await self._store(turn, deployment, decision, before, loaded.version)):
                    return None
            except UnavailableError:
                decision = _without_store(decision, before, deployment, no_task=not before.awaiting_bot)
        reply = reply or reply_of(turn, deployment, decision, Session())
        return Finished(reply, logged(turn, deployment, decision, before, reply))

    async def _store(
        self, turn: Turn, deployment: Deployment, decision: Decision, before: Session, version: int
    ) -> StoredReply | None:
        if _has_side_effect(decision, before):
            task = asyncio.create_task(TwoPhase(turn, deployment, before, version, self.stores).carry_out(decision))
            self.under_way.add(task)
            task.add_done_callback(self.under_way.discard)
            return await asyncio.shield(task)
        session, reply = concluded(turn, deployment, decision, before)
        return reply if await self.stores.sessions.save(turn.session_id, session, version, reply) else None
