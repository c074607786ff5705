"""Where the stores are, and opening the database there."""

import os
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path

from botmux.errors import BotmuxError
from botmux.messages import tr
from botmux.runtime.stores.database import Database
from botmux.runtime.stores.sqlite import SqliteDatabase


@dataclass(frozen=True)
class Location:
    """A store with no URL is a SQLite file in the folder, or is in memory if there is no folder either."""

    folder: Path | None = None
    sessions_url: str = field(default="", repr=False)
    database_url: str = field(default="", repr=False)

    @classmethod
    def configured(cls, folder: Path | None) -> "Location":
        """The URLs hold passwords, so they come from the environment and never from the command line."""
        sessions, database = (os.environ.get(f"BOTMUX_{name}_URL", "").strip() for name in ("SESSIONS", "DATABASE"))
        if sessions and not sessions.startswith(("redis://", "rediss://", "valkey://", "valkeys://")):
            raise BotmuxError(tr("BOTMUX_SESSIONS_URL must begin with redis://, rediss://, valkey:// or valkeys://."))
        if database and not database.startswith(("postgresql://", "postgres://")):
            raise BotmuxError(tr("BOTMUX_DATABASE_URL must begin with postgresql://."))
        return cls(folder, sessions, database)

    @property
    def has_file(self) -> bool:
        """Whether the folder has a SQLite database, in use or not."""
        return bool(self.folder and (self.folder / "botmux.db").exists())

    def file(self, name: str) -> Path | None:
        if self.folder is None:
            return None
        self.folder.mkdir(parents=True, exist_ok=True)
        return self.folder / name


@asynccontextmanager
async def open_database(location: Location) -> AsyncIterator[Database]:
    if location.database_url:
        from botmux.runtime.stores.postgres import PostgresDatabase

        async with aclosing(await PostgresDatabase.open(location.database_url)) as remote:
            yield remote
    else:
        async with aclosing(SqliteDatabase(location.file("botmux.db"))) as embedded:
            yield embedded
