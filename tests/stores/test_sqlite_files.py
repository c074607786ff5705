import asyncio
import sqlite3
from contextlib import closing, contextmanager

import pytest

from botmux.content.editing.log import open_log
from botmux.errors import UnavailableError
from botmux.router.sessions import sqlite as sessions_file
from botmux.runtime.stores import sqlite as database_file
from botmux.v1.content_pb2 import Edit
from botmux.v1.session_pb2 import Session

SESSION = Session(lifetime_seconds=60)


@contextmanager
def locked(path):
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.execute("BEGIN EXCLUSIVE")
        yield


def calls(stores, name):
    """A write and a read."""
    if name == "sessions.db":
        return lambda: stores.sessions.save("s", SESSION, 0), lambda: stores.sessions.load("s")
    return lambda: stores.database.run("DELETE FROM turns"), lambda: stores.database.run("SELECT 1 FROM turns")


@pytest.mark.parametrize("name", ["sessions.db", "botmux.db"])
def test_writes_wait_for_a_lock_while_reads_go_on(elsewhere, monkeypatch, name):
    for module in (sessions_file, database_file):
        monkeypatch.setattr(module, "_LOCK_SECONDS", 600)
    write, read = calls(elsewhere.stores(), name)

    async def story():
        with locked(elsewhere.location.folder / name):
            writes = [asyncio.create_task(write()) for _ in range(8)]
            for _ in range(8):
                await asyncio.sleep(0)
                await read()
            assert not any(one.done() for one in writes)
        await asyncio.gather(*writes)

    elsewhere.run(story())


@pytest.mark.parametrize("name", ["sessions.db", "botmux.db"])
def test_nobody_waits_for_a_lock_that_has_outlasted_one_wait(elsewhere, monkeypatch, name):
    for module in (sessions_file, database_file):
        monkeypatch.setattr(module, "_LOCK_SECONDS", 0.05)
    write, _ = calls(elsewhere.stores(), name)
    with locked(elsewhere.location.folder / name):
        with pytest.raises(UnavailableError, match=f"{name} failed: database is locked"):
            elsewhere.run(write())
        with monkeypatch.context() as patch:
            patch.setattr(asyncio, "sleep", lambda _: pytest.fail("it waited"))
            with pytest.raises(UnavailableError):
                elsewhere.run(write())
    elsewhere.run(write())


@pytest.mark.parametrize("gone", ["", "-wal"])
@pytest.mark.parametrize("replaced", [False, True])
def test_no_write_is_acknowledged_once_its_file_has_gone(elsewhere, gone, replaced):
    stores, folder = elsewhere.stores(), elsewhere.location.folder
    edits = elsewhere.run(open_log(stores.database))

    async def deletion(_):
        return [Edit(bot="faq", id="park")]

    for name in ("botmux.db", "sessions.db"):
        (path := folder / (name + gone)).unlink()
        if replaced:
            path.touch()
    for write in (edits.append(deletion), stores.ledger.resolve("key"), stores.sessions.save("s", SESSION, 0)):
        with pytest.raises(UnavailableError, match="deleted or replaced"):
            elsewhere.run(write)
    assert not elsewhere.run(edits.read())
