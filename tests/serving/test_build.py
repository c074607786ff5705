import json
import signal
import subprocess
import sys

import pytest
from support import botmux, built, free_port, write_files

from botmux.building.build import build
from botmux.errors import BotmuxError
from botmux.runtime.release import store
from botmux.runtime.release.store import KEPT_RELEASES, Release, ReleaseStore

FAQ = "question,answer\nWhen do you open?,At nine.\nWhere are you?,In the mill.\n"
CHAT = "question,answer\nhello,Hi!\n"


def test_a_folder_with_one_sheet_is_built_on_first_use_and_again_when_it_changes(tmp_path):
    write_files(tmp_path, {"faq.csv": FAQ, "notes.docx": "x"})
    first = botmux("ask", tmp_path, "what time do you open", "--json")
    reply = json.loads(first.stdout)
    assert (reply["outcome"], reply["text"], reply["candidates"][0]["bot"]) == ("OUTCOME_ANSWERED", "At nine.", "faq")
    assert reply["session_id"]
    assert "not used: notes.docx" in first.stderr
    assert "2 entries" in first.stderr
    assert botmux("ask", tmp_path, "when do you open").stderr == ""
    write_files(tmp_path, {"faq.csv": FAQ.replace("nine", "ten")})
    assert botmux("ask", tmp_path, "when do you open").stdout == "At ten.\n"


def test_a_failed_build_names_the_row_and_leaves_the_last_release_answering(tmp_path):
    release = built(tmp_path, {"faq.csv": FAQ})
    write_files(tmp_path, {"faq.csv": FAQ + 'Why?,"Because\n'})
    failed = botmux("build", tmp_path)
    assert failed.returncode == 2
    assert "error: faq.csv, row 4: a quote is not closed" in failed.stderr
    assert "Traceback" not in failed.stderr
    asked = botmux("ask", tmp_path, "when do you open")
    assert asked.stdout == "At nine.\n"
    assert f"the last release, {release.id}, answers" in asked.stderr


def test_a_killed_build_leaves_the_last_release_whole_and_the_next_build_works(tmp_path):
    release = built(tmp_path, {"faq.csv": FAQ})
    write_files(tmp_path, {"chitchat.csv": CHAT})
    with subprocess.Popen(
        [sys.executable, "-m", "botmux", "build", tmp_path], stderr=subprocess.PIPE, text=True
    ) as process:
        next(line for line in process.stderr if "chitchat: building" in line)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    current = ReleaseStore(tmp_path).current()
    assert current.id == release.id
    assert all(map(current.is_intact, current.manifest.parts))
    assert "chitchat" in built(tmp_path, {}).manifest.parts


def test_what_did_not_change_is_reused_and_the_same_content_gives_the_same_release(tmp_path):
    files = {"faq.csv": FAQ, "chitchat.csv": CHAT}
    first = built(tmp_path / "a", files)
    assert botmux("build", write_files(tmp_path / "b", files)).returncode == 0
    assert ReleaseStore(tmp_path / "b").current().id == first.id
    lines = []
    second = build(write_files(tmp_path / "a", {"chitchat.csv": CHAT + "bye,Bye!\n"}), lines.append, print)
    assert {"faq: unchanged", "chitchat: building"} <= set(lines)
    assert second.id != first.id


def test_a_new_calibration_or_a_new_look_of_the_widget_rebuilds_no_part(tmp_path):
    first = built(tmp_path, {"faq.csv": FAQ})
    second = built(tmp_path, {"bot.yaml": "confidence: {scale: 0.8, shift: -0.5}\nwidget: {greeting: Hi}"})
    assert second.manifest.settings.confidence.shift == -0.5
    assert second.manifest.parts == first.manifest.parts


def test_only_the_newest_releases_are_kept_and_none_holds_a_pickle(tmp_path):
    ids = [built(tmp_path, {"faq.csv": FAQ, "bot.yaml": f"max_risk: 0.{n + 1}"}).id for n in range(KEPT_RELEASES + 1)]
    assert {path.name for path in (tmp_path / ".botmux/releases").iterdir()} == set(ids[1:])
    assert {path.suffix for path in (tmp_path / ".botmux/releases").rglob("*.*")} <= {
        ".json",
        ".npy",
        ".onnx",
        ".faiss",
    }


def test_a_release_that_is_being_served_is_not_deleted(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "KEPT_RELEASES", 1)
    first = built(tmp_path, {"faq.csv": FAQ})
    with first.held():
        built(tmp_path, {"bot.yaml": "max_risk: 0.1"})
        assert first.is_intact("faq")
    built(tmp_path, {"bot.yaml": "max_risk: 0.2"})
    assert not first.folder.exists()


def test_a_damaged_part_is_refused_and_a_build_mends_it(tmp_path):
    release = built(tmp_path, {"faq.csv": FAQ})
    (release.folder / "faq/entries.json").write_text("[]")
    with pytest.raises(BotmuxError, match="damaged"):
        release.part("faq")
    assert built(tmp_path, {}).is_intact("faq")


def test_with_no_route_to_the_hub_a_build_says_so_and_names_the_ways_round(tmp_path):
    hub = f"http://127.0.0.1:{free_port()}"
    caches = {"BOTMUX_CACHE": str(tmp_path / "cache"), "HF_HUB_CACHE": str(tmp_path / "hub")}
    root = write_files(tmp_path / "bot", {"faq.csv": FAQ})
    failed = botmux("build", root, env={"HF_ENDPOINT": hub, "NO_PROXY": "127.0.0.1", **caches})
    assert failed.returncode == 2
    assert all(words in failed.stderr for words in (f"cannot reach {hub}", "HF_ENDPOINT", "botmux pack-models"))


def test_a_release_of_another_format_is_refused(tmp_path):
    with pytest.raises(BotmuxError, match="has format 99"):
        Release.open(write_files(tmp_path, {"manifest.json": '{"format": 99}'}))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("build", "{}/missing"), "is not a folder"),
        (("build", "{}"), "has no content"),
        (("init", "{}"), "is not empty"),
    ],
)
def test_a_wrong_folder_gets_a_plain_error(tmp_path, arguments, message):
    write_files(tmp_path, {"readme.txt": "hello"})
    done = botmux(*(argument.format(tmp_path) for argument in arguments))
    assert done.returncode == 2
    assert message in done.stderr
    assert "Traceback" not in done.stderr


def test_eval_reports_and_fails_on_a_missed_limit(tmp_path):
    built(tmp_path / "bot", {"faq.csv": FAQ})
    cases = "question;answer\nwhat time do you open;nine\nwhere are you <b>now</b>;At nine.\nwho won the cup;\n"
    write_files(
        tmp_path,
        {
            "cases.csv": cases,
            "cases.jsonl": '{"text": "when do you open", "bot": "faq"}\n{"text": "xq zzk", "bot": null}\n',
        },
    )
    reports = "--html", tmp_path / "report.html", "--json", tmp_path / "report.json"
    failed = botmux("eval", tmp_path / "bot", tmp_path / "cases.csv", *reports)
    assert failed.returncode == 1
    assert "66.7%  handled right" in failed.stdout
    assert "1  At nine. → faq: " in failed.stdout
    report = (tmp_path / "report.html").read_text()
    assert "<polyline" in report
    assert "<td>helped</td>" in report
    assert json.loads((tmp_path / "report.json").read_text())["figures"]["solved"] == 50
    assert "&lt;b&gt;now&lt;/b&gt;" in report
    assert botmux("eval", tmp_path / "bot", tmp_path / "cases.jsonl").returncode == 0
