"""The database in PostgreSQL."""

import asyncio
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import asynccontextmanager
from typing import Any
from zlib import crc32

import asyncpg

from botmux.errors import BotmuxError, UnavailableError
from botmux.messages import tr
from botmux.runtime.stores.database import Database, Row, Sql
from botmux.runtime.stores.failures import cause_of
from botmux.runtime.stores.postgres_url import PostgresUrl
from botmux.runtime.telemetry import metrics

_CONNECTIONS = 5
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


def _failure(cause: str) -> UnavailableError:
    metrics.STORE_FAILURES.labels("database").inc()
    return UnavailableError(tr("PostgreSQL failed: {cause}", cause=cause))


class PostgresDatabase(Database):
    """Nothing outlasts a transaction on the server, so a pooler may give each one another connection."""

    def __init__(self, pool: Any, connect_seconds: float) -> None:
        self._pool, self._connect_seconds = pool, connect_seconds

    @classmethod
    async def open(cls, url: str) -> "PostgresDatabase":
        """Connects on first use."""
        parsed = PostgresUrl.parse(url)
        pool = await asyncpg.create_pool(
            parsed.dsn,
            min_size=0,
            max_size=_CONNECTIONS,
            timeout=parsed.connect_seconds,
            command_timeout=_STATEMENT_SECONDS,
            statement_cache_size=0,
            reset=_keep_as_it_is,
        )
        return cls(pool, parsed.connect_seconds)

    async def _acquire(self) -> Any:
        try:
            return await self._pool.acquire(timeout=self._connect_seconds)
        except asyncpg.PostgresError as error:  # The server's refusal of a login or a setting. It has no password.
            raise _failure(str(error)) from None
        except OSError as error:
            raise _failure(tr("it does not offer TLS") if "rejected SSL" in str(error) else cause_of(error)) from None
        except ValueError:  # Its message may quote the URL, and so the password.
            raise BotmuxError(
                tr(
                    "BOTMUX_DATABASE_URL is not a URL that PostgreSQL takes. Percent-encode any @ / ? or # in the"
                    " password."
                )
            ) from None

    @asynccontextmanager
    async def _connection(self) -> AsyncIterator[Any]:
        try:
            connection = await self._acquire()
            try:
                yield connection
            except (asyncio.CancelledError, TimeoutError):
                connection.terminate()  # Taking it back in good order would wait for a server that hangs.
                raise
            finally:
                await self._pool.release(connection)
        except _DOWN as error:
            raise _failure(cause_of(error)) from None

    async def run(self, statement: str, *values: object) -> Sequence[Row]:
        async with self._connection() as connection:
            return await _Connection(connection).run(statement, *values)

    async def run_many(self, statement: str, rows: Iterable[Row]) -> None:
        async with self._connection() as connection:
            await _Connection(connection).run_many(statement, rows)

    @asynccontextmanager
    async def transaction(self, lock: str) -> AsyncIterator[Sql]:
        async with self._connection() as connection:
            # A replica that freezes in a transaction must not hold its lock for ever.
            limit = f"SET LOCAL idle_in_transaction_session_timeout = '{_STATEMENT_SECONDS}s'"
            await connection.execute(f"BEGIN; {limit}; SELECT pg_advisory_xact_lock({crc32(lock.encode())})")
            try:
                yield _Connection(connection)
            except (BotmuxError, asyncpg.PostgresError):
                await connection.execute("ROLLBACK")
                raise
            except Exception:
                connection.terminate()
                raise
            await connection.execute("COMMIT")

    async def erase_deleted(self, thorough: bool) -> bool:
        """Old rows stay in its tables' files and its write-ahead log until it uses the space again."""
        return False

    async def aclose(self) -> None:
        self._pool.terminate()
