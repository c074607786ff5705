"""Keeps sessions, with compare-and-set, and the replies that a retry may ask for."""

import sqlite3
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from botmux.errors import UnavailableError
from botmux.router.sqlite import open_database
from botmux.v1.session_pb2 import Session, StoredReply

SESSION_FORMAT = 1
# A session that a person has must outlast a weekend, or the bot would start talking again unasked.
HANDED_OFF_SECONDS = 7 * 86_400
_SWEEP_EVERY = 256
_SCHEMA = """
    PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS sessions (id TEXT PRIMARY KEY, version INTEGER, expires REAL, data BLOB);
    CREATE INDEX IF NOT EXISTS sessions_by_expiry ON sessions (expires);
    CREATE TABLE IF NOT EXISTS replies (session TEXT, request TEXT, data BLOB, PRIMARY KEY (session, request));
    CREATE TRIGGER IF NOT EXISTS replies_go_too AFTER DELETE ON sessions
        BEGIN DELETE FROM replies WHERE session = old.id; END;
"""
_LOAD = (
    "SELECT version, expires, sessions.data, replies.data FROM sessions"
    " LEFT JOIN replies ON session = id AND request = ?2 WHERE id = ?1"
)
_SAVE = (
    "INSERT INTO sessions VALUES (?1, ?2 + 1, ?3, ?4)"
    " ON CONFLICT (id) DO UPDATE SET version = ?2 + 1, expires = ?3, data = ?4 WHERE version = ?2"
)


@dataclass(frozen=True, slots=True)
class Loaded:
    session: Session
    version: int
    # What the request was answered before, if it is a repeat.
    reply: StoredReply | None = None


class SessionStore(Protocol):
    """Raises UnavailableError where the store is down."""

    async def load(self, session_id: str, request_id: str = "") -> Loaded:
        """The session and the request's reply, as of one moment. A session that is unknown or expired is empty."""

    async def save(self, session_id: str, session: Session, version: int, reply: StoredReply | None = None) -> bool:
        """Stores both as version + 1, or neither if someone else has stored since that version."""


class SqliteSessions(SessionStore):
    """Its statements take tens of microseconds, less than a hop to a thread would."""

    def __init__(self, path: Path | str, lifetime_seconds: float, clock: Callable[[], float] = time.time) -> None:
        self._lifetime, self._clock = lifetime_seconds, clock
        self._saves = 0
        self._db = open_database(path, _SCHEMA, version=1)

    async def load(self, session_id: str, request_id: str = "") -> Loaded:
        row = self._run(_LOAD, session_id, request_id).fetchone()
        if row is None:
            return Loaded(Session(format=SESSION_FORMAT), 0)
        version, expires, session, reply = row
        if expires > self._clock():
            return Loaded(Session.FromString(session), version, StoredReply.FromString(reply) if reply else None)
        self._run(
            "DELETE FROM replies WHERE session IN (SELECT id FROM sessions WHERE id = ? AND version = ?)",
            *(session_id, version),
        )
        return Loaded(Session(format=SESSION_FORMAT), version)

    async def save(self, session_id: str, session: Session, version: int, reply: StoredReply | None = None) -> bool:
        now = self._clock()
        self._saves += 1
        if self._saves % _SWEEP_EVERY == 1:
            self._run("DELETE FROM sessions WHERE id IN (SELECT id FROM sessions WHERE expires < ? LIMIT 1024)", now)
        lifetime = max(self._lifetime, HANDED_OFF_SECONDS if session.handoff_key else session.busy_until - now)
        row = session_id, version, now + lifetime, session.SerializeToString()
        if reply is None or not reply.request_id:
            return self._run(_SAVE, *row).rowcount == 1
        self._run("BEGIN IMMEDIATE")
        try:
            if stored := self._run(_SAVE, *row).rowcount == 1:
                self._run(
                    "REPLACE INTO replies VALUES (?, ?, ?)", session_id, reply.request_id, reply.SerializeToString()
                )
            self._run("COMMIT")
        finally:
            self._db.rollback()
        return stored

    def close(self) -> None:
        self._db.close()

    def _run(self, statement: str, *values: object) -> sqlite3.Cursor:
        try:
            return self._db.execute(statement, values)
        except sqlite3.OperationalError as error:
            raise UnavailableError(f"the session store failed: {error}") from None
