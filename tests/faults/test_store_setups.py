"""The stores as they are set up in production: with TLS, behind PgBouncer, and on Redis itself."""

import asyncio
import math
import shutil
import socket
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
import trustme
from servers import Postgres, Server, Valkey, all_bytes, environment_of, program, running
from support import ROOT, TINY_FAQ, botmux, free_port, serving

from botmux.client import Client
from botmux.content.editing.log import open_log
from botmux.errors import BotmuxError
from botmux.router.actions.ledger import Entry
from botmux.router.handoff.inbox import take
from botmux.router.handoff.outbox import receive
from botmux.router.handoff.tables import Record
from botmux.router.handoff.transfer import waiting
from botmux.router.log.turns import LogPolicy
from botmux.router.sessions.owner import Owner
from botmux.router.stores import open_stores
from botmux.runtime.stores.location import Location
from botmux.v1.content_pb2 import Edit
from botmux.v1.session_pb2 import Session

DEBIAN = ROOT / ".tools/faults/debian"
SECRET = "only Anne said this"


def certify(server):
    """A certificate for the address alone, and an authority that has nothing to do with it."""
    authority = trustme.CA()
    issued = authority.issue_cert("127.0.0.1")
    files = {"ca": authority.cert_pem, "cert": issued.cert_chain_pems[0], "key": issued.private_key_pem}
    for name, pem in (files | {"stranger": trustme.CA().cert_pem}).items():
        pem.write_to_path(path := server.folder / name)
        path.chmod(0o600)
        shutil.chown(path, server.user or path.owner())


class TlsPostgres(Postgres):
    def __init__(self, folder):
        super().__init__(folder)
        certify(self)
        (folder / "data/pg_hba.conf").write_text("hostssl all all 127.0.0.1/32 trust\n")

    def command(self):
        files = f"--ssl_cert_file={self.folder}/cert", f"--ssl_key_file={self.folder}/key"
        return [*super().command(), "--ssl=on", *files]


class TlsValkey(Valkey):
    def __init__(self, folder):
        super().__init__(folder)
        certify(self)
        self.tls_port = free_port()
        self.url = f"valkeys://127.0.0.1:{self.tls_port}"

    def command(self):
        files = "--tls-cert-file", "cert", "--tls-key-file", "key", "--tls-auth-clients", "no"
        return [*super().command(), "--tls-port", str(self.tls_port), *files]


class Redis(Valkey):
    def __init__(self, folder):
        super().__init__(folder)
        self.kind = "redis"

    def command(self):
        return [*super().command(), "--save", "3600 1", "--rdbcompression", "no"]


class PgBouncer(Server):
    user = Postgres.user

    def __init__(self, postgres, settings, folder):
        super().__init__(folder)
        shutil.chown(folder, self.user or folder.owner())
        (folder / "users").write_text('"botmux" "pass/word"\n')
        own = f"listen_addr = 127.0.0.1\nlisten_port = {self.port}\nunix_socket_dir =\nauth_file = users\n{settings}"
        (folder / "ini").write_text(f"[databases]\n* = host=127.0.0.1 port={postgres.port}\n[pgbouncer]\n{own}\n")
        self.url = f"postgresql://botmux:pass%2Fword@127.0.0.1:{self.port}/{postgres.new_database().split('/')[-1]}"

    def command(self):
        libraries = ":".join(map(str, DEBIAN.glob("usr/lib/*-linux-gnu")))
        return ["env", f"LD_LIBRARY_PATH={libraries}", program("pgbouncer") or DEBIAN / "usr/sbin/pgbouncer", "ini"]

    def is_ready(self):
        assert self.process.poll() is None, "PgBouncer did not start. Run: make .tools/faults"
        with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
            return True


@pytest.fixture(scope="module")
def tls_postgres():
    with running(TlsPostgres) as server:
        yield server


@pytest.fixture(scope="module")
def tls_valkey():
    with running(TlsValkey) as server:
        yield server


async def _work(location):
    async with open_stores(location, LogPolicy(1)) as one, open_stores(location, LogPolicy(1)) as two:
        logs = [await open_log(stores.database) for stores in (one, two)]

        async def deletion(_):
            return [Edit(bot="faq", id="park")]

        await asyncio.gather(*(logs[n % 2].append(deletion) for n in range(20)))
        assert [edit.number for edit in await logs[0].read()] == list(range(1, 21))
        owner = Owner.of("web", "anne")
        session = Session(lifetime_seconds=60, caller="web", user=owner.user, subject=SECRET, handoff_key="k")
        saves = await asyncio.gather(*(stores.sessions.save("s", session, 0) for stores in (one, two)))
        assert (sum(saves), len(await waiting(two))) == (1, 1)
        await asyncio.gather(*(two.ledger.begin(Entry(str(n), "s", "task", "cancel", {}), session) for n in range(20)))
        record = Record("k", "s", "web", await one.pseudonyms.of(owner.user), "", "en", "requested", 1, 0, 0)
        async with one.handoffs.opening(replace(record, due_at=math.inf), None):
            received = asyncio.create_task(receive(two, "s", owner, wait_seconds=60))
        await take(one, "k", "ann")
        assert len(await received) == 1
        await one.sweep()
        assert len(await one.ledger.entries(True)) == 20
        cleared = await one.forget.user("anne", None)
        assert (await two.ledger.entries(True), await waiting(two)) == ([], [])
        return cleared


