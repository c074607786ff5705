"""One interface to SQLite and PostgreSQL, so that each table's SQL is written once."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import Any, Protocol

from botmux.errors import BotmuxError

Row = Sequence[Any]


class Sql(Protocol):
    """Statements are in what both dialects share, with $1, $2 for values. A store that is down raises UnavailableError.

    Columns are TEXT, BIGINT, DOUBLE PRECISION or BYTEA. A flag is a BIGINT, and text holds no NUL.
    """

    async def run(self, statement: str, *values: object) -> Sequence[Row]: ...

    async def run_many(self, statement: str, rows: Iterable[Row]) -> None: ...


class Database(Sql, Protocol):
    """Each call is a transaction of its own, and is on disk when it returns."""

    def transaction(self, lock: str) -> AbstractAsyncContextManager[Sql]:
        """Transactions with the same lock run one after another, in all processes."""


@dataclass(frozen=True)
class Schema:
    """The tables of one feature. A migration that has been released never changes: add another after it."""

    name: str
    # Each is statements joined by semicolons. Their number is the version.
    migrations: Sequence[str]


async def migrate(database: Database, schema: Schema) -> None:
    """Applies the migrations that are missing, all or none. Any number of processes may do so at once."""
    async with database.transaction("migrations") as sql:
        await sql.run("CREATE TABLE IF NOT EXISTS migrations (name TEXT PRIMARY KEY, version BIGINT NOT NULL)")
        rows = await sql.run("SELECT version FROM migrations WHERE name = $1", schema.name)
        version = rows[0][0] if rows else 0
        if version > len(schema.migrations):
            raise BotmuxError(f"the database's {schema.name} was written by a newer botmux. Upgrade this one.")
        for number, migration in enumerate(schema.migrations[version:], version + 1):
            for statement in filter(str.strip, migration.split(";")):
                await sql.run(statement)
            await sql.run(
                "INSERT INTO migrations VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET version = $2",
                *(schema.name, number),
            )


def storable(text: str) -> str:
    """PostgreSQL refuses a NUL, which a user can send."""
    return text.replace("\0", "\ufffd")
