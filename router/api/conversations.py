"""Takes the turns of all sessions: one at a time in each, and again if another router got there first."""

import asyncio
import uuid
from dataclasses import replace
from functools import cache
from weakref import WeakValueDictionary

from prometheus_client import Counter, Histogram

from botmux.errors import ForbiddenError, UnavailableError
from botmux.language.plain_text import plain_text
from botmux.messages import tr
from botmux.router.actions.committing import Committer
from botmux.router.api.limits import check_request
from botmux.router.canary.traffic import Traffic
from botmux.router.log.logged_turn import LoggedTurn
from botmux.router.pipeline import take_turn
from botmux.router.policy.situation import Message
from botmux.router.sessions.guessable import is_guessable, own_part
from botmux.router.sessions.owner import Owner
from botmux.router.stores import Stores
from botmux.router.turn import Turn
from botmux.runtime.bots import Trace
from botmux.runtime.lane import Lane
from botmux.runtime.rpc.api import CALLER
from botmux.runtime.telemetry import metrics
from botmux.runtime.telemetry.traces import annotate
from botmux.v1.answer_pb2 import Outcome
from botmux.v1.router_pb2 import AskRequest, AskResponse
from botmux.v1.session_pb2 import StoredReply

_ATTEMPTS = 16
# Taking the markup out of a longer reply would hold up other turns.
_SHORT_REPLY = 2000
_OUTCOMES = {number: name.removeprefix("OUTCOME_").lower() for name, number in Outcome.items()}


@cache
def _metrics_of(bot: str, outcome: str, side: str) -> tuple[Counter, Histogram]:
    """Cached, since prometheus_client takes longer to look the labels up than to count."""
    return metrics.TURNS.labels(bot, outcome, side), metrics.TURN_SECONDS.labels(bot)


async def without_markup(text: str) -> str:
    return plain_text(text) if len(text) <= _SHORT_REPLY else await asyncio.to_thread(plain_text, text)


async def _as_requested(response: AskResponse, turn: Turn) -> None:
    """Removes what is personal if the session may be shared, and the markup if plain text was asked for."""
    if turn.is_exposed and response.HasField("handoff"):
        response.handoff.CopyFrom(own_part(response.handoff, turn.request))
        response.slots.clear()
    if turn.request.plain_text:
        response.text = await without_markup(response.text)


class Conversations:
    def __init__(self, traffic: Traffic, stores: Stores) -> None:
        self.traffic, self.stores, self._committer = traffic, stores, Committer(stores)
        self._lanes: WeakValueDictionary[str, Lane] = WeakValueDictionary()

    async def ask(
        self, request: AskRequest, caller: str = "", is_test: bool = False, early: bool = False
    ) -> AskResponse:
        """`early` is for a message that its caller has held back until the reply to the last one was out."""
        return (await self.take_turn(request, Message.typed(request.text), caller, is_test, early)).response

    async def take_turn(
        self, request: AskRequest, message: Message, caller: str = "", is_test: bool = False, early: bool = False
    ) -> StoredReply:
        check_request(request)
        if request.known_slots and CALLER.get().is_limited:
            raise ForbiddenError(tr("only an admin may send known_slots, since they say who the customer is."))
        session_id, owner = request.session_id or uuid.uuid4().hex, Owner.of(caller, request.user_id)
        lane = self._lanes.setdefault(session_id, Lane(tr("turns of this session")))
        is_exposed = bool(request.session_id) and not request.user_id and is_guessable(session_id)
        turn = Turn(
            request,
            message,
            session_id,
            owner,
            now=self.stores.clock(),
            early=early or lane.calls > 0,
            trace=Trace("router", request.explain),
            is_exposed=is_exposed,
            is_test=is_test,
            may_act=CALLER.get().may_act,
        )
        async with lane:
            for _ in range(_ATTEMPTS):
                if finished := await take_turn(turn, self.traffic, self._committer):
                    await _as_requested(finished.reply.response, turn)
                    if finished.logged:
                        self._record(finished.logged)
                    return finished.reply
                turn = replace(turn, early=True)
        raise UnavailableError(tr("too many messages of this session arrived at once"))

    async def drain(self) -> None:
        """Waits for the actions whose callers have gone, and for a canary's comparisons."""
        await asyncio.gather(*self._committer.under_way, self.traffic.settle(), return_exceptions=True)

    def _record(self, logged: LoggedTurn) -> None:
        bot, outcome = logged.bot or "router", _OUTCOMES.get(logged.response.outcome, "other")
        self.stores.log.add(logged)
        turns, seconds = _metrics_of(bot, outcome, logged.side)
        turns.inc()
        seconds.observe(logged.seconds)
        annotate(bot=bot, outcome=outcome, side=logged.side, release=logged.response.release)
