"""One interface to SQLite and PostgreSQL, so that each table's SQL is written once."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import Any, Protocol

from botmux.errors import BotmuxError
from botmux.messages import tr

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

    async def erase_deleted(self, thorough: bool) -> bool:
        """Clears what has been deleted out of the database's files. False if copies may be left.

        Unless `thorough`, it leaves out any step that would hold writers up for long.
        """


@dataclass(frozen=True)
class Schema:
    """The tables of one feature. A migration that has been released never changes: add another after it.

    Older replicas go on after one that only adds a table, an index, or a column that may be left out. For that,
    every INSERT and SELECT names its columns.
    """

    name: str
    # Each has statements joined by semicolons. The number of migrations is the schema's version.
    migrations: Sequence[str]
    # The oldest version whose code can use these tables. Raise it with a migration that does more than add.
    compatible_from: int = 1


async def migrate(database: Database, schema: Schema) -> None:
    """Applies the migrations that are missing, all or none. Any number of processes may do so at once."""
    async with database.transaction("migrations") as sql:
        await sql.run("CREATE TABLE IF NOT EXISTS migrations (name TEXT PRIMARY KEY, version BIGINT NOT NULL)")
        versions = {row[0]: row[1] for row in await sql.run("SELECT name, version FROM migrations")}
        # Row NAME holds the oldest compatible version, which every botmux checks. NAME.applied holds the actual one.
        needed = versions.get(schema.name, 0)
        if needed > len(schema.migrations):
            raise BotmuxError(
                tr("the database's {name} was written by a newer botmux. Upgrade this one.", name=schema.name)
            )
        if missing := schema.migrations[versions.get(f"{schema.name}.applied", needed) :]:
            for statement in filter(str.strip, ";".join(missing).split(";")):
                await sql.run(statement)
            await sql.run_many(
                "INSERT INTO migrations (name, version) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET version = $2",
                [(schema.name, schema.compatible_from), (f"{schema.name}.applied", len(schema.migrations))],
            )


def storable(text: str) -> str:
    """PostgreSQL refuses a NUL, which a user can send."""
    return text.replace("\0", "\ufffd")
