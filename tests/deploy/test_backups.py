"""Backs up the stores of a running server with the commands of docs/operations.md, loses them, and restores them."""

from contextlib import contextmanager

from deploy.manual import Shell, blocks
from servers import Valkey, running
from support import botmux, eventually, serving, write_files

from botmux.client import Client

TASKS = """
tasks:
  book_table:
    examples: [I want to book a table, reserve a table for me, can I book a table]
    slots:
      day: {type: choice, values: [Friday, Saturday], ask: "Which day?"}
      seat: {type: choice, values: [inside, outside], ask: "Inside or outside?"}
    reply: Booked {seat} on {day}.
"""


@contextmanager
def talking(bot, environment):
    with serving(bot, "--no-build", env=environment) as server, Client(server.address) as client:
        yield client


def check_round_trip(shell, environment, back_up, lose_and_restore):
    bot = write_files(shell.folder / "mybot", {"tasks.yaml": TASKS})
    assert botmux("build", bot).returncode == 0

    def logged():
        return botmux("diff", bot, bot, env=environment).stdout

    with talking(bot, environment) as client:
        client.ask("I want to book a table", session_id="one")
        assert "Inside or outside?" in client.ask("Friday", session_id="one").text
        before = eventually(logged)
        back_up()
    lose_and_restore()
    assert logged() == before
    with talking(bot, environment) as client:
        assert client.ask("outside", session_id="one").text == "Booked outside on Friday."


def test_sqlite(tmp_path):
    shell, (back_up, restore) = Shell(tmp_path), blocks("SQLite")

    def lose_and_restore():
        for file in (tmp_path / "mybot/.botmux").glob("*.db*"):
            file.unlink()
        shell(restore)
        assert {file.stat().st_mode & 0o077 for file in (tmp_path / "mybot/.botmux").glob("*.db")} == {0}

    check_round_trip(shell, {}, lambda: shell(back_up), lose_and_restore)


def test_postgresql_and_valkey(tmp_path, postgres):
    back_up, restore = map("".join, zip(blocks("PostgreSQL"), blocks("Valkey"), strict=True))
    with running(Valkey) as valkey:
        environment = {"BOTMUX_DATABASE_URL": postgres.new_database(), "BOTMUX_SESSIONS_URL": valkey.url}
        shell = Shell(tmp_path, NEW_DATABASE_URL=postgres.new_database(), VALKEY_DIR=str(valkey.folder), **environment)
        shell.add_to_path("initdb", "valkey-cli")

        def lose_and_restore():
            valkey.ask("flushall")
            with valkey.down():
                shell(restore)
            # What was restored must outlast another restart.
            with valkey.down():
                environment["BOTMUX_DATABASE_URL"] = shell.environment["NEW_DATABASE_URL"]

        check_round_trip(shell, environment, lambda: shell(back_up), lose_and_restore)
