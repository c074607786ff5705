"""The database in PostgreSQL."""

import asyncio
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager
from typing import Any
from zlib import crc32

import asyncpg

from botmux.errors import BotmuxError, UnavailableError
from botmux.runtime.stores.database import Database, Row, Sql
from botmux.runtime.telemetry import metrics

_CONNECTIONS = 5
_CONNECT_SECONDS = 3
_STATEMENT_SECONDS = 30
# What a server that is down, starting, stopping, full or read-only gives. Anything else is a fault of the statement.
_DOWN = (
    OSError,
    asyncpg.InterfaceError,
    asyncpg.InternalClientError,
    asyncpg.PostgresConnectionError,
    asyncpg.OperatorInterventionError,
    asyncpg.InsufficientResourcesError,
    asyncpg.ReadOnlySQLTransactionError,
    asyncpg.InvalidAuthorizationSpecificationError,
    asyncpg.InvalidCatalogNameError,
    asyncpg.PostgresSystemError,
)


class _Connection(Sql):
    def __init__(self, connection: Any) -> None:
        self._connection = connection

    async def run(self, statement: str, *values: object) -> Sequence[Row]:
        return [tuple(record) for record in await self._connection.fetch(statement, *values)]

    async def run_many(self, statement: str, rows: Iterable[Row]) -> None:
        await self._connection.executemany(statement, rows)


async def _keep_as_it_is(_: object) -> None:
    """No statement here changes a connection's settings, so the pool's usual reset would only cost a round trip."""


class PostgresDatabase(Database):
    def __init__(self, pool: Any) -> None:
        self._pool = pool

    @classmethod
    async def open(cls, url: str) -> "PostgresDatabase":
        """Connects on first use."""
        pool = await asyncpg.create_pool(
            url,
            min_size=0,
            max_size=_CONNECTIONS,
            timeout=_CONNECT_SECONDS,
            command_timeout=_STATEMENT_SECONDS,
            reset=_keep_as_it_is,
            # A replica that freezes in a transaction must not hold its lock for ever.
            server_settings={"idle_in_transaction_session_timeout": f"{_STATEMENT_SECONDS}s"},
        )
        return cls(pool)

    @asynccontextmanager
    async def _connection(self) -> AsyncIterator[Any]:
        try:
            try:
                connection = await self._pool.acquire(timeout=_CONNECT_SECONDS)
            except ValueError:  # Its message may quote the URL, and so the password.
                raise BotmuxError("BOTMUX_DATABASE_URL is not a URL that PostgreSQL takes.") from None
            try:
                yield connection
            except (asyncio.CancelledError, TimeoutError):
                connection.terminate()  # Taking it back in good order would wait for a server that hangs.
                raise
            finally:
                await self._pool.release(connection)
        except _DOWN as error:
            metrics.STORE_FAILURES.labels("database").inc()
            raise UnavailableError(f"PostgreSQL failed: {type(error).__name__}") from None

    async def run(self, statement: str, *values: object) -> Sequence[Row]:
        async with self._connection() as connection:
            return await _Connection(connection).run(statement, *values)

    async def run_many(self, statement: str, rows: Iterable[Row]) -> None:
        async with self._connection() as connection:
            await _Connection(connection).run_many(statement, rows)

    @asynccontextmanager
    async def transaction(self, lock: str) -> AsyncIterator[Sql]:
        async with self._connection() as connection:
            await connection.execute(f"BEGIN; SELECT pg_advisory_xact_lock({crc32(lock.encode())})")
            try:
                yield _Connection(connection)
            except (BotmuxError, asyncpg.PostgresError):
                await connection.execute("ROLLBACK")
                raise
            except Exception:
                connection.terminate()
                raise
            await connection.execute("COMMIT")

    async def aclose(self) -> None:
        self._pool.terminate()
