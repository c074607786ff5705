"""Hands a session to a person, and takes it back."""

from collections.abc import Mapping

from botmux.content.settings.webhook import Webhook
from botmux.errors import UnavailableError
from botmux.messages import tr
from botmux.router.actions.execution import begin, record_outcome
from botmux.router.actions.ledger import Entry, Ledger
from botmux.router.handoff.resuming import resume
from botmux.router.sessions.owner import Owner
from botmux.router.stores import Stores
from botmux.runtime.rpc.webhook_responses import Delivery
from botmux.runtime.rpc.webhooks import call_webhook
from botmux.v1.router_pb2 import Handoff
from botmux.v1.session_pb2 import Session
from botmux.v1.staff_pb2 import WaitingSession

# What the ledger calls a hand-off.
BOT, NAME = "router", "hand-off"
_ATTEMPTS = 8


def handoff_of(session: Session) -> Handoff:
    slots = {**session.slots, **session.known_slots}
    return Handoff(reason=session.handoff_reason, transcript=session.transcript, task=session.task, slots=slots)


def is_announced(session: Session) -> bool:
    """Whether the session's hand-off was carried out in full.

    If the session is still claimed, its router died, perhaps before anyone was told, and the next turn completes the
    hand-off.
    """
    return bool(session.handoff_key) and not session.busy_until


async def announce(
    event: Mapping[str, object], session_id: str, session: Session, hook: Webhook | None, ledger: Ledger
) -> bool:
    """Records the hand-off, and calls the webhook if there is one. False if nobody can have heard of it."""
    entry = Entry(session.handoff_key, session_id, BOT, NAME, handoff_of(session).slots)
    if await begin(ledger, entry, session) is not None:
        return True
    delivery = await call_webhook(hook, entry.key, event) if hook else Delivery("done")
    await record_outcome(ledger, entry, delivery.status, delivery.detail)
    return delivery.status != "failed"


def _since(session: Session) -> int:
    return session.transcript[session.handoff_lines - 1].time if session.transcript else 0


async def waiting(stores: Stores) -> list[WaitingSession]:
    """The sessions that are handed off, oldest first.

    It scans the session store and not the hand-offs' table, so every session in which the bot is silent is listed.
    """
    found = {
        session_id: WaitingSession(session_id=session_id, since=_since(session), handoff=handoff_of(session))
        async for session_id, session, is_live in stores.sessions.scan()
        if is_live and session.handoff_key
    }
    return sorted(found.values(), key=lambda one: (one.since, one.session_id))


async def release(stores: Stores, session_id: str, caller: str | None = None, request_id: str = "") -> bool:
    """With a `caller`, only a session of that API key is released."""
    for _ in range(_ATTEMPTS):
        loaded = await stores.sessions.load(session_id)
        session, key = loaded.session, loaded.session.handoff_key
        if caller is not None:
            Owner(caller, session.user).check(session)
        if request_id and request_id == session.released_by:
            return True
        if not key:
            return False
        if session.in_inbox:  # Its row ends first, so that no agent writes to a user whom the bot answers.
            await stores.handoffs.end(key, "released")
        await resume(stores, session, "released")
        session.released_by = request_id
        if await stores.sessions.save(session_id, session, loaded.version):
            await stores.handoffs.end(key, "released")
            await stores.ledger.resolve(key)
            return True
    raise UnavailableError(tr("the session is too busy to release"))
