"""One turn of a conversation: load the session, decide, commit, store."""

import asyncio
import uuid
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from weakref import WeakValueDictionary

from botmux.bots import Bot, Trace
from botmux.errors import InvalidRequestError, UnavailableError
from botmux.router import actions, handoff
from botmux.router.decider import Decider, Decision
from botmux.router.hearing import Hearing, Message
from botmux.router.limits import check_options, check_request
from botmux.router.memory import remember_decision, remember_line, remember_options, stop_waiting
from botmux.router.plain_text import plain_text
from botmux.router.sessions import Loaded
from botmux.router.stores import Stores
from botmux.rpc.deadline import set_time_left
from botmux.settings.base import worded
from botmux.settings.bot import Settings
from botmux.v1.answer_pb2 import OUTCOME_DECLINED, OUTCOME_HANDOFF, OUTCOME_UNAVAILABLE
from botmux.v1.bot_pb2 import ProposeRequest, ProposeResponse
from botmux.v1.router_pb2 import AskRequest, AskResponse
from botmux.v1.session_pb2 import Session, StoredReply

_ATTEMPTS = 16
_POLL_SECONDS = 0.05


@dataclass(slots=True)
class _Turn:
    request: AskRequest
    message: Message
    session_id: str
    # Whether it came before the reply to the last message was out.
    early: bool
    trace: Trace
    heard: str = ""


