"""The edits in the database, and each process's copy of them."""

import asyncio
import logging
import time
import uuid
from collections.abc import Awaitable, Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any, Protocol, runtime_checkable
from weakref import WeakKeyDictionary

from google.protobuf.json_format import MessageToDict, ParseDict

from botmux.errors import BotmuxError, UnavailableError
from botmux.messages import tr
from botmux.runtime.stores.database import Database, Schema, Sql, migrate
from botmux.runtime.stores.location import Location, open_database
from botmux.runtime.stores.takeover import take_over
from botmux.v1.content_pb2 import Edit

SCHEMA = Schema("edits", ["CREATE TABLE edits (number BIGINT PRIMARY KEY, edit BYTEA NOT NULL)"])
_log = logging.getLogger(__name__)


@runtime_checkable
class Follower(Protocol):
    async def follow(self, edits: Sequence[Edit]) -> None:
        """Applies the whole list of edits, without blocking turns."""


async def _caught_up(sql: Sql, known: Sequence[Edit]) -> Sequence[Edit]:
    """All edits, reading only those after `known`. Returns that very object if there is nothing new."""
    rows = await sql.run("SELECT edit FROM edits WHERE number >= $1 ORDER BY number", len(known))
    edits = [Edit.FromString(bytes(row[0])) for row in rows]
    if known and edits[:1] != [known[-1]]:  # The database was restored from a backup.
        return await _caught_up(sql, [])
    new = edits[bool(known) :]
    return [*known, *new] if new else known


async def _insert(sql: Sql, edits: Iterable[Edit]) -> None:
    rows = [(edit.number, edit.SerializeToString()) for edit in edits]
    await sql.run_many("INSERT INTO edits (number, edit) VALUES ($1, $2)", rows)


class EditLog:
    """Edits are only ever appended, under one lock, so their numbers have no gaps and arrive in order."""

    def __init__(self, database: Database | None, edits: Sequence[Edit] = ()) -> None:
        """Without a database, the log is read-only and holds just `edits`."""
        self.edits, self._database = edits, database
        # The edits that each follower has applied. Weak, so that a dropped release stops following.
        self._followers: WeakKeyDictionary[Follower, Sequence[Edit]] = WeakKeyDictionary()
        self._reading, self._notifying = asyncio.Lock(), asyncio.Lock()

    async def attach(self, follower: Follower) -> None:
        """Applies the edits so far to the follower before returning, and each later one as it arrives."""
        if edits := self.edits:
            await follower.follow(edits)
        self._followers[follower] = edits
        await self._notify()

    async def read(self) -> Sequence[Edit]:
        if self._database:
            async with self._reading:
                self.edits = await _caught_up(self._database, self.edits)
        return self.edits

    async def refresh(self) -> None:
        await self.read()
        await self._notify()

    async def append(self, make: Callable[[Sequence[Edit]], Awaitable[list[Edit]]]) -> list[Edit]:
        """Appends what `make` returns, atomically. `make` runs under the lock, and sees every earlier edit."""
        if self._database is None:
            raise BotmuxError(tr("there is no database to keep edits in."))
        async with self._database.transaction("edits") as sql:
            known = await _caught_up(sql, self.edits)
            edits = await make(known)
            for number, edit in enumerate(edits, len(known) + 1):
                # The stamp begins with a letter, so that no spreadsheet takes it for a number.
                edit.number, edit.time, edit.stamp = number, time.time(), f"e{number}-{uuid.uuid4().hex[:10]}"
            await _insert(sql, edits)
        with suppress(UnavailableError):
            await self.refresh()
        return edits

    async def _notify(self) -> None:
        async with self._notifying:
            edits = self.edits
            for follower in [follower for follower, seen in self._followers.items() if seen is not edits]:
                self._followers[follower] = edits
                try:
                    await follower.follow(edits)
                except asyncio.CancelledError:  # The caller has gone. The next refresh will apply the edit.
                    self._followers[follower] = []
                    raise
                except Exception:  # One release's fault must not hold the others back.
                    _log.exception("the edits could not be applied")


def undone_numbers(edits: Sequence[Edit]) -> set[int]:
    """The numbers of the edits that are undone. An undo that was itself undone does not count."""
    undone: set[int] = set()
    for edit in reversed(edits):
        if edit.undoes and edit.number not in undone:
            undone.add(edit.undoes)
    return undone


def edits_to_json(edits: Iterable[Edit]) -> list[dict[str, Any]]:
    """For storing in a release. It leaves out the sheet's other columns, which may be private."""
    found = [MessageToDict(edit) for edit in sorted(edits, key=lambda edit: edit.number)]
    for entry in (edit.get(side, {}) for edit in found for side in ("before", "after")):
        entry.pop("otherColumns", None)
    return found


def edits_from_json(edits: Iterable[dict[str, Any]]) -> list[Edit]:
    return [ParseDict(edit, Edit(), ignore_unknown_fields=True) for edit in edits]


async def open_log(database: Database) -> EditLog:
    await migrate(database, SCHEMA)
    log = EditLog(database)
    await log.read()
    return log


def has_database(location: Location) -> bool:
    return bool(location.database_url) or location.has_file


async def adopt_local_edits(location: Location, database: Database) -> None:
    """Copies SQLite's edits into an empty PostgreSQL, so that moving there does not bring old answers back."""
    await take_over(location, database, SCHEMA, ("number", "edit"))


async def read_edits(location: Location) -> Sequence[Edit]:
    """Reads the edits, without creating a database if there is none."""
    if not has_database(location):
        return ()
    async with open_database(location) as database:
        await adopt_local_edits(location, database)
        return (await open_log(database)).edits
