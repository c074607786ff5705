import asyncio
import io
from dataclasses import replace

import pytest

from botmux.cli.main import main
from botmux.content.editing.log import open_log, read_edits
from botmux.errors import BotmuxError, UnavailableError
from botmux.router.actions.ledger import KEPT_SECONDS, Entry
from botmux.runtime.stores.database import Schema, migrate
from botmux.v1.content_pb2 import Edit
from botmux.v1.session_pb2 import Session

FIRST = "CREATE TABLE lamps (name TEXT); INSERT INTO lamps VALUES ('Birch')"
SECOND = "ALTER TABLE lamps ADD COLUMN watts BIGINT; UPDATE lamps SET watts = 9"


def test_migrations_run_once_in_order_and_keep_the_rows_whoever_starts_first(opened):
    databases = [opened.stores().database for _ in range(3)]
    for steps in ([FIRST], [FIRST, SECOND]):
        opened.together(*(migrate(database, Schema("lamps", steps)) for database in databases))
    assert opened.run(databases[0].run("SELECT * FROM lamps")) == [("Birch", 9)]


def test_an_older_replica_starts_after_a_migration_that_only_adds_and_not_after_another(opened):
    database = opened.stores().database
    for steps in ([FIRST, SECOND], [FIRST], [FIRST, SECOND]):
        opened.run(migrate(database, Schema("lamps", steps)))
    opened.run(migrate(database, Schema("lamps", [FIRST, SECOND, "ALTER TABLE lamps DROP name"], compatible_from=3)))
    with pytest.raises(BotmuxError, match="newer botmux"):
        opened.run(migrate(database, Schema("lamps", [FIRST, SECOND])))


def test_a_migration_that_fails_changes_nothing(opened):
    database = opened.stores().database
    opened.run(migrate(database, Schema("lamps", [FIRST])))
    with pytest.raises(Exception, match="nowhere"):
        opened.run(migrate(database, Schema("lamps", [FIRST, SECOND + "; DELETE FROM nowhere"])))
    assert opened.run(database.run("SELECT * FROM lamps")) == [("Birch",)]


def test_transactions_with_one_lock_lose_no_update_and_a_cancelled_one_leaves_nothing(opened):
    databases = [opened.stores().database for _ in range(2)]
    opened.run(migrate(databases[0], Schema("lamps", [FIRST, SECOND])))

    async def add_one(database, pause):
        async with database.transaction("lamps") as sql:
            [(watts,)] = await sql.run("SELECT watts FROM lamps")
            await sql.run("UPDATE lamps SET watts = $1", watts + 1)
            await pause()

    async def give_up():
        asyncio.current_task().cancel()
        await asyncio.sleep(1)

    with pytest.raises(asyncio.CancelledError):
        opened.run(add_one(databases[0], give_up))
    opened.together(*(add_one(databases[n % 2], lambda: asyncio.sleep(0)) for n in range(12)))
    assert opened.run(databases[1].run("SELECT watts FROM lamps")) == [(21,)]


def test_the_ledger_gives_a_done_action_s_result_and_keeps_open_failures_for_ever(opened):
    ledger, claimed = opened.stores().ledger, Session(busy_until=opened.now + 5)
    for key, status in (("a", "done"), ("b", "failed"), ("c", "rejected")):
        assert opened.run(ledger.begin(Entry(key, "s", "task", "cancel", {"order": "KD\0'; --"}), claimed)) is None
        opened.run(ledger.finish(key, status, "HTTP\0", b"\0result"))
    assert opened.run(ledger.begin(Entry("a", "s", "task", "cancel", {}), claimed)) == b"\0result"
    opened.now += KEPT_SECONDS + 1
    opened.run(ledger.sweep())
    [left] = opened.run(ledger.entries(True))
    assert (left.key, left.slots, opened.run(ledger.entries())) == ("b", {"order": "KD\0'; --"}, [left])
    assert opened.run(ledger.resolve("b"))
    assert not opened.run(ledger.entries())


def test_postgres_starts_with_the_edits_of_the_file_and_takes_them_only_once(elsewhere, opened_real):
    async def deletion(_):
        return [Edit(bot="faq", id="park")]

    local = elsewhere.run(open_log(elsewhere.stores().database))
    first = elsewhere.run(local.append(deletion))
    opened_real.location = replace(opened_real.location, folder=elsewhere.location.folder)
    assert opened_real.run(open_log(opened_real.stores().database)).edits == first
    elsewhere.run(local.append(deletion))
    assert opened_real.run(read_edits(opened_real.location)) == first


def test_postgres_starts_with_the_accounts_of_the_file_and_a_removed_one_stays_removed(
    elsewhere, real_location, monkeypatch, capsys
):
    def accounts(command, *more):
        capsys.readouterr()
        assert main(["accounts", command, str(folder), *more, f"--state={folder}"]) == 0
        return capsys.readouterr().out

    (folder := elsewhere.location.folder).mkdir()
    monkeypatch.setattr("sys.stdin", io.StringIO("correct horse battery"))
    accounts("add", "Wang", "admin")
    monkeypatch.setenv("BOTMUX_DATABASE_URL", real_location.database_url)
    assert "admin   Wang" in accounts("list")
    accounts("remove", "Wang")
    assert "Wang" not in accounts("list")


def test_postgres_is_used_again_after_a_crash(opened_real, postgres):
    database = opened_real.stores().database
    with postgres.down():
        for _ in range(2):
            with pytest.raises(UnavailableError):
                opened_real.run(database.run("SELECT 1"))
    assert opened_real.run(database.run("SELECT 1")) == [(1,)]
