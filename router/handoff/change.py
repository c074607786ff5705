"""One transaction on one hand-off."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from botmux.router.handoff.tables import Ending, Record
from botmux.runtime.stores.database import Sql, storable
from botmux.v1.router_pb2 import (
    MESSAGE_KIND_CLOSED,
    MESSAGE_KIND_HANDED_BACK,
    MESSAGE_KIND_NOBODY_CAME,
    MessageKind,
)
from botmux.v1.session_pb2 import HandoffDetails

# How long what was said is kept after the end, for a user who comes back to read it.
KEPT_SECONDS = 7 * 86_400
# The notice that the user gets for each ending. The other endings happen in the user's own turn, whose reply says so.
LAST_MESSAGES: Mapping[Ending, "MessageKind.ValueType"] = {
    "handed_back": MESSAGE_KIND_HANDED_BACK,
    "released": MESSAGE_KIND_HANDED_BACK,
    "expired": MESSAGE_KIND_HANDED_BACK,
    "closed": MESSAGE_KIND_CLOSED,
    "nobody_came": MESSAGE_KIND_NOBODY_CAME,
}


async def details_of(sql: Sql, key: str) -> HandoffDetails:
    rows = await sql.run("SELECT details FROM handoffs WHERE key = $1 AND details IS NOT NULL", key)
    return HandoffDetails.FromString(rows[0][0] if rows else b"")


class Change:
    def __init__(self, sql: Sql, record: Record, now: float) -> None:
        self.sql, self.record, self.now = sql, record, now

    async def details(self) -> HandoffDetails:
        return await details_of(self.sql, self.record.key)

    async def _next_number(self) -> int:
        """The next sequence number.

        It is at least the time in milliseconds, so that none is used again after a restore from a backup, and a user
        cannot count other users' messages.
        """
        statement = "UPDATE handoff_counter SET number = CASE WHEN number < $1 THEN $1 ELSE number + 1 END"
        return int((await self.sql.run(f"{statement} RETURNING number", int(1000 * self.now)))[0][0])

    async def update(self, **columns: Any) -> None:
        """Sets columns of the row. In the inbox, that wakes those who watch it."""
        if self.record.in_inbox:
            columns["version"] = await self._next_number()
        settings = ", ".join(f"{name} = ${place}" for place, name in enumerate(columns, 2))
        await self.sql.run(f"UPDATE handoffs SET {settings} WHERE key = $1", self.record.key, *columns.values())
        self.record = replace(self.record, **columns)

    async def _insert(self, table: str, number: int, **columns: object) -> None:
        record = self.record
        whose = {"key": record.key, "session_id": record.session_id, "caller": record.caller}
        row = {"number": number, **whose, "end_user": record.end_user, "at": self.now, **columns}
        places = ", ".join(f"${place + 1}" for place in range(len(row)))
        await self.sql.run(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({places})", *row.values())

    async def earlier(self, kind: "MessageKind.ValueType", request_id: str) -> tuple[int, str] | None:
        """The number and the text of the message that this request has added before."""
        statement = "SELECT number, text FROM handoff_messages WHERE key = $1 AND request_id = $2 AND kind = $3"
        rows = await self.sql.run(statement, self.record.key, request_id, kind) if request_id else ()
        return (rows[0][0], rows[0][1]) if rows else None

    async def say(self, kind: "MessageKind.ValueType", text: str, request_id: str = "", /, **columns: Any) -> int:
        """Adds a message, sets the columns, and gives the message's number."""
        await self.update(**columns)
        number, agent = self.record.version, self.record.agent or ""
        await self._insert(
            "handoff_messages", number, kind=kind, text=storable(text), agent=agent, request_id=request_id
        )
        return number

    async def notify(self, kind: "MessageKind.ValueType", **columns: Any) -> None:
        """Sends the user a notice, in the wording that was stored when the hand-off began."""
        await self.say(kind, (await self.details()).notices[kind], **columns)

    async def end(self, ending: Ending, **columns: Any) -> None:
        if self.record.ending:
            return
        due_at = self.now + KEPT_SECONDS if self.record.in_inbox else None
        columns |= {"ended_at": self.now, "ending": ending, "due_at": due_at}
        if self.record.in_inbox and ending in LAST_MESSAGES:
            await self.notify(LAST_MESSAGES[ending], **columns)
        else:
            await self.update(**columns)

    async def queue_event(self, body: Mapping[str, object]) -> None:
        """For the hand-off webhook."""
        text = json.dumps(body, ensure_ascii=False)
        await self._insert("handoff_events", await self._next_number(), body=text, attempts=0, due_at=self.now)
