"""Publishing under kill -9, on shared stores, and without the model hub."""

import json
import os
import shutil
import signal
import subprocess
import sys
from base64 import b64encode
from itertools import count

import httpx
from servers import environment_of
from support import TINY_FAQ, botmux, built, eventually, faq_sheet, free_port, serving, write_files

from botmux.admin.publishing.drafts import StoredDraft, store_draft
from botmux.admin.publishing.preview import preview
from botmux.client import Client
from botmux.runtime.release.listing import list_files
from botmux.runtime.release.store import ReleaseStore
from botmux.runtime.stores.location import Location
from botmux.v1.console_pb2 import DRAFT_STATE_BUILDING, DRAFT_STATE_FAILED, DRAFT_STATE_PUBLISHED, Upload

HOURS, OLD = TINY_FAQ["hours"]
# The process of a publish, which gets SIGKILL just before it renames its nth staged file.
DYING = """
import itertools, os, runpy, signal, sys
last, renames = int(sys.argv.pop(1)), itertools.count()
def kill(event, arguments):
    if event == "os.rename" and os.path.basename(arguments[0]).startswith(".") and next(renames) == last:
        os.kill(os.getpid(), signal.SIGKILL)
sys.addaudithook(kill)
runpy.run_module("botmux.admin.publishing", run_name="__main__")
"""


def sheet(hours):
    return faq_sheet(TINY_FAQ | {"hours": (HOURS, hours)})


def files_of(root):
    return {path.name: path.read_text() for path in list_files(root)}


def call(server, method, **request):
    return httpx.post(f"{server.url}/v1/{method}", json=request, timeout=600).json()


def answer(server):
    return call(server, "ask", text=HOURS)["text"]


def test_a_publish_that_is_killed_at_any_rename_happens_whole_or_not_at_all(tiny_folder, tmp_path):
    new = {"faq.tsv": sheet("Ten to six.").replace(",", "\t"), "out_of_scope.txt": "who won the cup"}
    outcomes = []
    for step in count():
        root = shutil.copytree(tiny_folder, tmp_path / str(step))
        if step:  # So that only the first run trains.
            shutil.copytree(tmp_path / "0/.botmux/releases", root / ".botmux/releases", dirs_exist_ok=True)
        stored = store_draft(root, [Upload(name=name, content=text.encode()) for name, text in new.items()], [])
        preview(stored, draft := stored.read(), Location())
        draft.state = DRAFT_STATE_BUILDING
        stored.write(draft)
        command = [sys.executable, "-c", DYING, str(step), "publish", root, stored.id, root / ".botmux"]
        if (status := subprocess.run(command).returncode) == 0:
            break
        assert status == -signal.SIGKILL
        with serving(root, *["--no-build"] * (step % 2)) as server:
            outcomes.append((answer(server), files_of(root), StoredDraft(root, stored.id).status().state))
    assert outcomes[0] == (OLD, files_of(tiny_folder), DRAFT_STATE_FAILED)
    assert len(outcomes) > 4
    assert all(outcome == ("Ten to six.", new, DRAFT_STATE_PUBLISHED) for outcome in outcomes[1:])


