"""The embedded database."""

import asyncio
import re
import sqlite3
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

from filelock import FileLock

from botmux.errors import BotmuxError, UnavailableError
from botmux.runtime.stores.database import Database, Row, Sql
from botmux.runtime.telemetry import metrics

Result = TypeVar("Result")

# So that a long report holds up no action.
_CONNECTIONS = 3


def connect(path: Path | None, synchronous: str) -> sqlite3.Connection:
    """It holds what users said, so only its owner may read it. Each statement commits by itself."""
    if path is None:
        return sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
    # Closing any other handle on the file would drop the locks of this process's connections.
    if not path.exists():
        path.touch(0o600)
    try:
        db = sqlite3.connect(path, isolation_level=None, timeout=5, check_same_thread=False)
        # Going over to WAL fails at once, without waiting, if another process is doing the same.
        with FileLock(path.with_suffix(".lock")):
            db.executescript(f"PRAGMA journal_mode = WAL; PRAGMA synchronous = {synchronous}; PRAGMA secure_delete = 1")
    except sqlite3.DatabaseError as error:
        raise BotmuxError(f"cannot open {path}: {error}") from None
    return db


@lru_cache(maxsize=256)
def _translated(statement: str) -> str:
    return re.sub(r"\$(\d)", r"?\1", statement).replace("BYTEA", "BLOB")


class _Connection(Sql):
    """With a thread of its own, so that what a cancelled caller began is over before the next one's begins."""

    def __init__(self, path: Path | None) -> None:
        self._db, self._thread = connect(path, "FULL"), ThreadPoolExecutor(1, "sqlite")

    async def run(self, statement: str, *values: object) -> Sequence[Row]:
        return await self._do(lambda: self._db.execute(_translated(statement), values).fetchall())

    async def run_many(self, statement: str, rows: Iterable[Row]) -> None:
        await self._do(lambda: self._db.executemany(_translated(statement), rows))

    def roll_back(self) -> None:
        self._thread.submit(self._db.rollback)

    async def close(self) -> None:
        await self._do(self._db.close)
        self._thread.shutdown()

    async def _do(self, work: Callable[[], Result]) -> Result:
        try:
            return await asyncio.wrap_future(self._thread.submit(work))
        except sqlite3.OperationalError as error:
            metrics.STORE_FAILURES.labels("database").inc()
            raise UnavailableError(f"the database failed: {error}") from None


class SqliteDatabase(Database):
    """In memory if there is no path."""

    def __init__(self, path: Path | None) -> None:
        self._all = [_Connection(path) for _ in range(_CONNECTIONS if path else 1)]
        self._idle: asyncio.LifoQueue[_Connection] = asyncio.LifoQueue()
        for connection in self._all:
            self._idle.put_nowait(connection)

    @asynccontextmanager
    async def _connection(self) -> AsyncIterator[_Connection]:
        connection = await self._idle.get()
        try:
            yield connection
        except BaseException:
            connection.roll_back()
            raise
        finally:
            self._idle.put_nowait(connection)

    async def run(self, statement: str, *values: object) -> Sequence[Row]:
        async with self._connection() as connection:
            return await connection.run(statement, *values)

    async def run_many(self, statement: str, rows: Iterable[Row]) -> None:
        async with self.transaction("") as sql:
            await sql.run_many(statement, rows)

    @asynccontextmanager
    async def transaction(self, lock: str) -> AsyncIterator[Sql]:
        async with self._connection() as connection:
            await connection.run("BEGIN IMMEDIATE")
            yield connection
            await connection.run("COMMIT")

    async def aclose(self) -> None:
        for connection in self._all:
            await connection.close()
