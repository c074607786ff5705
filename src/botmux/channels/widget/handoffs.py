"""A visitor's side of a hand-off."""

from botmux.channels.widget.replies import shown_message
from botmux.content.settings.bot import Settings
from botmux.router.handoff.outbox import receive
from botmux.router.handoff.tables import records_where
from botmux.router.sessions.owner import Owner
from botmux.router.stores import Stores
from botmux.v1.router_pb2 import HANDOFF_MODE_MESSAGE_ONLY, HANDOFF_MODE_UNSPECIFIED, HandoffMode


def handoff_mode(settings: Settings) -> "HandoffMode.ValueType":
    """Only from the inbox can a person answer a visitor, so without it none is promised."""
    return HANDOFF_MODE_MESSAGE_ONLY if settings.router.inbox is None else HANDOFF_MODE_UNSPECIFIED


async def received(stores: Stores, session_id: str, owner: Owner, after: int, seconds: float) -> dict[str, object]:
    """A long poll. `open` is false once the hand-off has ended and the visitor has all of its messages."""
    # Before the messages are read, so that one that is written just before the end is not missed.
    unended = await records_where(stores.database, "session_id = $1 AND ended_at IS NULL", session_id)
    messages = await receive(stores, session_id, owner, after, seconds if unended else 0)
    return {"messages": [await shown_message(message) for message in messages], "open": bool(unended or messages)}