class Conversations:
    """A session's turns wait for each other in this process. Between routers, compare-and-set puts them in order."""

    def __init__(
        self, decider: Decider, bots: Mapping[str, Bot], stores: Stores, settings: Settings, release: str
    ) -> None:
        self._hearing = Hearing(decider, bots, settings)
        self._bots, self._stores, self._settings, self._release = bots, stores, settings, release
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._under_way: set[asyncio.Task[StoredReply | None]] = set()

    async def ask(self, request: AskRequest) -> AskResponse:
        return (await self.take_turn(request, Message([(request.text, 1)]))).response

    async def take_turn(self, request: AskRequest, message: Message) -> StoredReply:
        check_request(request)
        session_id = request.session_id or uuid.uuid4().hex
        lock = self._locks.setdefault(session_id, asyncio.Lock())
        turn = _Turn(request, message, session_id, lock.locked(), Trace("router", request.explain))
        async with lock:
            # A proposal has no side effect, so a turn that loses the race for its session is simply taken again.
            for _ in range(_ATTEMPTS):
                if reply := await self._attempt(turn):
                    if request.plain_text:
                        reply.response.text = plain_text(reply.response.text)
                    return reply
                turn.early = True
        raise UnavailableError("too many messages of this session arrived at once")

    async def release(self, session_id: str) -> bool:
        return await handoff.release(self._stores, session_id)

    async def drain(self) -> None:
        """Waits for the actions whose callers have gone."""
        await asyncio.gather(*self._under_way, return_exceptions=True)

    async def _attempt(self, turn: _Turn) -> StoredReply | None:
        """None if another router stored the session first."""
        loaded = await self._load(turn)
        if loaded.reply and loaded.reply.HasField("response"):
            if loaded.reply.text_hash != turn.message.digest():
                raise InvalidRequestError("this request_id was used in this session with another text")
            return loaded.reply
        session = loaded.session
        decision = await self._decide(turn, session)
        proposal = decision.proposal
        if proposal.outcome == OUTCOME_UNAVAILABLE:
            return self._reply(turn, decision, session)
        if proposal.HasField("action") or (proposal.outcome == OUTCOME_HANDOFF and not session.handoff_key):
            # Once it is recorded it runs to its end, whether or not the caller is still there.
            task = asyncio.create_task(self._with_side_effect(turn, decision, loaded))
            self._under_way.add(task)
            task.add_done_callback(self._under_way.discard)
            return await asyncio.shield(task)
        reply = self._conclude(turn, decision, session)
        return reply if await self._stores.sessions.save(turn.session_id, session, loaded.version, reply) else None

    async def _load(self, turn: _Turn) -> Loaded:
        """Waits for an action that is under way. If its router has died, that is until the action's time is up."""
        while True:
            loaded = await self._stores.sessions.load(turn.session_id, turn.request.request_id)
            if loaded.session.busy_until <= self._stores.clock():
                return loaded
            turn.early = True
            await asyncio.sleep(_POLL_SECONDS)

    async def _decide(self, turn: _Turn, session: Session) -> Decision:
        request, now = turn.request, self._stores.clock()
        if request.known_slots or request.time_zone:
            remember_options(session, request)
            check_options(session)
        if session.awaiting_bot and session.awaiting_bot not in self._bots:
            stop_waiting(session)
        if session.handoff_key:
            turn.heard = turn.message.readings[0][0] if turn.message.readings else ""
            decision = Decision("", ProposeResponse(outcome=OUTCOME_HANDOFF), session.language)
        else:
            asked = ProposeRequest(
                metadata=request.metadata,
                explain=request.explain,
                time_zone=session.time_zone,
                now=now,
                known_slots=session.known_slots,
                keypad=turn.message.keypad,
                unprompted=turn.early or session.unprompted,
            )
            turn.heard, decision = await self._hearing.decide(turn.message, asked, session, turn.trace)
        if turn.message.readings:
            remember_line(session, "user", turn.heard, now)
        else:
            session.digressions = 0
        return decision

    def _conclude(self, turn: _Turn, decision: Decision, session: Session) -> StoredReply:
        """Brings the session up to date, and words the reply."""
        question = remember_decision(session, decision)
        reply = self._reply(turn, decision, session)
        if question and decision.proposal.outcome != OUTCOME_HANDOFF:
            reply.response.text += f"\n{question}"
        if reply.response.text:
            remember_line(session, "bot", reply.response.text, self._stores.clock())
        return reply

    def _reply(self, turn: _Turn, decision: Decision, session: Session) -> StoredReply:
        proposal = decision.proposal
        reply = StoredReply(request_id=turn.request.request_id, heard=turn.heard)
        if reply.request_id:
            reply.text_hash = turn.message.digest()
        response = reply.response
        response.outcome, response.text, response.language = proposal.outcome, proposal.text, decision.language
        response.session_id, response.release = turn.session_id, self._release
        response.candidates.extend(proposal.candidates)
        response.suggestions.extend(proposal.suggestions)
        response.steps.extend(turn.trace.steps)
        response.slots.MergeFrom(proposal.slots or session.slots)
        return reply

    async def _with_side_effect(self, turn: _Turn, decision: Decision, loaded: Loaded) -> StoredReply | None:
        """Stores the session twice: first as it must stand if this process dies, which claims it; then as it is."""
        set_time_left(None)
        sessions, proposal, hook = self._stores.sessions, decision.proposal, self._settings.router.handoff
        acting, before, claimed = proposal.HasField("action"), loaded.session, Session()
        claimed.CopyFrom(before)
        if acting:
            proposal.action.key = proposal.action.key or uuid.uuid4().hex
            proposal.text = proposal.text or worded(self._settings.replies.outcome_unknown, decision.language)
        reply = self._conclude(turn, decision, claimed)
        if not acting:
            claimed.handoff_key, claimed.handoff_reason = uuid.uuid4().hex, decision.bot or "requested"
            reply.response.handoff.CopyFrom(handoff.handoff_of(claimed))
        seconds = (
            actions.time_allowed(proposal.action) if acting else actions.MARGIN_SECONDS + (hook.timeout if hook else 0)
        )
        claimed.busy_until, claimed.unprompted = self._stores.clock() + seconds, True
        if not await sessions.save(turn.session_id, claimed, loaded.version, reply):
            return None
        outcome = await (
            self._act(turn, decision, claimed) if acting else self._hand_off(turn, decision, claimed, reply)
        )
        session = before if outcome else claimed
        session.busy_until = 0
        if outcome:
            reply = self._conclude(turn, outcome, session)
        await self._store_outcome(turn, session, loaded.version + 1, reply)
        return reply

    async def _act(self, turn: _Turn, decision: Decision, claimed: Session) -> Decision:
        name, ledger = decision.bot, self._stores.ledger
        try:
            result = await actions.commit(
                name, self._bots[name], decision.proposal, turn.session_id, ledger, claimed.busy_until
            )
        except UnavailableError:  # It could not be recorded, so it was not called.
            text = worded(self._settings.replies.unavailable, decision.language)
            return Decision("", ProposeResponse(outcome=OUTCOME_UNAVAILABLE, text=text), decision.language)
        if decision.proposal.candidates and result.candidates:
            result.candidates[0].confidence = decision.proposal.candidates[0].confidence
        turn.trace.step("commit", decision.proposal.action.name)
        return replace(decision, proposal=result)

    async def _hand_off(self, turn: _Turn, decision: Decision, claimed: Session, reply: StoredReply) -> Decision | None:
        """None if it stands. If no person can have been told, the bot says so and stays."""
        hook, ledger = self._settings.router.handoff, self._stores.ledger
        with suppress(UnavailableError):
            if await handoff.announce(
                reply.response.handoff, turn.session_id, claimed, hook, ledger, claimed.busy_until
            ):
                return None
        text = worded(self._settings.replies.handoff_failed, decision.language)
        decision.proposal.outcome = OUTCOME_DECLINED
        decision.proposal.text = "\n".join(filter(None, (text, decision.proposal.awaiting)))
        return decision

    async def _store_outcome(self, turn: _Turn, session: Session, version: int, reply: StoredReply) -> None:
        """If this fails, the session says "unknown" and the ledger knows better: trying again calls nothing."""
        if reply.response.outcome == OUTCOME_UNAVAILABLE:
            reply = StoredReply(request_id=reply.request_id)  # With no response, so that a repeat is taken afresh.
        with suppress(UnavailableError):
            await self._stores.sessions.save(turn.session_id, session, version, reply)
