"""What the hand-off webhook is sent, and the queue of the events that no turn waits for."""

import asyncio
import hashlib
import json
import logging

from botmux.content.settings.webhook import Webhook
from botmux.router.stores import Stores
from botmux.router.turn import Turn
from botmux.runtime.rpc.webhooks import call_webhook
from botmux.runtime.stores.database import Row
from botmux.v1.router_pb2 import Handoff

_AT_ONCE = 16
_FIRST_RETRY_SECONDS, _LONGEST_RETRY_SECONDS = 5, 900
# After its time-out, how much longer a router has to record the outcome before another sends the event.
_MARGIN_SECONDS = 10
# The first event of each session, so that a session's events arrive in order.
_NEXT = (
    "SELECT number, attempts, body FROM handoff_events AS event WHERE due_at <= $1 AND NOT EXISTS (SELECT 1 FROM"
    " handoff_events WHERE session_id = event.session_id AND number < event.number)"
    f" ORDER BY due_at LIMIT {_AT_ONCE}"
)
_log = logging.getLogger(__name__)


def handoff_json(handoff: Handoff) -> dict[str, object]:
    lines = [{"speaker": line.speaker, "text": line.text, "time": line.time} for line in handoff.transcript]
    return {"reason": handoff.reason, "task": handoff.task, "slots": dict(handoff.slots), "transcript": lines}


def event_of(name: str, turn: Turn, key: str, language: str) -> dict[str, object]:
    """What all events have. `id` is the idempotency key, and is the same if the turn is taken again."""
    own = "" if name == "handoff" else "-" + hashlib.blake2b(turn.id.encode(), digest_size=8).hexdigest()
    request = turn.request
    ids = {"event": name, "id": key + own, "handoff_id": key, "session_id": turn.session_id, "user_id": request.user_id}
    return {**ids, "language": language, "metadata": dict(request.metadata), "time": int(turn.now)}


async def _send(stores: Stores, hook: Webhook, row: Row) -> None:
    (number, attempts, text), run = row, stores.database.run
    delay = "UPDATE handoff_events SET attempts = $2 + 1, due_at = $3 WHERE number = $1 AND attempts = $2 RETURNING 1"
    if not await run(delay, number, attempts, stores.clock() + hook.timeout + _MARGIN_SECONDS):
        return  # Another router sends it.
    body = json.loads(text)
    delivery = await call_webhook(hook, body["id"], body)
    code = delivery.code
    # A receiver that knows only "handoff" may refuse the other events, and would do so again.
    is_refused = 400 <= code < 500 and code not in (401, 403, 408, 409, 429)
    is_taken = delivery.status == "done" or 200 <= code < 300
    if not is_taken:
        _log.warning("the hand-off webhook did not take the event %s: %s", body["id"], delivery.detail)
    if is_taken or is_refused:
        await run("DELETE FROM handoff_events WHERE number = $1", number)
    else:
        pause = min(_FIRST_RETRY_SECONDS * 2**attempts, _LONGEST_RETRY_SECONDS)
        await run("UPDATE handoff_events SET due_at = $2 WHERE number = $1", number, stores.clock() + pause)


async def send_events(stores: Stores, hook: Webhook | None) -> None:
    """Sends those that are due, each at least once. Any number of routers may do so together."""
    while hook and (rows := await stores.database.run(_NEXT, stores.clock())):
        await asyncio.gather(*(_send(stores, hook, row) for row in rows))