def work(location):
    """Two routers' stores at once: migrations, locks, compare-and-set, a scan, a wait and forgetting."""
    with TemporaryDirectory() as folder:
        return asyncio.run(_work(replace(location, folder=Path(folder))))


def test_a_router_serves_with_both_stores_behind_verified_tls(tiny_folder, tmp_path, tls_postgres, tls_valkey):
    database = f"{tls_postgres.new_database()}?sslmode=verify-full&sslrootcert={tls_postgres.folder}/ca"
    location = Location(None, f"{tls_valkey.url}?ssl_ca_certs={tls_valkey.folder}/ca", database)
    work(location)
    with serving(tiny_folder, "--state", tmp_path, env=environment_of(location)) as server:
        with Client(server.address) as client:
            asked = [client.ask(TINY_FAQ["postage"][0], session_id="t", request_id="r") for _ in range(2)]
        assert (asked[0].text, asked[0].turn_id) == ("We do.", asked[1].turn_id)


@pytest.mark.parametrize(
    "options",
    [
        "sslmode=require&connect_timeout=10&keepalives=1&keepalives_idle=30&application_name=botmux",
        "sslmode=require&channel_binding=require&sslrootcert=FOLDER/ca",
        "channel_binding=prefer&gssencmode=disable&options=-c%20search_path%3Dpublic",
    ],
)
def test_the_options_of_libpq_work(tls_postgres, options):
    work(Location(database_url=f"{tls_postgres.new_database()}?{options}".replace("FOLDER", str(tls_postgres.folder))))


@pytest.mark.parametrize("options", ["sslmode=verify-full", "sslrootcert=system"])
def test_with_no_authority_of_its_own_the_system_s_are_trusted(tls_postgres, monkeypatch, options):
    monkeypatch.setenv("SSL_CERT_FILE", str(tls_postgres.folder / "ca"))
    work(Location(database_url=f"{tls_postgres.new_database()}?{options}"))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("?", "?sslmode=verify-full", "certificate is not trusted"),
        ("?", "?sslmode=require&channel_binding=require", "certificate is not trusted"),
        ("?", "?sslmode=verify-ca&sslrootcert=FOLDER/stranger", "certificate is not trusted"),
        ("127.0.0.1:PORT/postgres?", "localhost:PORT/postgres?sslmode=verify-full&sslrootcert=FOLDER/ca", "mismatch"),
        ("?", "?sslmode=verify-full&sslrootcert=FOLDER/none", "file that sslrootcert names"),
        ("?", "?sslmode=disable", "no encryption"),
        ("?", "?sslmode=always", "sslmode is one of"),
        ("?", "?connect_timeout=soon", "connect_timeout"),
        ("?", "?sslmode=require&colour=red", '"colour"'),
        ("postgres?", "nowhere?sslmode=require", '"nowhere" does not exist'),
        ("hunter2", "hunter2/x", "Percent-encode"),
    ],
)
def test_a_database_url_that_cannot_work_names_the_cause_and_no_password(tls_postgres, old, new, cause):
    url = "postgresql://botmux:hunter2@127.0.0.1:PORT/postgres?".replace(old, new)
    url = url.replace("FOLDER", str(tls_postgres.folder)).replace("PORT", str(tls_postgres.port))
    with pytest.raises(BotmuxError, match=cause) as refused:
        work(Location(database_url=url))
    assert "hunter2" not in str(refused.value)


def test_a_database_with_no_tls_is_refused_where_tls_is_required(postgres):
    with pytest.raises(BotmuxError, match="does not offer TLS"):
        work(Location(database_url=f"{postgres.new_database()}?sslmode=require"))


@pytest.mark.parametrize(("options", "cause"), [("", "certificate is not trusted"), ("?colour=red", "'colour'")])
def test_a_sessions_url_that_cannot_work_names_the_cause(tls_valkey, tmp_path, options, cause):
    done = botmux("handoffs", tmp_path, "--state", tmp_path, env={"BOTMUX_SESSIONS_URL": tls_valkey.url + options})
    assert (done.returncode, cause in done.stderr, "Traceback" in done.stderr) == (2, True, False), done.stderr


@pytest.mark.parametrize("settings", ["", "pool_mode = transaction\ndefault_pool_size = 2"])
def test_pgbouncer_at_its_defaults_and_in_transaction_mode(postgres, settings):
    with running(partial(PgBouncer, postgres, settings)) as pooler:
        work(Location(database_url=pooler.url))


def test_redis_itself_keeps_sessions_through_a_crash_and_nothing_of_a_forgotten_one():
    async def subject(url, new=""):
        async with open_stores(Location(sessions_url=url)) as stores:
            if new:
                await stores.sessions.save("kept", Session(lifetime_seconds=600, subject=new), 0)
            return (await stores.sessions.load("kept")).session.subject

    with running(Redis) as redis:
        assert "valkey" not in redis.ask("info", "server"), "this is Valkey. Run: make .tools/faults"
        asyncio.run(subject(redis.url, "Bob's"))
        assert work(Location(sessions_url=redis.url))
        assert (b"Bob's" in all_bytes(redis.folder), SECRET.encode() in all_bytes(redis.folder)) == (True, False)
        with redis.down():
            assert (redis.folder / "dump.rdb").exists()
        assert asyncio.run(subject(redis.url)) == "Bob's"


def test_a_server_that_keeps_its_admin_commands_to_itself_is_not_claimed_to_be_clear():
    with running(Valkey) as valkey:
        valkey.ask("acl", "setuser", "default", "-@admin")
        assert not work(Location(sessions_url=valkey.url))