def test_two_routers_on_postgres_and_valkey_publish_one_at_a_time_and_both_follow(tiny_folder, tmp_path, real_location):
    root, env = shutil.copytree(tiny_folder, tmp_path / "bot"), environment_of(real_location)
    first = ReleaseStore(root).current_id()

    def upload(server, hours):
        uploads = [{"name": "faq.csv", "content": b64encode(sheet(hours).encode()).decode()}]
        return call(server, "create_draft", uploads=uploads)["draft"]

    def ended(server, draft):
        def state():
            now = call(server, "get_draft", id=draft["id"])["draft"]
            return now["state"] != "DRAFT_STATE_BUILDING" and now

        return eventually(state, 600)

    with serving(root, env=env) as one, serving(root, env=env) as two:
        call(one, "add_entry", entry={"questions": ["Do you sell gift cards?"], "answers": ["From $10."]})
        drafts = {"Ten to six.": upload(one, "Ten to six."), "Noon to eight.": upload(two, "Noon to eight.")}
        # Each router publishes the draft that the other one took.
        for server, draft in zip((two, one), drafts.values(), strict=True):
            call(server, "publish_draft", id=draft["id"])
        results = {hours: ended(one, draft) for hours, draft in drafts.items()}
        (won,) = (hours for hours, draft in results.items() if draft["state"] == "DRAFT_STATE_PUBLISHED")
        (lost,) = results.keys() - {won}
        assert "changed since the preview" in results[lost]["error"]
        assert files_of(root) == {"faq.csv": sheet(won)}
        eventually(lambda: answer(one) == answer(two) == won)
        assert call(two, "ask", text="Do you sell gift cards?")["text"] == "From $10."
        assert "gift cards" in (ReleaseStore(root).current().root / "edits.json").read_text()

        before = upload(one, lost)
        call(one, "start_canary", plan={"release": first, "weight": 0.01})
        assert "has started since the preview" in call(one, "publish_draft", id=before["id"])["message"]
        during = eventually(lambda: (draft := upload(two, lost))["canary"] == first and draft)
        assert "runs as a canary" in call(two, "publish_draft", id=during["id"])["message"]

        assert call(two, "use_release", release=first, expected="0" * 12)["code"] == "FAILED_PRECONDITION"
        call(two, "use_release", release=first, expected=results[won]["release"])
        eventually(lambda: answer(one) == OLD)
    with serving(write_files(root, {"out_of_scope.txt": "who won the cup"}), env=env) as again:
        assert answer(again) == OLD


def test_a_promoted_service_keeps_all_traffic_on_every_router_and_after_a_restart(tiny_folder, tmp_path, real_location):
    root, env = shutil.copytree(tiny_folder, tmp_path / "bot"), environment_of(real_location)
    other = built(shutil.copytree(tiny_folder, tmp_path / "other"), {"faq.csv": sheet("Ten to six.")}).folder
    write_files(root, {"tests/cases.csv": f"question,answer\n{HOURS},Ten to six.\n"})
    env["XDG_STATE_HOME"] = str(tmp_path)
    with serving(other, "--only", "faq", env=env) as canary, serving(root, "--no-build", env=env) as one:
        with serving(root, "--no-build", env=env) as two:
            service = "--service", f"faq={canary.address}", "--weight", 1
            assert botmux("canary", "start", one.address, *service, env=env).returncode == 0
            assert "handled 1 right" in botmux("canary", "promote", two.address, env=env).stdout
            eventually(lambda: {answer(one) for _ in range(20)} == {"Ten to six."})
        with serving(root, "--no-build", env=env) as restarted:
            assert answer(restarted) == "Ten to six."
            assert "finished" in botmux("canary", "abort", one.address, env=env).stdout
            eventually(lambda: answer(restarted) == OLD)


def test_packed_models_build_a_bot_on_a_machine_with_no_route_to_the_hub(tmp_path):
    packed = botmux("pack-models", tmp_path / "models.tar", "--language", "en")
    assert packed.returncode == 0, packed.stderr
    offline = {
        "HOME": str(tmp_path),
        "HF_HOME": str(tmp_path / "hub"),
        "HF_ENDPOINT": f"http://127.0.0.1:{free_port()}",
    }
    offline |= {"XDG_CACHE_HOME": "", "BOTMUX_CACHE": "", "NO_PROXY": "127.0.0.1"}
    subprocess.run(packed.stdout.splitlines()[-1], shell=True, check=True, cwd=tmp_path, env=os.environ | offline)
    root = write_files(tmp_path / "bot", {"faq.csv": sheet(OLD), "docs/care.md": "# Care\n\nDust the shade weekly."})
    with serving(root, env=offline) as server, Client(server.address) as client:
        assert client.ask(HOURS).text == OLD
    assert json.loads((ReleaseStore(root).current().folder / "reader/about.json").read_text())["readers"] == {
        "en": True
    }
