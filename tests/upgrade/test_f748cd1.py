"""Opens what commit f748cd1 stored. make_fixture.py tells its story."""

import json
import shutil
import tarfile
import threading
from contextlib import closing, contextmanager, suppress
from datetime import date, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
import redis
from servers import environment_of
from support import Talk, botmux, eventually, serving, write_files

from botmux.building.migration.recovery import recover_content
from botmux.building.reading import read_folder
from botmux.cli.remote import admin_call
from botmux.client import Client
from botmux.content.files.folder import BotFolder
from botmux.content.settings.bot import Settings
from botmux.errors import BotmuxError
from botmux.router.log.turns import FEEDBACK_OF_TURN
from botmux.runtime.release.manifest import Manifest
from botmux.runtime.release.store import ReleaseStore
from botmux.v1.answer_pb2 import OUTCOME_HANDOFF
from botmux.v1.content_pb2 import ListEditsRequest
from botmux.v1.content_pb2_grpc import ContentServiceStub
from botmux.v1.reports_pb2 import GetReportRequest
from botmux.v1.reports_pb2_grpc import ReportServiceStub
from botmux.v1.rollout_pb2 import (
    CANARY_STATE_RUNNING,
    CanaryPlan,
    ListCanariesRequest,
    StartCanaryRequest,
    UseReleaseRequest,
)
from botmux.v1.rollout_pb2_grpc import RolloutServiceStub
from botmux.v1.router_pb2 import RATING_DOWN

HOURS = "When is the shop open?"


class Old:
    def __init__(self, folder):
        with tarfile.open(Path(__file__).with_name("f748cd1.tar.xz")) as archive:
            archive.extractall(folder, filter="data")
        self.folder, self.bot, self.store = folder, folder / "bot", ReleaseStore(folder / "bot")
        self.ids = json.loads((folder / "releases.json").read_text())

    def recovered(self, role, out):
        out.mkdir()
        recover_content(self.store.folder_of(self.ids[role]), self.bot, out, print)
        return read_folder(BotFolder(out, print, "recovered"), tuple)


@pytest.fixture
def old(tmp_path):
    return Old(tmp_path)


@pytest.fixture(scope="module")
def upgraded(tmp_path_factory):
    """The canary is rebuilt from the folder, which is its own. After an edit, a server's start recovers the others."""
    old = Old(tmp_path_factory.mktemp("old"))
    order = [release.id for release in old.store.all()]
    done = botmux("upgrade", old.bot, "--release", old.ids["canary"])
    assert (done.returncode, "warning" in done.stderr) == (0, False), done.stderr
    write_files(old.bot, {"faq.csv": f"question,answer\n{HOURS},A draft.\n"})
    with serving(old.bot) as server, Client(server.address) as client:
        assert client.ask(HOURS).text == "Nine to five."
    assert [release.id for release in old.store.all()] == order
    return old


@pytest.fixture
def stores(upgraded, location, request):
    if not location.database_url:
        shutil.copytree(upgraded.folder / "sqlite", location.folder)
        return location
    postgres = request.getfixturevalue("postgres")
    dump = shutil.copy(upgraded.folder / "postgres.sql", postgres.folder)
    loaded = postgres.run(postgres.bin / "psql", "-v", "ON_ERROR_STOP=1", "-f", dump, location.database_url)
    assert loaded.returncode == 0, loaded.stderr
    with redis.from_url(location.sessions_url) as client:
        for key, fields in json.loads((upgraded.folder / "valkey.json").read_text()).items():
            client.hset(key, mapping={name: bytes.fromhex(value) for name, value in fields.items()})
    return location


@contextmanager
def backend():
    """Yields the idempotency keys that it gets. The port is the release's, so tests take turns with it."""
    keys = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            keys.append(self.headers["Idempotency-Key"])
            self.rfile.read(int(self.headers["Content-Length"]))
            self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Type: application/json\r\n\r\n{}")

    def bind():
        with suppress(OSError):
            return HTTPServer(("127.0.0.1", 19748), Handler)

    with eventually(bind) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield keys
        finally:
            server.shutdown()


