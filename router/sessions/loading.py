"""The first step of a turn: its session, with what the request adds to it."""

import asyncio
from dataclasses import dataclass

from botmux.errors import InvalidRequestError, UnavailableError
from botmux.messages import tr
from botmux.router.api.limits import check_pairs
from botmux.router.deployment import Deployment
from botmux.router.handoff.nobody import client_can_hand_off
from botmux.router.policy.situation import Situation
from botmux.router.sessions.buttons import is_old_button
from botmux.router.sessions.memory import remember_options, stop_waiting
from botmux.router.sessions.store import Loaded
from botmux.router.stores import Stores
from botmux.router.turn import Turn
from botmux.v1.session_pb2 import StoredReply

_POLL_SECONDS = 0.05


@dataclass(frozen=True, slots=True)
class LoadedTurn:
    situation: Situation
    # Of the stored session, for compare-and-set. None while the session store is down.
    version: int | None
    # The stored reply, if this request has been answered before.
    repeat: StoredReply | None = None


async def load_session(turn: Turn, stores: Stores, deployment: Deployment) -> LoadedTurn:
    """Waits for an action that is under way. If its router has died, that is until the action's time is up."""
    request, early = turn.request, turn.early
    unsaved = await stores.unsaved.still_waiting(turn.session_id, request.request_id)
    try:
        while (
            loaded := unsaved or await stores.sessions.load(turn.session_id, request.request_id)
        ).session.busy_until > stores.clock():
            early = True
            await asyncio.sleep(_POLL_SECONDS)
        turn.owner.check(loaded.session)
        version: int | None = None if unsaved else loaded.version
    except UnavailableError:
        loaded, version = Loaded.empty(), None
    session, repeat = loaded.session, loaded.reply if loaded.reply and loaded.reply.HasField("response") else None
    if repeat and repeat.text_hash != turn.message.digest():
        raise InvalidRequestError(tr("this request_id was used in this session with another text"))
    if turn.is_exposed:
        session.known_slots.clear()
    if not repeat and (request.known_slots or request.time_zone):
        remember_options(session, request)
        check_pairs("known_slots", session.known_slots)
    if session.awaiting_bot and session.awaiting_bot not in deployment.bots:
        stop_waiting(session)
    unprompted = early or session.unprompted or is_old_button(turn, session)
    can_hand_off = client_can_hand_off(request, deployment.settings)
    situation = Situation(turn.message, turn.now, request.metadata, session, unprompted, can_hand_off)
    return LoadedTurn(situation, version, repeat)
