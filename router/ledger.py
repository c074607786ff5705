"""The record of every action and hand-off, written before it is carried out."""

import json
import sqlite3
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Protocol

from botmux.errors import UnavailableError
from botmux.models.workers import Workers
from botmux.router.sqlite import open_database

Status = Literal["done", "rejected", "failed", "unknown"]
# How long an entry is kept once nobody needs to look at it.
KEPT_SECONDS = 30 * 86_400
_OPEN = "NOT resolved AND status IN ('failed', 'unknown')"
_SCHEMA = """
    PRAGMA synchronous = FULL;
    CREATE TABLE IF NOT EXISTS actions (
        key TEXT PRIMARY KEY, session_id TEXT, bot TEXT, name TEXT, slots TEXT, status TEXT, detail TEXT,
        attempts INTEGER, started REAL, due REAL, resolved INTEGER, result BLOB
    );
    CREATE INDEX IF NOT EXISTS actions_by_age ON actions (due);
"""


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


class Ledger(Protocol):
    """Raises UnavailableError where the store is down."""

    async def begin(self, entry: Entry, due: float) -> bytes | None:
        """Durably records an attempt, as unknown until it is finished. If the key is done, gives its result instead."""

    async def finish(self, key: str, status: Status, detail: str, result: bytes = b"") -> None:
        """An entry that is done stays done."""

    async def entries(self, everything: bool = False) -> list[Entry]:
        """Oldest first. By default the failures and unknown outcomes that nobody has resolved."""

    async def resolve(self, key: str) -> bool:
        """Notes that staff have dealt with it. False if there is no such entry."""


class SqliteLedger(Ledger):
    """Every write waits for the disk, so all go through a thread."""

    def __init__(self, path: Path | str, clock: Callable[[], float] = time.time) -> None:
        self._db, self._clock = open_database(path, _SCHEMA, version=1), clock
        self._thread = Workers("ledger", 1)

    async def begin(self, entry: Entry, due: float) -> bytes | None:
        now, slots = self._clock(), json.dumps(dict(entry.slots), ensure_ascii=False, sort_keys=True)
        await self._run(f"DELETE FROM actions WHERE due < ? AND NOT ({_OPEN})", now - KEPT_SECONDS)
        begun = await self._run(
            "INSERT INTO actions VALUES (?1, ?2, ?3, ?4, ?5, 'unknown', ?6, 1, ?7, ?8, 0, x'')"
            " ON CONFLICT (key) DO UPDATE"
            " SET status = 'unknown', detail = ?6, attempts = attempts + 1, due = ?8, resolved = 0"
            " WHERE status != 'done' RETURNING key",
            *(entry.key, entry.session_id, entry.bot, entry.name, slots, entry.detail, now, due),
        )
        return None if begun else bytes((await self._run("SELECT result FROM actions WHERE key = ?", entry.key))[0][0])

    async def finish(self, key: str, status: Status, detail: str, result: bytes = b"") -> None:
        await self._run(
            "UPDATE actions SET status = ?, detail = ?, result = ?, due = ? WHERE key = ? AND status != 'done'",
            *(status, detail, result, self._clock(), key),
        )

    async def entries(self, everything: bool = False) -> list[Entry]:
        rows = await self._run(
            "SELECT key, session_id, bot, name, slots, status, detail, attempts, started, resolved FROM actions"
            f" WHERE ? OR ({_OPEN} AND due <= ?) ORDER BY started, rowid",
            *(everything, self._clock()),
        )
        return [
            Entry(key, session_id, bot, name, json.loads(slots), status, detail, attempts, started, bool(resolved))
            for key, session_id, bot, name, slots, status, detail, attempts, started, resolved in rows
        ]

    async def resolve(self, key: str) -> bool:
        return bool(await self._run("UPDATE actions SET resolved = 1 WHERE key = ? RETURNING key", key))

    async def close(self) -> None:
        await self._thread.run(self._db.close)

    async def _run(self, statement: str, *values: object) -> list[Any]:
        try:
            return await self._thread.run(lambda: self._db.execute(statement, values).fetchall())
        except sqlite3.DatabaseError as error:
            raise UnavailableError(f"the action ledger failed: {error}") from None
