"""The embedded database."""

import asyncio
import re
import sqlite3
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, asynccontextmanager
from functools import lru_cache
from pathlib import Path
from typing import TypeVar

from botmux.runtime.stores.database import Database, Row, Sql
from botmux.runtime.stores.sqlite_file import SqliteFile, connect

Result = TypeVar("Result")

# Several, so that a long report does not block an action.
_CONNECTIONS = 3
_LOCK_SECONDS = 5


@lru_cache(maxsize=256)
def _translated(statement: str) -> str:
    return re.sub(r"\$(\d)", r"?\1", statement).replace("BYTEA", "BLOB")


class _Connection(Sql):
    """It has one thread, so a cancelled caller's statement ends before the next caller's begins."""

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
        return await asyncio.wrap_future(self._thread.submit(work))


class SqliteDatabase(Database):
    """In memory if there is no path. A call that waits for a lock holds no connection, so readers go on."""

    def __init__(self, path: Path | None) -> None:
        self._all = [_Connection(path) for _ in range(_CONNECTIONS if path else 1)]
        self._file = SqliteFile(path, "database", _LOCK_SECONDS)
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
        async def attempt() -> Sequence[Row]:
            async with self._connection() as connection:
                return await connection.run(statement, *values)

        return await (self._file.read if statement.startswith("SELECT") else self._file.write)(attempt)

    async def run_many(self, statement: str, rows: Iterable[Row]) -> None:
        async with self.transaction("") as sql:
            await sql.run_many(statement, rows)

    @asynccontextmanager
    async def transaction(self, lock: str) -> AsyncIterator[Sql]:
        async def begin() -> tuple[_Connection, AsyncExitStack]:
            async with AsyncExitStack() as stack:
                connection = await stack.enter_async_context(self._connection())
                await connection.run("BEGIN IMMEDIATE")
                return connection, stack.pop_all()

        connection, held = await self._file.write(begin)
        try:
            async with held:
                yield connection
                self._file.check_present()
                await connection.run("COMMIT")
        except sqlite3.OperationalError as error:
            raise self._file.failure(error) from None

    async def erase_deleted(self, thorough: bool) -> bool:
        return await self._file.erase_deleted(thorough)

    async def aclose(self) -> None:
        for connection in self._all:
            await connection.close()
