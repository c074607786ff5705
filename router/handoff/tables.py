"""The tables of hand-offs. Times are in seconds since 1970.

`handoffs` has a row for each time that a user asked for a person, whoever takes it. Only a hand-off in the inbox keeps
what was said: in the last four columns of its row, and in `handoff_messages`.
"""

from dataclasses import dataclass, fields
from typing import Literal

from botmux.runtime.stores.database import Schema, Sql

Ending = Literal[
    # By an agent in the inbox.
    "handed_back",
    "closed",
    # By ReleaseSession or `botmux handoffs --release`.
    "released",
    # No agent took it in time.
    "nobody_came",
    # At once: it was outside working hours, or the client cannot receive an agent's replies.
    "after_hours",
    "message_only",
    # At once: the webhook's call failed.
    "unreachable",
    # Its session is gone.
    "expired",
]
# Every change takes the lock that forgetting takes, so that none brings back what was deleted. With one lock, changes
# also become visible in the order of their numbers.
LOCK = "log"
# Each has an index, which a query must repeat the condition to use.
IS_OPEN, IS_LEFT = "in_inbox = 1 AND ended_at IS NULL", "left_at IS NOT NULL AND done_at IS NULL"
SCHEMA = Schema(
    "handoffs",
    [
        f"""
        CREATE TABLE handoffs (
            key TEXT PRIMARY KEY, session_id TEXT, caller TEXT, end_user TEXT, channel TEXT, language TEXT, reason TEXT,
            in_inbox BIGINT, is_test BIGINT, asked_at DOUBLE PRECISION, taken_at DOUBLE PRECISION, taken_by TEXT,
            ended_at DOUBLE PRECISION, ending TEXT, left_at DOUBLE PRECISION, done_at DOUBLE PRECISION,
            agent TEXT, due_at DOUBLE PRECISION, version BIGINT, user_messages BIGINT, unanswered BIGINT,
            user_id TEXT, text TEXT, contact TEXT, details BYTEA
        );
        CREATE INDEX handoffs_by_age ON handoffs (asked_at);
        CREATE INDEX handoffs_by_session ON handoffs (session_id);
        CREATE INDEX handoffs_by_user ON handoffs (end_user, caller) WHERE end_user > '';
        CREATE INDEX handoffs_by_version ON handoffs (version);
        CREATE INDEX handoffs_due ON handoffs (due_at) WHERE due_at IS NOT NULL;
        CREATE INDEX handoffs_open ON handoffs (asked_at) WHERE {IS_OPEN};
        CREATE INDEX handoffs_left ON handoffs (left_at) WHERE {IS_LEFT};
        CREATE TABLE handoff_messages (
            number BIGINT PRIMARY KEY, key TEXT, session_id TEXT, caller TEXT, end_user TEXT,
            at DOUBLE PRECISION, kind BIGINT, text TEXT, agent TEXT, request_id TEXT
        );
        CREATE INDEX handoff_messages_by_key ON handoff_messages (key, request_id);
        CREATE INDEX handoff_messages_by_session ON handoff_messages (session_id, number);
        CREATE INDEX handoff_messages_by_user ON handoff_messages (end_user, caller) WHERE end_user > '';
        CREATE TABLE handoff_events (
            number BIGINT PRIMARY KEY, key TEXT, session_id TEXT, caller TEXT, end_user TEXT,
            at DOUBLE PRECISION, body TEXT, attempts BIGINT, due_at DOUBLE PRECISION
        );
        CREATE INDEX handoff_events_by_session ON handoff_events (session_id, number);
        CREATE INDEX handoff_events_by_user ON handoff_events (end_user, caller) WHERE end_user > '';
        CREATE TABLE handoff_counter (number BIGINT);
        INSERT INTO handoff_counter (number) VALUES (0)
        """,
        "ALTER TABLE handoffs ADD COLUMN replies_held BIGINT NOT NULL DEFAULT 0",
    ],
)


@dataclass(frozen=True, slots=True)
class Record:
    """A row of `handoffs`, without its details."""

    key: str
    session_id: str
    caller: str
    end_user: str
    channel: str
    language: str
    # As Handoff.reason.
    reason: str
    in_inbox: int
    # Whether staff were trying the assistant out.
    is_test: int
    asked_at: float
    # By the first agent. Only the inbox knows of that.
    taken_at: float | None = None
    taken_by: str | None = None
    ended_at: float | None = None
    ending: Ending | None = None
    # When the user left a message, and when staff dealt with it.
    left_at: float | None = None
    done_at: float | None = None
    # Who has it now, had it last, or dealt with its message. The name is empty on a router that asks for none.
    agent: str | None = None
    # When to look at it again: the wait runs out, the agent counts as gone, or what was said is deleted.
    due_at: float | None = None
    # The number of its last change.
    version: int = 0
    user_messages: int = 0
    unanswered: int = 1
    # As in InboxItem.
    user_id: str = ""
    text: str = ""
    contact: str = ""
    replies_held: int = 0


COLUMNS = [column.name for column in fields(Record)]


async def records_where(sql: Sql, condition: str, *values: object) -> list[Record]:
    rows = await sql.run(f"SELECT {', '.join(COLUMNS)} FROM handoffs WHERE {condition}", *values)
    return [Record(*row) for row in rows]
