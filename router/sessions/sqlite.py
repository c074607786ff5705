"""Sessions in a SQLite file."""

import asyncio
import sqlite3
import time
from collections.abc import Callable
from pathlib import Path

from botmux.errors import BotmuxError, UnavailableError
from botmux.router.sessions.store import Loaded, SessionStore, lifetime
from botmux.runtime.stores.sqlite import connect
from botmux.runtime.telemetry import metrics
from botmux.v1.session_pb2 import Session, StoredReply

# Older replicas refuse a higher one. Adding a column does not raise it.
_VERSION = 1
_SWEPT_AT_ONCE = 256
_SCHEMA = f"""
    CREATE TABLE IF NOT EXISTS sessions (id TEXT PRIMARY KEY, version INTEGER, expires REAL, data BLOB);
    CREATE INDEX IF NOT EXISTS sessions_by_expiry ON sessions (expires);
    CREATE TABLE IF NOT EXISTS replies (session TEXT, request TEXT, data BLOB, PRIMARY KEY (session, request));
    CREATE TRIGGER IF NOT EXISTS replies_go_too AFTER DELETE ON sessions
        BEGIN DELETE FROM replies WHERE session = old.id; END;
    PRAGMA user_version = {_VERSION};
"""
_LOAD = (
    "SELECT version, expires, sessions.data, replies.data FROM sessions"
    " LEFT JOIN replies ON session = id AND request = ?2 WHERE id = ?1"
)
_INSERT = "INSERT OR IGNORE INTO sessions (id, version, expires, data) VALUES (?1, ?2 + 1, ?3, ?4)"
_REPLY = "REPLACE INTO replies (session, request, data) VALUES (?, ?, ?)"
_UPDATE = "UPDATE sessions SET version = ?2 + 1, expires = ?3, data = ?4 WHERE id = ?1 AND version = ?2"


class SqliteSessions(SessionStore):
    """Its statements take tens of microseconds, less than a hop to a thread would."""

    def __init__(self, path: Path | None, clock: Callable[[], float] = time.time) -> None:
        self._clock, self._db = clock, connect(path, "NORMAL")
        if self._run("PRAGMA user_version").fetchone()[0] > _VERSION:
            raise BotmuxError(f"{path} was written by a newer botmux. Upgrade this one.")
        self._db.executescript(_SCHEMA)

    async def load(self, session_id: str, request_id: str = "") -> Loaded:
        row = self._run(_LOAD, session_id, request_id).fetchone()
        if row is None:
            return Loaded.empty()
        version, expires, session, reply = row
        if expires > self._clock():
            return Loaded.stored(session, version, reply)
        self._run(
            "DELETE FROM replies WHERE session IN (SELECT id FROM sessions WHERE id = ? AND version = ?)",
            *(session_id, version),
        )
        return Loaded.empty(version)

    async def save(self, session_id: str, session: Session, version: int, reply: StoredReply | None = None) -> bool:
        now, statement = self._clock(), _UPDATE if version else _INSERT
        row = session_id, version, now + lifetime(session, now), session.SerializeToString()
        if reply is None or not reply.request_id:
            return self._run(statement, *row).rowcount == 1
        self._run("BEGIN IMMEDIATE")
        try:
            if stored := self._run(statement, *row).rowcount == 1:
                self._run(_REPLY, session_id, reply.request_id, reply.SerializeToString())
            self._run("COMMIT")
        finally:
            self._db.rollback()
        return stored

    async def delete(self, session_id: str) -> None:
        self._run("DELETE FROM sessions WHERE id = ?", session_id)

    async def sweep(self) -> None:
        statement = "DELETE FROM sessions WHERE id IN (SELECT id FROM sessions WHERE expires < ? LIMIT ?)"
        while self._run(statement, self._clock(), _SWEPT_AT_ONCE).rowcount:
            await asyncio.sleep(0.01)

    async def aclose(self) -> None:
        self._db.close()

    def _run(self, statement: str, *values: object) -> sqlite3.Cursor:
        try:
            return self._db.execute(statement, values)
        except sqlite3.OperationalError as error:
            metrics.STORE_FAILURES.labels("sessions").inc()
            raise UnavailableError(f"the session store failed: {error}") from None
