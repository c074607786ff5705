"""The inbox as a list. It reads only the rows that it shows, by index, and no session."""

from botmux.content.settings.bot import Settings
from botmux.router.handoff.hours import is_after_hours
from botmux.router.handoff.tables import IS_LEFT, IS_OPEN, Record, records_where
from botmux.router.stores import Stores
from botmux.v1 import inbox_pb2 as pb

MAX_LISTED = 200


def _state(record: Record) -> "pb.HandoffState.ValueType":
    if record.left_at:
        return pb.HANDOFF_STATE_MESSAGE_DONE if record.done_at else pb.HANDOFF_STATE_MESSAGE_LEFT
    if record.ending:
        return pb.HANDOFF_STATE_ENDED
    return pb.HANDOFF_STATE_WAITING if record.agent is None else pb.HANDOFF_STATE_TAKEN


def item_of(record: Record, agent: str) -> pb.InboxItem:
    """As this agent sees it."""
    same = "key", "session_id", "user_id", "channel", "language", "asked_at", "agent", "text", "contact", "left_at"
    return pb.InboxItem(
        **{name: getattr(record, name) for name in same},
        state=_state(record),
        mine=not record.ending and record.agent == agent,
        unanswered=bool(record.unanswered),
        replies_held=bool(record.replies_held),
        version=record.version,
        is_test=bool(record.is_test),
    )


async def listing(stores: Stores, settings: Settings, agent: str) -> pb.ListInboxResponse:
    # The version is read first, so that a change during the reading makes the next call return at once.
    version, database, now = await stores.handoffs.watch.version(), stores.database, stores.clock()
    mine_first = "CASE WHEN agent = $1 THEN 0 ELSE 1 END"
    waiting = await records_where(database, f"{IS_OPEN} ORDER BY {mine_first}, asked_at LIMIT {MAX_LISTED}", agent)
    left = await records_where(database, f"{IS_LEFT} ORDER BY left_at LIMIT {MAX_LISTED}")
    counts = ", ".join(f"(SELECT COUNT(*) FROM handoffs WHERE {condition})" for condition in (IS_OPEN, IS_LEFT))
    [(open_count, left_count)] = await database.run(f"SELECT {counts}")
    return pb.ListInboxResponse(
        open=[item_of(record, agent) for record in waiting],
        left=[item_of(record, agent) for record in left],
        open_count=open_count,
        left_count=left_count,
        version=version,
        now=now,
        enabled=settings.router.inbox is not None,
        working=not is_after_hours(settings, now),
    )
