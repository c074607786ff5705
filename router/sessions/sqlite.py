"""Sessions in a SQLite file."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from pathlib import Path
from typing import Any

from botmux.errors import BotmuxError
from botmux.messages import tr
from botmux.router.sessions.store import Loaded, SessionStore, lifetime
from botmux.runtime.stores.sqlite_file import SqliteFile, connect
from botmux.v1.session_pb2 import Session, StoredReply

# The highest `user_version` that this code can use. Adding a table or a column does not raise a file's.
_VERSION = 1
_PAGE = 64
_LOCK_SECONDS = 2
_SCHEMA = """
    CREATE TABLE IF NOT EXISTS sessions (id TEXT PRIMARY KEY, version INTEGER, expires REAL, data BLOB);
    CREATE INDEX IF NOT EXISTS sessions_by_expiry ON sessions (expires);
    CREATE TABLE IF NOT EXISTS replies (session TEXT, request TEXT, data BLOB, PRIMARY KEY (session, request));
    CREATE TRIGGER IF NOT EXISTS replies_go_too AFTER DELETE ON sessions
        BEGIN DELETE FROM replies WHERE session = old.id; END;
    CREATE TABLE IF NOT EXISTS secret (id INTEGER PRIMARY KEY, value BLOB)
"""
_LOAD = (
    "SELECT version, expires, sessions.data, replies.data FROM sessions"
    " LEFT JOIN replies ON session = id AND request = ?2 WHERE id = ?1"
)
_INSERT = "INSERT OR IGNORE INTO sessions (id, version, expires, data) VALUES (?1, ?2 + 1, ?3, ?4)"
_REPLY = "REPLACE INTO replies (session, request, data) VALUES (?, ?, ?)"
_UPDATE = "UPDATE sessions SET version = ?2 + 1, expires = ?3, data = ?4 WHERE id = ?1 AND version = ?2"


class SqliteSessions(SessionStore):
    """It runs on the event loop.

    A statement takes tens of microseconds, less than a hop to a thread, and never blocks on a lock.
    """

    def __init__(self, path: Path | None, clock: Callable[[], float] = time.time) -> None:
        self._clock, self._db = clock, connect(path, "NORMAL", _SCHEMA)
        self._file = SqliteFile(path, "sessions", _LOCK_SECONDS)
        if self._db.execute("PRAGMA user_version").fetchone()[0] > _VERSION:
            raise BotmuxError(tr("{path} was written by a newer botmux. Upgrade this one.", path=path))

    async def load(self, session_id: str, request_id: str = "") -> Loaded:
        if not (rows := await self._read(_LOAD, session_id, request_id)):
            return Loaded.empty()
        version, expires, session, reply = rows[0]
        if expires > self._clock():
            return Loaded.stored(session, version, reply)
        await self._write(
            "DELETE FROM replies WHERE session IN (SELECT id FROM sessions WHERE id = ? AND version = ?)",
            session_id,
            version,
        )
        return Loaded.empty(version)

    async def save(self, session_id: str, session: Session, version: int, reply: StoredReply | None = None) -> bool:
        now, statement, db = self._clock(), _UPDATE if version else _INSERT, self._db
        row = session_id, version, now + lifetime(session, now), session.SerializeToString()
        if reply is None or not reply.request_id:
            return await self._write(statement, *row) == 1

        async def both() -> bool:
            db.execute("BEGIN IMMEDIATE")
            with db:
                if stored := db.execute(statement, row).rowcount == 1:
                    db.execute(_REPLY, (session_id, reply.request_id, reply.SerializeToString()))
                db.execute("COMMIT")  # Unlike the one that ends the block, this is prepared only once.
            return stored

        return await self._file.write(both)

    async def delete(self, session_id: str) -> None:
        await self._write("DELETE FROM sessions WHERE id = ?", session_id)

    async def erase_deleted(self, thorough: bool) -> bool:
        return await self._file.erase_deleted(thorough)

    async def scan(self) -> AsyncIterator[tuple[str, Session, bool]]:
        last = ""
        while rows := await self._read(
            f"SELECT id, expires, data FROM sessions WHERE id > ? ORDER BY id LIMIT {_PAGE}", last
        ):
            for last, expires, data in rows:
                yield last, Session.FromString(data), expires > self._clock()
            await asyncio.sleep(0)

    async def secret(self, proposed: bytes) -> bytes:
        while not (rows := await self._read("SELECT value FROM secret")):
            await self._write("INSERT OR IGNORE INTO secret (id, value) VALUES (1, ?)", proposed)
        return bytes(rows[0][0])

    async def sweep(self) -> None:
        statement = f"DELETE FROM sessions WHERE id IN (SELECT id FROM sessions WHERE expires < ? LIMIT {_PAGE})"
        while await self._write(statement, self._clock()):
            await asyncio.sleep(0.002)

    async def aclose(self) -> None:
        self._db.close()

    async def _read(self, statement: str, *values: object) -> list[Any]:
        async def rows() -> list[Any]:
            return self._db.execute(statement, values).fetchall()

        return await self._file.read(rows)

    async def _write(self, statement: str, *values: object) -> int:
        async def changed() -> int:
            return self._db.execute(statement, values).rowcount

        return await self._file.write(changed)