def test_everything_is_found_and_what_was_live_stays_live(upgraded, stores):
    ids, options = upgraded.ids, ("--state", stores.folder, "--log-days", 100_000)
    with closing(Talk(upgraded.store.current(), location=stores)) as talk:
        opened = talk.assistant.conversations.stores
        [unknown] = talk.runner.run(opened.ledger.entries())
        assert (unknown.name, unknown.status, unknown.slots) == ("cancel_order", "unknown", {"order": "FL20481"})
        rated = f"SELECT text, reply, release, rating FROM turns JOIN feedback ON {FEEDBACK_OF_TURN}"
        assert talk.runner.run(opened.database.run(rated)) == [(HOURS, "Nine to five.", ids["current"], RATING_DOWN)]
        assert talk.runner.run(opened.database.run("SELECT count(*) FROM turns")) == [(5,)]
        [(turn_id, logged_at)] = talk.runner.run(opened.database.run("SELECT turn_id, at FROM feedback"))

    with serving(upgraded.bot, *options, env=environment_of(stores)) as server, Client(server.address) as client:

        def rollout(method, request):
            return admin_call(server.address, RolloutServiceStub, method, request)

        def counted_report():
            whole = GetReportRequest(scope={"last_day": str(date.fromtimestamp(logged_at) + timedelta(1))})
            return not (report := admin_call(server.address, ReportServiceStub, "GetReport", whole)).counting and report

        assert [(one.name, one.disliked) for one in eventually(counted_report).most_disliked] == [(HOURS, 1)]
        assert client.ask(HOURS, session_id="asked", request_id="first").turn_id == turn_id
        for question, answer in {
            HOURS: "Nine to five.",
            "Is there a bike rack?": "By the door.",
            "Can you gift-wrap it?": "Yes, for free.",
            "How long does delivery take?": "Two days.",
            "What is the price of the Dawn Light?": "Aurora Lamp costs $49.",
            "who won the cup": "No idea.",
        }.items():
            assert client.ask(question, session_id="customer").text == answer
        assert client.ask("tell me a joke").text in ("Watt?", "I am not very bright.")
        assert "dry cloth" in client.ask("What should I wipe the shade of the Aurora Lamp with?").text
        assert "Use the link" not in client.ask("How do I reset my password?").text
        edits = admin_call(server.address, ContentServiceStub, "ListEdits", ListEditsRequest(bot="faq")).edits
        assert [(edit.id, edit.author) for edit in edits[:3]] == [
            ("password", "cy"),
            ("delivery", "bo"),
            ("gifts", "ann"),
        ]
        assert list(edits[1].before.answers) == ["Three days."]

        assert client.ask("13800138000", session_id="open").text == "We will call 13800138000 about the Birch Lamp."
        with backend() as keys:
            assert client.ask("yes", session_id="unknown").text == "Order FL20481 is cancelled."
        assert keys == [unknown.key]
        assert client.ask(HOURS, session_id="person").outcome == OUTCOME_HANDOFF
        assert client.release("person")

        [canary] = rollout("ListCanaries", ListCanariesRequest()).canaries
        assert (canary.state, canary.plan.release) == (CANARY_STATE_RUNNING, ids["canary"])
        rollout("StartCanary", StartCanaryRequest(plan=CanaryPlan(release=ids["canary"], weight=1)))
        assert client.ask(HOURS).text == "Seven to seven."
        try:
            rollout("UseRelease", UseReleaseRequest(release=ids["rolled back"]))
            eventually(lambda: client.ask(HOURS).text == "Eight to six.")
        finally:
            upgraded.store.make_current(ids["current"])


def test_a_rebuilt_release_takes_new_defaults_and_leaves_the_old_build_for_old_replicas(upgraded):
    for release in upgraded.store.all():
        assert release.manifest.is_fresh
        assert release.manifest.settings.max_risk == Settings().max_risk
        assert Manifest.read(release.root).format == 1


def test_a_server_that_cannot_build_says_what_to_run(old):
    done = botmux("serve", old.bot, "--no-build", "--port", 0)
    assert done.returncode == 2
    assert "botmux upgrade" in done.stderr
    assert "botmux-build image" in done.stderr


def test_recovered_content_is_what_the_files_held(old, tmp_path):
    readings = read_folder(BotFolder(old.bot, print), tuple), old.recovered("canary", tmp_path / "out")

    def held(read):
        bots = {name: source.content for name, source in read.sources.items()}
        facts = bots["kg"].facts
        return {
            "entries": [dict(bots[name].sheet.entries) for name in ("faq", "chitchat")],
            "facts": {(facts.names[s], facts.relations[r], facts.names[o]) for s, r, o in facts.triples},
            "aliases": {facts.names[node]: aliases for node, aliases in facts.aliases.items()},
            "graph examples": [(example.question, example.answer) for example in bots["kg"].examples],
            "task examples": bots["task"].examples,
            "passages": bots["reader"].passages,
            "out of scope": read.out_of_scope,
            "settings": read.settings.model_dump(exclude={"languages": True, "kg": {"sheets"}}),
        }

    assert held(readings[1]) == held(readings[0])


def test_a_setting_at_its_old_default_is_recovered_only_if_the_operator_wrote_it(old, tmp_path):
    assert "max_risk" not in old.recovered("current", tmp_path / "unset").settings.model_fields_set
    write_files(old.bot, {"bot.yaml": "max_risk: 0.1"})
    assert "max_risk" not in old.recovered("current", tmp_path / "edited").settings.model_fields_set
    write_files(old.bot, {"bot.yaml": "max_risk: 0.65"})
    assert "max_risk" in old.recovered("current", tmp_path / "set").settings.model_fields_set


def test_nothing_is_recovered_from_a_damaged_part(old, tmp_path):
    write_files(old.store.folder_of(old.ids["current"]), {"faq/entries.json": "{}"})
    with pytest.raises(BotmuxError, match=r"faq/entries\.json is damaged"):
        old.recovered("current", tmp_path / "out")
