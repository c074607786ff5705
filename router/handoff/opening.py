"""Makes the row of a hand-off that begins."""

from botmux.content.settings.base import worded
from botmux.content.settings.bot import Settings
from botmux.router.handoff.tables import Record
from botmux.router.sessions.store import HANDED_OFF_SECONDS
from botmux.router.stores import Stores
from botmux.router.turn import Turn
from botmux.runtime.stores.database import storable
from botmux.v1 import router_pb2 as pb
from botmux.v1.session_pb2 import HandoffDetails, Session


def goes_to_inbox(turn: Turn, settings: Settings) -> bool:
    return settings.router.inbox is not None and turn.request.handoff_mode != pb.HANDOFF_MODE_OWN


def _notices(settings: Settings, language: str) -> dict[int, str]:
    replies = settings.replies
    wordings = {
        pb.MESSAGE_KIND_JOINED: [replies.agent_joined],
        pb.MESSAGE_KIND_AGENT_LEFT: [replies.agent_left],
        pb.MESSAGE_KIND_HANDED_BACK: [replies.handed_back],
        pb.MESSAGE_KIND_CLOSED: [replies.closed],
        pb.MESSAGE_KIND_NOBODY_CAME: [replies.nobody_came, replies.leave_message],
    }
    return {kind: "\n".join(worded(one, language) for one in said) for kind, said in wordings.items()}


async def open_record(turn: Turn, session: Session, handoff: pb.Handoff, settings: Settings, stores: Stores) -> None:
    request, inbox = turn.request, settings.router.inbox
    record = Record(
        *(session.handoff_key, turn.session_id, session.caller, await stores.pseudonyms.of(session.user)),
        *(storable(request.metadata.get("channel", "")), session.language, handoff.reason, int(session.in_inbox)),
        is_test=int(turn.is_test),
        asked_at=turn.now,
        due_at=turn.now + HANDED_OFF_SECONDS,
    )
    details = None
    if inbox and session.in_inbox:
        details = HandoffDetails(handoff=handoff, metadata=request.metadata, wait_seconds=60 * inbox.wait_minutes)
        details.notices.update(_notices(settings, session.language))
    async with stores.handoffs.opening(record, details) as change:
        if change and details:
            due_at = change.now + details.wait_seconds
            await change.update(user_id=request.user_id, text=storable(turn.message.text), due_at=due_at)
