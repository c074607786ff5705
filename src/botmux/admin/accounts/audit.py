"""The record of who changed what."""

import asyncio
import logging
import time
import uuid
from collections import deque
from collections.abc import Callable
from contextlib import suppress

from botmux.errors import InvalidRequestError, UnavailableError
from botmux.messages import tr
from botmux.runtime.stores.database import Database, Row, Schema, migrate, storable
from botmux.runtime.stores.location import Location, open_database
from botmux.v1 import accounts_pb2 as pb

SCHEMA = Schema(
    "audit",
    [
        """CREATE TABLE audit (
            id TEXT PRIMARY KEY, time DOUBLE PRECISION NOT NULL, name TEXT NOT NULL, action TEXT NOT NULL,
            subject TEXT NOT NULL, failed BIGINT NOT NULL);
        CREATE INDEX audit_by_time ON audit (time);
        CREATE INDEX audit_by_name ON audit (name, time)"""
    ],
)
KEPT_DAYS = 400
_COLUMNS = "time, name, action, subject, failed"
_PAGE, _MAX_PAGE = 50, 500
_MAX_SUBJECT = 300
_MAX_UNWRITTEN = 10_000
_WRITE_SECONDS = 2
_log = logging.getLogger(__name__)


class AuditLog:
    def __init__(self, database: Database, clock: Callable[[], float] = time.time) -> None:
        self._database, self._clock = database, clock
        self._unwritten: deque[Row] = deque(maxlen=_MAX_UNWRITTEN)

    async def add(self, name: str, action: str, subject: str = "", failed: bool = False) -> None:
        """If the database is down the record waits for `flush`, so that a rollback never does."""
        subject = storable(subject[:_MAX_SUBJECT] + "…" * (len(subject) > _MAX_SUBJECT))
        row = uuid.uuid4().hex, self._clock(), name, action, subject, int(failed)
        try:
            await asyncio.wait_for(self._write(row), _WRITE_SECONDS)
        except (UnavailableError, TimeoutError):
            _log.warning("the database did not take the record that %r did %s", name, action)
            self._unwritten.append(row)

    async def flush(self) -> None:
        while self._unwritten:
            await self._write(row := self._unwritten[0])
            with suppress(ValueError):
                self._unwritten.remove(row)

    async def sweep(self) -> None:
        await self._database.run("DELETE FROM audit WHERE time < $1", self._clock() - 86_400 * KEPT_DAYS)

    async def page(self, request: pb.ListAuditRecordsRequest) -> pb.ListAuditRecordsResponse:
        if request.limit > _MAX_PAGE:
            raise InvalidRequestError(tr("limit is over {limit}", limit=_MAX_PAGE))
        where, values = ("WHERE name = $1", [storable(request.name)]) if request.HasField("name") else ("", [])
        rows = await self._database.run(
            f"SELECT {_COLUMNS} FROM audit {where} ORDER BY time DESC, id"
            f" LIMIT {request.limit or _PAGE} OFFSET {request.offset}",
            *values,
        )
        counts = {row[0]: row[1] for row in await self._database.run("SELECT name, COUNT(*) FROM audit GROUP BY name")}
        total = counts.get(request.name, 0) if values else sum(counts.values())
        response = pb.ListAuditRecordsResponse(total=total, names=sorted(counts))
        for at, name, action, subject, failed in rows:
            response.records.add(time=at, name=name, action=action, subject=subject, failed=bool(failed))
        return response

    async def _write(self, row: Row) -> None:
        statement = f"INSERT INTO audit (id, {_COLUMNS}) VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT (id) DO NOTHING"
        await self._database.run(statement, *row)


async def open_audit_log(database: Database, clock: Callable[[], float] = time.time) -> AuditLog:
    await migrate(database, SCHEMA)
    return AuditLog(database, clock)


def record_at(location: Location, name: str, action: str, subject: str) -> None:
    """For a process that has no database open. What it did stands, even if this cannot be recorded."""

    async def record() -> None:
        async with open_database(location) as database:
            await (await open_audit_log(database)).add(name, action, subject)

    try:
        asyncio.run(record())
    except UnavailableError:
        _log.warning("the database did not take the record that %r did %s", name, action)
