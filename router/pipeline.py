"""One turn of a conversation: load the session, decide, commit, store."""

import asyncio
import uuid
from weakref import WeakValueDictionary

from botmux.errors import InvalidRequestError, UnavailableError
from botmux.language.plain_text import plain_text
from botmux.router.actions.two_phase import carry_out
from botmux.router.api.limits import check_pairs, check_request
from botmux.router.canary.traffic import Question, Traffic
from botmux.router.policy.arbitration import SMALL_TALK
from botmux.router.policy.decider import Decision, said
from botmux.router.policy.inputs import Message
from botmux.router.sessions.memory import remember_line, remember_options, stop_waiting
from botmux.router.sessions.owner import Owner
from botmux.router.sessions.store import Loaded
from botmux.router.stores import Stores
from botmux.router.turn import Turn
from botmux.runtime.bots import Trace
from botmux.runtime.telemetry import metrics
from botmux.runtime.telemetry.traces import annotate
from botmux.v1.answer_pb2 import OUTCOME_ANSWERED, OUTCOME_HANDOFF, OUTCOME_UNAVAILABLE, Outcome
from botmux.v1.bot_pb2 import ProposeRequest, ProposeResponse
from botmux.v1.router_pb2 import AskRequest, AskResponse
from botmux.v1.session_pb2 import Session, StoredReply

_ATTEMPTS = 16
_POLL_SECONDS = 0.05
_OUTCOMES = {number: name.removeprefix("OUTCOME_").lower() for name, number in Outcome.items()}


def _has_side_effect(decision: Decision, session: Session) -> bool:
    proposal = decision.proposal
    return proposal.HasField("action") or (proposal.outcome == OUTCOME_HANDOFF and not session.handoff_key)


class Conversations:
    """A session's turns wait for each other in this process. Between routers, compare-and-set puts them in order."""

    def __init__(self, traffic: Traffic, stores: Stores) -> None:
        self.traffic, self.stores = traffic, stores
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._under_way: set[asyncio.Task[StoredReply | None]] = set()

    async def ask(self, request: AskRequest, caller: str = "") -> AskResponse:
        return (await self.take_turn(request, Message([(request.text, 1)]), caller)).response

    async def take_turn(self, request: AskRequest, message: Message, caller: str = "") -> StoredReply:
        check_request(request)
        session_id, owner = request.session_id or uuid.uuid4().hex, Owner.of(caller, request.user_id)
        lock, trace = self._locks.setdefault(session_id, asyncio.Lock()), Trace("router", request.explain)
        turn = Turn(request, message, session_id, owner, self.traffic.stable, self.stores.clock(), lock.locked(), trace)
        async with lock:
            # A proposal has no side effect, so a turn that loses the race for its session is simply taken again.
            for _ in range(_ATTEMPTS):
                if reply := await self._attempt(turn):
                    if request.plain_text:
                        reply.response.text = plain_text(reply.response.text)
                    self._record(turn, reply.response)
                    return reply
                turn.early, turn.bot = True, None
        raise UnavailableError("too many messages of this session arrived at once")

    async def drain(self) -> None:
        """Waits for the actions whose callers have gone, and for a canary's comparisons."""
        await asyncio.gather(*self._under_way, self.traffic.settle(), return_exceptions=True)

    async def _attempt(self, turn: Turn) -> StoredReply | None:
        """None if another router stored the session first."""
        try:
            loaded = await self._load(turn)
        except UnavailableError:
            session = Loaded.empty().session
            return self._unstored(turn, await self._decide(turn, session), session, known=not turn.request.session_id)
        session = loaded.session
        turn.owner.check(session)
        if loaded.reply and loaded.reply.HasField("response"):
            if loaded.reply.text_hash != turn.message.digest():
                raise InvalidRequestError("this request_id was used in this session with another text")
            return loaded.reply
        decision, waiting = await self._decide(turn, session), session.awaiting_bot
        if decision.proposal.outcome == OUTCOME_UNAVAILABLE:
            return turn.reply(decision, session)
        try:
            if _has_side_effect(decision, session):
                # Once it is recorded it runs to its end, whether or not the caller is still there.
                task = asyncio.create_task(carry_out(turn, decision, loaded, self.stores))
                self._under_way.add(task)
                task.add_done_callback(self._under_way.discard)
                return await asyncio.shield(task)
            reply = turn.conclude(decision, session)
            return reply if await self.stores.sessions.save(turn.session_id, session, loaded.version, reply) else None
        except UnavailableError:
            return self._unstored(turn, decision, session, known=not waiting)

    def _unstored(self, turn: Turn, decision: Decision, session: Session, known: bool) -> StoredReply:
        """The reply while the session store is down. Unless it is `known` that no task is open, a message that has no
        answer of its own may be a value or a "yes", and its sender must not think that it was taken.
        """
        proposal = decision.proposal
        complete = proposal.outcome == OUTCOME_ANSWERED and decision.bot not in (SMALL_TALK, "task")
        needs_memory = proposal.awaiting or decision.choices or _has_side_effect(decision, session)
        if needs_memory or not (complete or known):
            decision = said(OUTCOME_UNAVAILABLE, turn.side.settings.replies.cannot_go_on, decision.language)
            turn.note(decision, session)
        return turn.reply(decision, Session())

    async def _load(self, turn: Turn) -> Loaded:
        """Waits for an action that is under way. If its router has died, that is until the action's time is up."""
        while True:
            loaded = await self.stores.sessions.load(turn.session_id, turn.request.request_id)
            if loaded.session.busy_until <= self.stores.clock():
                return loaded
            turn.early = True
            await asyncio.sleep(_POLL_SECONDS)

    async def _decide(self, turn: Turn, session: Session) -> Decision:
        request, message = turn.request, turn.message
        if request.known_slots or request.time_zone:
            remember_options(session, request)
            check_pairs("known_slots", session.known_slots)
        if session.awaiting_bot and session.awaiting_bot not in self.traffic.deployment_of(turn.session_id).bots:
            stop_waiting(session)
        if session.handoff_key:
            turn.heard = message.readings[0][0] if message.readings else ""
            decision = Decision("", ProposeResponse(outcome=OUTCOME_HANDOFF), session.language)
        else:
            asked = ProposeRequest(
                metadata=request.metadata,
                explain=request.explain,
                time_zone=session.time_zone,
                now=turn.now,
                known_slots=session.known_slots,
                keypad=message.keypad,
                unprompted=turn.early or session.unprompted,
            )
            decided = await self.traffic.decide(turn.session_id, Question(message, asked, session), turn.trace)
            turn.side, turn.heard, decision = decided.side, decided.heard, decided.decision
        turn.note(decision, session)
        if message.readings:
            remember_line(session, "user", turn.heard, turn.now)
        else:
            session.digressions = 0
        return decision

    def _record(self, turn: Turn, response: AskResponse) -> None:
        if turn.bot is not None:
            logged, bot, outcome = turn.logged(response), turn.bot or "router", _OUTCOMES.get(response.outcome, "other")
            self.stores.log.add(logged)
            metrics.TURNS.labels(bot, outcome, logged.side).inc()
            metrics.TURN_SECONDS.labels(bot).observe(logged.seconds)
            annotate(bot=bot, outcome=outcome, side=logged.side, release=response.release)
