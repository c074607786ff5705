"""The record of every action, and of each hand-off outside the inbox, written before it is carried out."""

import json
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

from botmux.router.log.pseudonyms import Pseudonyms
from botmux.runtime.stores.database import Database, Schema, storable
from botmux.v1.session_pb2 import Session

Status = Literal["done", "rejected", "failed", "unknown"]
# How long an entry is kept once nobody needs to look at it.
KEPT_SECONDS = 30 * 86_400
_OPEN = "resolved = 0 AND status IN ('failed', 'unknown')"
SCHEMA = Schema(
    "ledger",
    [
        """
        CREATE TABLE actions (
            key TEXT PRIMARY KEY, session_id TEXT, bot TEXT, name TEXT, slots TEXT, status TEXT, detail TEXT,
            attempts BIGINT, started DOUBLE PRECISION, resolved BIGINT, due DOUBLE PRECISION, result BYTEA,
            caller TEXT, end_user TEXT
        );
        CREATE INDEX actions_by_age ON actions (due);
        CREATE INDEX actions_by_session ON actions (session_id)
        """
    ],
)


@dataclass(frozen=True, slots=True)
class Entry:
    key: str
    session_id: str
    bot: str
    name: str
    slots: Mapping[str, str]
    status: Status = "unknown"
    detail: str = "no result was recorded"
    attempts: int = 1
    started: float = 0
    resolved: bool = False


class Ledger:
    """Raises UnavailableError where the database is down."""

    def __init__(self, database: Database, pseudonyms: Pseudonyms, clock: Callable[[], float] = time.time) -> None:
        self._database, self._pseudonyms, self._clock = database, pseudonyms, clock
        # By key, the outcomes that the database has not taken yet.
        self._unwritten: dict[str, tuple[Status, str, bytes]] = {}

    async def begin(self, entry: Entry, claimed: Session) -> bytes | None:
        """Durably records an attempt, as unknown until it is finished. If the key is done, gives its result instead."""
        await self._write_outcome(entry.key)
        slots = json.dumps(dict(entry.slots), ensure_ascii=False, sort_keys=True)
        user = await self._pseudonyms.of(claimed.user)
        # In a transaction, because a single statement that waited for a lock would still take effect after a time-out.
        async with self._database.transaction(entry.key) as sql:
            begun = await sql.run(
                "INSERT INTO actions (key, session_id, bot, name, slots, status, detail, attempts, started, resolved,"
                " due, result, caller, end_user)"
                " VALUES ($1, $2, $3, $4, $5, 'unknown', $6, 1, $7, 0, $8, NULL, $9, $10) ON CONFLICT (key) DO UPDATE"
                " SET status = 'unknown', detail = $6, attempts = actions.attempts + 1, due = $8, resolved = 0"
                " WHERE actions.status != 'done' RETURNING key",
                *(entry.key, entry.session_id, entry.bot, entry.name, slots, entry.detail, self._clock()),
                *(claimed.busy_until, claimed.caller, user),
            )
            done = () if begun else await sql.run("SELECT result FROM actions WHERE key = $1", entry.key)
        return bytes(done[0][0]) if done else None

    async def finish(self, key: str, status: Status, detail: str, result: bytes = b"") -> None:
        """An entry that is done stays done. If this fails, `flush` makes up for it."""
        self._unwritten[key] = status, storable(detail), result
        await self._write_outcome(key)

    async def flush(self) -> None:
        for key in list(self._unwritten):
            await self._write_outcome(key)

    async def _write_outcome(self, key: str) -> None:
        if outcome := self._unwritten.get(key):
            await self._database.run(
                "UPDATE actions SET status = $1, detail = $2, result = $3, due = $4"
                " WHERE key = $5 AND status != 'done'",
                *outcome,
                self._clock(),
                key,
            )
            if self._unwritten.get(key) is outcome:
                del self._unwritten[key]

    async def entries(self, everything: bool = False) -> list[Entry]:
        """Oldest first. By default the failures and unknown outcomes that nobody has resolved."""
        rows = await self._database.run(
            "SELECT key, session_id, bot, name, slots, status, detail, attempts, started, resolved FROM actions"
            f" WHERE $1 OR ({_OPEN} AND due <= $2) ORDER BY started, key",
            everything,
            self._clock(),
        )
        return [
            Entry(key, session_id, bot, name, json.loads(slots), status, detail, attempts, started, bool(resolved))
            for key, session_id, bot, name, slots, status, detail, attempts, started, resolved in rows
        ]

    async def resolve(self, key: str) -> bool:
        """Notes that staff have dealt with it. False if there is no such entry."""
        return bool(await self._database.run("UPDATE actions SET resolved = 1 WHERE key = $1 RETURNING key", key))

    async def sweep(self) -> None:
        await self._database.run(f"DELETE FROM actions WHERE due < $1 AND NOT ({_OPEN})", self._clock() - KEPT_SECONDS)
