"""Keeps sessions, with compare-and-set."""

import sqlite3
import time
from pathlib import Path
from typing import Protocol

from botmux.errors import BotmuxError, UnavailableError
from botmux.v1.session_pb2 import Session

SESSION_FORMAT = 1
_SCHEMA_VERSION = 1
_SWEEP_EVERY = 256


class SessionStore(Protocol):
    """Raises UnavailableError where the store is down."""

    async def load(self, session_id: str) -> tuple[Session, int]:
        """The session and its version. One that is unknown or expired is empty."""

    async def save(self, session_id: str, session: Session, version: int) -> bool:
        """False, and nothing is stored, if someone else has stored one since that version."""


class SqliteSessions(SessionStore):
    """Its statements take tens of microseconds, less than a hop to a thread would."""

    def __init__(self, path: Path | str, lifetime_seconds: float) -> None:
        self._lifetime = lifetime_seconds
        self._saves = 0
        if isinstance(path, Path):
            path.touch(0o600)
        self._db = sqlite3.connect(path, isolation_level=None, timeout=2)
        if self._db.execute("PRAGMA user_version").fetchone()[0] > _SCHEMA_VERSION:
            raise BotmuxError(f"{path} was written by a newer botmux. Upgrade this one.")
        self._db.executescript(f"""
            PRAGMA journal_mode = WAL;
            PRAGMA synchronous = NORMAL;
            CREATE TABLE IF NOT EXISTS sessions (id TEXT PRIMARY KEY, version INTEGER, expires REAL, data BLOB);
            CREATE INDEX IF NOT EXISTS sessions_by_expiry ON sessions (expires);
            PRAGMA user_version = {_SCHEMA_VERSION};
        """)

    async def load(self, session_id: str) -> tuple[Session, int]:
        row = self._run("SELECT version, expires, data FROM sessions WHERE id = ?", session_id).fetchone()
        if row and row[1] > time.time():
            return Session.FromString(row[2]), row[0]
        return Session(format=SESSION_FORMAT), row[0] if row else 0

    async def save(self, session_id: str, session: Session, version: int) -> bool:
        now = time.time()
        self._saves += 1
        if self._saves % _SWEEP_EVERY == 1:
            self._run("DELETE FROM sessions WHERE id IN (SELECT id FROM sessions WHERE expires < ? LIMIT 1024)", now)
        stored = self._run(
            "INSERT INTO sessions VALUES (?1, ?2 + 1, ?3, ?4)"
            " ON CONFLICT (id) DO UPDATE SET version = ?2 + 1, expires = ?3, data = ?4 WHERE version = ?2",
            *(session_id, version, now + self._lifetime, session.SerializeToString()),
        )
        return stored.rowcount == 1

    def close(self) -> None:
        self._db.close()

    def _run(self, statement: str, *values: object) -> sqlite3.Cursor:
        try:
            return self._db.execute(statement, values)
        except sqlite3.OperationalError as error:
            raise UnavailableError(f"the session store failed: {error}") from None
