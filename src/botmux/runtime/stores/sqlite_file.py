"""A SQLite file that several processes share. Waiting for its lock never blocks the event loop."""

import asyncio
import math
import os
import sqlite3
import time
from collections.abc import Awaitable, Callable
from contextlib import closing
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock

from botmux.errors import BotmuxError, UnavailableError
from botmux.messages import tr
from botmux.runtime.telemetry import metrics

Result = TypeVar("Result")

# VACUUM blocks writers, so a larger file is vacuumed only by a thorough erase.
QUICK_REBUILD_BYTES = 16 * 2**20
_LONGEST_PAUSE_SECONDS = 0.02
# After this long without a busy error, the next one starts a new wait.
_LOCK_REMEMBERED_SECONDS = 30
# A long report may be reading the write-ahead log.
_ERASE_SECONDS = 15


def connect(path: Path | None, synchronous: str, schema: str = "") -> sqlite3.Connection:
    """A connection in autocommit mode, whose statements fail at once if the file is locked.

    The file holds users' messages, so only its owner may read it.
    """
    # Closing any other handle on the file would drop the locks of this process's connections.
    if path and not path.exists():
        path.touch(0o600)
    try:
        db = sqlite3.connect(path or ":memory:", isolation_level=None, timeout=5, check_same_thread=False)
        if path:
            # Going over to WAL fails at once, without waiting, if another process is doing the same.
            with FileLock(path.with_suffix(".lock")):
                db.executescript(f"PRAGMA journal_mode = WAL; PRAGMA synchronous = {synchronous}")
        # The read opens the write-ahead log, which then stays for as long as the connection does.
        db.executescript(f"PRAGMA secure_delete = 1; {schema}; SELECT 1 FROM sqlite_master; PRAGMA busy_timeout = 0")
    except sqlite3.DatabaseError as error:
        raise BotmuxError(tr("cannot open {path}: {error}", path=path, error=error)) from None
    return db


def _is_locked(error: sqlite3.Error) -> bool:
    return error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY


class SqliteFile:
    """Guards the work on a file that is already open. `store` is its name in errors and metrics."""

    def __init__(self, path: Path | None, store: str, patience_seconds: float) -> None:
        self._path, self._store, self._patience = path, store, patience_seconds
        self._names = (str(path), f"{path}-wal") if path else ()
        self._opened = self._inodes()
        self._locked_since = self._last_locked = -math.inf

    async def read(self, work: Callable[[], Awaitable[Result]]) -> Result:
        """Retries while the file is locked. Once it has been locked for too long, all calls fail at once."""
        while True:
            try:
                return await work()
            except sqlite3.OperationalError as error:
                now = time.monotonic()
                if not _is_locked(error):
                    raise self.failure(error) from None
                if now - self._last_locked > _LOCK_REMEMBERED_SECONDS:
                    self._locked_since = now
                self._last_locked, waited = now, now - self._locked_since
                if waited > self._patience:
                    raise self.failure(error) from None
            await asyncio.sleep(min(0.001 + waited, _LONGEST_PAUSE_SECONDS))

    async def write(self, work: Callable[[], Awaitable[Result]]) -> Result:
        self.check_present()
        result = await self.read(work)
        self._last_locked = -math.inf
        return result

    def check_present(self) -> None:
        """SQLite would go on writing to a deleted file, and those writes would be lost when the process ends."""
        if self._inodes() != self._opened:
            raise self.failure(tr("its file was deleted or replaced while in use. Restart the service"))

    async def erase_deleted(self, thorough: bool) -> bool:
        """Deleting zeroes a row where it stands. Earlier versions of its page are still in the write-ahead log, and a
        row that has ever moved leaves a copy in its old page, which only rebuilding the file removes.
        """
        if self._path is None:
            return True
        self.check_present()
        if rebuilt := thorough or self._path.stat().st_size <= QUICK_REBUILD_BYTES:
            await self.write(lambda: asyncio.to_thread(self._alone, "VACUUM"))
        deadline = time.monotonic() + _ERASE_SECONDS
        # The first does the copying, and holds up no writer.
        both = "PRAGMA wal_checkpoint(PASSIVE)", "PRAGMA wal_checkpoint(TRUNCATE)"
        while (await self.read(lambda: asyncio.to_thread(self._alone, *both)))[0]:
            if time.monotonic() > deadline:
                raise self.failure(tr("a reader keeps deleted rows in its write-ahead log. Try again"))
            await asyncio.sleep(_LONGEST_PAUSE_SECONDS)
        return rebuilt

    def failure(self, cause: object) -> UnavailableError:
        metrics.STORE_FAILURES.labels(self._store).inc()
        return UnavailableError(
            tr("{name} failed: {cause}", name=self._path.name if self._path else self._store, cause=cause)
        )

    def _alone(self, *statements: str) -> Any:
        """Runs on a new connection, and returns the last row. It never waits: a waiting checkpoint blocks writers."""
        with closing(sqlite3.connect(str(self._path), isolation_level=None, timeout=0)) as db:
            db.execute("PRAGMA synchronous = NORMAL")
            return [db.execute(statement).fetchone() for statement in statements][-1]

    def _inodes(self) -> list[int]:
        try:
            return [os.stat(name).st_ino for name in self._names]  # noqa: PTH116  (every turn pays for this)
        except FileNotFoundError:
            return []
