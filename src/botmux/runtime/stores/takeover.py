"""Brings what must outlast a move to PostgreSQL over from the SQLite file."""

import logging
from collections.abc import Sequence

from botmux.errors import BotmuxError
from botmux.runtime.stores.database import Database, Row, Schema, migrate
from botmux.runtime.stores.location import Location, open_database

_log = logging.getLogger(__name__)


async def _local_rows(location: Location, schema: Schema, query: str) -> Sequence[Row]:
    try:
        async with open_database(Location(location.folder)) as local:
            await migrate(local, schema)
            return await local.run(query)
    except (BotmuxError, OSError) as error:  # As in a folder that is mounted read-only.
        _log.warning("any %s in botmux.db were not copied to PostgreSQL: %s", schema.name, error)
        return ()


async def take_over(location: Location, database: Database, schema: Schema, columns: Sequence[str]) -> None:
    """Migrates `schema`, and fills the table of its name if that has never been seen to hold rows.

    It is recorded as a migration, so that rows which are deleted later do not come back.
    """
    await migrate(database, schema)
    if not (location.database_url and location.has_file):
        return
    table, names, done = schema.name, ", ".join(columns), f"{schema.name}.taken_over"
    async with database.transaction(table) as sql:
        if await sql.run("SELECT 1 FROM migrations WHERE name = $1", done):
            return
        if not await sql.run(f"SELECT 1 FROM {table} LIMIT 1"):
            if not (rows := await _local_rows(location, schema, f"SELECT {names} FROM {table}")):
                return
            places = ", ".join(f"${place + 1}" for place in range(len(columns)))
            await sql.run_many(f"INSERT INTO {table} ({names}) VALUES ({places})", rows)
        await sql.run("INSERT INTO migrations (name, version) VALUES ($1, 1)", done)
