"""Publishing through a real server, over HTTP."""

import os
import re
import shutil
import sys
from base64 import b64decode, b64encode
from pathlib import Path

import httpx
import pytest
from support import ROOT, eventually, serving, write_files

from botmux.admin.publishing.jobs import Publisher, obstacle
from botmux.errors import BotmuxError
from botmux.runtime.release.store import ReleaseStore
from botmux.v1 import console_pb2 as pb

KEY = "an-admin-key-for-tests"


class Console:
    def __init__(self, root, server, http):
        self.root, self.server, self.http = root, server, http

    def post(self, method, **request):
        return self.http.post(f"/v1/{method}", json=request, headers={"Authorization": f"Bearer {KEY}"})

    def call(self, method, **request):
        reply = self.post(method, **request)
        assert reply.is_success, reply.text
        return reply.json()

    def draft(self, files):
        uploads = [{"name": name, "content": b64encode(text.encode()).decode()} for name, text in files.items()]
        return self.call("create_draft", uploads=uploads)["draft"]

    def publish(self, draft, **options):
        assert self.call("publish_draft", id=draft["id"], **options)["draft"]["state"] == "DRAFT_STATE_BUILDING"

        def ended():
            now = self.call("get_draft", id=draft["id"])["draft"]
            return now["state"] != "DRAFT_STATE_BUILDING" and now

        return eventually(ended, 600)

    def state(self):
        files = {path.name: path.read_bytes() for path in self.root.iterdir() if path.is_file()}
        return files, self.call("get_overview")["release"], ReleaseStore(self.root).current_id()


@pytest.fixture(scope="module")
def console(tmp_path_factory, tiny_folder):
    root = shutil.copytree(tiny_folder, tmp_path_factory.mktemp("console") / "bot")
    with (
        serving(root, "--state", root.with_name("state"), env={"BOTMUX_ADMIN_KEY": KEY}) as server,
        httpx.Client(base_url=server.url, timeout=600, trust_env=False) as http,
    ):
        yield Console(root, server, http)


def test_a_sharp_loss_is_published_only_once_confirmed_and_the_old_file_is_kept(console):
    old, new = (console.root / "faq.csv").read_bytes(), "question\tanswer\nWhen is the shop open?\tAt ten.\n"
    draft = console.draft({"faq.tsv": new})
    refusal = console.post("publish_draft", id=draft["id"])
    assert (refusal.status_code, "faq would lose" in refusal.text) == (409, True)
    assert console.call("ask", text="When is the shop open?")["text"] == "Nine to five."

    done = console.publish(draft, confirmed=True)
    assert (done["state"], done["error"]) == ("DRAFT_STATE_PUBLISHED", "")
    assert console.state() == ({"faq.tsv": new.encode()}, done["release"], done["release"])
    assert console.call("ask", text="When is the shop open?")["text"] == "At ten."
    (kept,) = console.call("list_files")["replaced"]
    assert b64decode(console.call("read_file", name="faq.csv", replaced_by=kept["replaced_by"])["content"]) == old
    assert "already published" in console.post("publish_draft", id=draft["id"], confirmed=True).text
    assert "libtorch" not in Path(f"/proc/{console.server.pid}/maps").read_text()


def test_a_build_that_fails_changes_nothing(console):
    before = console.state()
    slot = "{type: choice, from_graph: true, ask: Which}"
    draft = console.draft(
        {"tasks.yaml": f"tasks:\n buy:\n  examples: [buy one]\n  slots: {{item: {slot}}}\n  reply: OK"}
    )
    assert (draft["state"], draft["needs_confirmation"]) == ("DRAFT_STATE_READY", False), draft["error"]
    failed = console.publish(draft)
    assert failed["state"] == "DRAFT_STATE_FAILED"
    assert re.match("tasks.yaml, line 4: .* no such entities", failed["error"])
    assert console.state() == before


def test_a_change_on_disk_is_neither_overwritten_nor_published_unseen(console):
    draft = console.draft({"out_of_scope.txt": "Tell me a joke"})
    write_files(console.root, {"out_of_scope.txt": "Someone else's"})
    before = console.state()
    assert "changed since the preview" in console.publish(draft)["error"]
    assert console.state() == before
    again = console.draft({"out_of_scope.txt": ""})
    assert again["folder_differs"]
    assert console.post("publish_draft", id=again["id"]).status_code == 409
    (console.root / "out_of_scope.txt").unlink()


def test_a_sheet_that_drops_what_was_added_live_needs_confirming(console):
    for name in ("Hello", "Thanks", "Bye"):
        console.call("add_entry", bot="chitchat", entry={"questions": [name], "answers": [f"{name}!"]})
    rows = b64decode(console.call("export_entries", bot="chitchat")["data"]).decode().splitlines()
    (change,) = console.draft({"chitchat.csv": "\n".join(rows[:2])})["changes"]
    assert (change["before"], change["after"], change["sharp_loss"]) == (3, 1, True)


def test_an_invalid_or_unknown_draft_cannot_be_published(console):
    draft = console.draft({"chitchat.csv": "question,answer\nHello,\n"})
    assert draft["state"] == "DRAFT_STATE_INVALID"
    assert "chitchat.csv, row 2" in console.post("publish_draft", id=draft["id"], confirmed=True).text
    assert console.post("publish_draft", id="..").status_code == 404


def test_messages_call_an_upload_by_its_own_name(console):
    content = b64encode(b"question,answer\nHello,\n").decode()
    draft = console.call("create_draft", uploads=[{"name": "faq.csv", "own_name": "客服\\1.csv", "content": content}])
    assert draft["draft"]["error"].startswith("客服\\1.csv, row 2")


def test_every_call_needs_the_admin_key(console):
    for method in pb.DESCRIPTOR.services_by_name["ConsoleService"].methods:
        name = re.sub("(?<!^)(?=[A-Z])", "_", method.name).lower()
        assert console.http.post(f"/v1/{name}", json={}).status_code == 401


def test_every_page_is_served_under_the_policy(console):
    static = ROOT / "src/botmux/admin/console/static"
    names = [path.relative_to(static.parent) for path in static.rglob("*.*") if path.name != "index.html"]
    for name in ("", *names):
        reply = console.http.get(f"/{name}")
        policy = reply.headers["Content-Security-Policy"]
        assert reply.is_success and "frame-ancestors 'none'" in policy and "unsafe" not in policy
        assert not re.search(r"https?://(?!www\.w3\.org/|\w+\.example\.com\b)", reply.text)
    assert console.http.get(f"/{name}", headers={"If-None-Match": reply.headers["ETag"]}).status_code == 304
    assert console.http.get("/static/%2e%2e/pages.py").status_code == 404


def test_a_server_that_cannot_build_says_why(console, monkeypatch):
    root = console.root
    assert obstacle(root) == pb.OBSTACLE_UNSPECIFIED
    assert obstacle(ReleaseStore(root).current().folder) == pb.OBSTACLE_RELEASE_FOLDER
    monkeypatch.setattr(os, "access", lambda path, mode: False)  # No mode stops root, which CI may be.
    assert obstacle(root) == pb.OBSTACLE_READ_ONLY
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(BotmuxError, match="cannot publish: the libraries that build are not installed"):
        Publisher(root).publish(pb.PublishDraftRequest())
