"""One router on its SQLite files, while those are locked, deleted and searched, and while it is killed."""

import json
import sqlite3
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import httpx
import pytest
from servers import all_bytes
from support import TINY_FAQ, botmux, built, eventually, faq_sheet, serving

from botmux.client import Client, Outcome

QUESTION, ANSWER = TINY_FAQ["postage"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("embedded")
    built(root, {"faq.csv": faq_sheet(TINY_FAQ), "bot.yaml": "router: {offer_person: true}"})
    return root


@pytest.fixture
def router(folder, tmp_path):
    with serving(folder, "--state", tmp_path) as server, Client(server.address) as server.client:
        yield server


@contextmanager
def opened(path):
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        yield db


@pytest.mark.parametrize("name", ["sessions.db", "botmux.db"])
def test_while_a_file_is_locked_questions_are_answered_and_no_person_is_promised(router, tmp_path, name):
    with opened(tmp_path / name) as db, ThreadPoolExecutor(16) as pool:
        db.execute("BEGIN EXCLUSIVE")
        # One after another, with a wait each, these would outlast the client's deadline.
        assert {reply.text for reply in pool.map(router.client.ask, [QUESTION] * 200)} == {ANSWER}
        assert router.client.ask("let me talk to a person").outcome != Outcome.OUTCOME_HANDOFF
    assert router.client.ask("let me talk to a person").outcome == Outcome.OUTCOME_HANDOFF


def test_an_edit_is_refused_once_the_database_is_deleted(router, tmp_path):
    (tmp_path / "botmux.db").unlink()
    refusal = httpx.post(f"{router.url}/v1/delete_entry", json={"bot": "faq", "id": "postage"})
    assert (refusal.status_code, "deleted or replaced" in refusal.text) == (503, True)
    assert router.client.ask(QUESTION).text == ANSWER


@pytest.mark.parametrize("remote", [False, True])
def test_forgetting_a_user_while_serving_leaves_nothing_on_disk(router, folder, tmp_path, remote):
    said = {"anne": "the zebra crossing parcel", "bob": "一只斑马的包裹"}
    for user, text in said.items():
        sessions = [router.client.ask(text, user_id=user).session_id for _ in range(2)]
    with opened(tmp_path / "botmux.db") as db:
        eventually(lambda: db.execute("SELECT count(*) FROM turns").fetchone() == (4,))
    done = botmux("forget", *([router.address] if remote else [folder, "--state", tmp_path]), "--user", "bob")
    assert done.stdout == "Nothing of that user is left.\n", done.stderr
    on_disk = all_bytes(tmp_path)
    assert [text for text in (*said.values(), *sessions) if text.encode() in on_disk] == [said["anne"]]


def test_kill_9_between_a_hand_off_s_two_writes_leaves_it_listed(router, folder, tmp_path):
    session = uuid.uuid4().hex
    with (
        opened(tmp_path / "botmux.db") as db,
        opened(tmp_path / "sessions.db") as sessions,
        ThreadPoolExecutor() as pool,
    ):
        db.execute("BEGIN EXCLUSIVE")
        pool.submit(router.client.ask, "let me talk to a person", session_id=session)
        eventually(lambda: sessions.execute("SELECT 1 FROM sessions").fetchall())
        router.kill()
        assert not db.execute("SELECT 1 FROM actions").fetchall()
    with serving(folder, "--state", tmp_path) as again:
        listed = json.loads(botmux("handoffs", again.address, "--json").stdout)
        assert (listed["session_id"], listed["transcript"][0]["text"]) == (session, "let me talk to a person")
        assert botmux("handoffs", again.address, "--release", session).stdout == "Released.\n"
        assert botmux("handoffs", again.address).stdout == "No session waits for a person.\n"
