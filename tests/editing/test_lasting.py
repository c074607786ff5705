"""Edits through builds, exports, servers and faults."""

import httpx
import pytest
from servers import environment_of
from support import botmux, built, eventually, serving, write_files

from botmux.building.build import build
from botmux.cli.main import main
from botmux.content.editing.entries import version_of
from botmux.errors import UnavailableError
from botmux.v1.answer_pb2 import OUTCOME_ANSWERED
from botmux.v1.content_pb2 import Entry

FAQ = "id,question,answer\nopen,When do you open?,At nine.\n"
FAQ += "park,Where can I park?,Behind.\ndog,Is my dog allowed in?,Yes.\n"
GIFT = {"questions": ["Do you sell gift vouchers?"], "answers": ["=Yes"]}


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    built(root := tmp_path_factory.mktemp("plain"), {"faq.csv": FAQ})
    return root


@pytest.fixture
def edited(plain, copied, desk, own):
    """A bot folder with one entry changed, one deleted and one added."""
    folder = copied(plain)
    bot = desk(folder, own(folder))
    version = version_of(bot.sheet("faq").entries["open"])
    bot.change("faq", Entry(id="open", questions=["When do you open?"], answers=["At ten."]), version)
    bot.delete("faq", "park")
    bot.add("faq", Entry(**GIFT))
    return folder, bot


def answers(bot):
    replies = map(bot.ask, ("When do you open?", "Where can I park?", "can I buy a gift voucher"))
    return [reply.text if reply.outcome == OUTCOME_ANSWERED else None for reply in replies]


def test_a_rebuild_and_a_rollback_keep_the_edits_and_a_clash_is_reported(edited, desk, own):
    (folder, old), warnings = edited, []
    release = build(write_files(folder, {"faq.csv": FAQ.replace("nine", "noon")}), print, warnings.append)
    clash = 'clashes with the file over "When do you open?": both changed the answer'
    assert warnings == [f"a live edit of faq {clash}. The edit holds."]
    assert "by live edits: 1 added, 1 changed, 1 deleted" in release.manifest.parts["faq"].report
    new = desk(folder, own(folder))
    assert answers(new) == answers(old) == ["At ten.", None, "=Yes"]
    assert not new.assistant.conversations.traffic.stable.models.overlay.added.terms
    assert main(["export", str(folder)]) == 2
    kept = new.resolve("faq", "open", False)
    assert (new.sheet("faq").clashes, answers(new)[0]) == ({}, "At ten.")
    new.undo(kept.number)
    assert list(new.sheet("faq").clashes) == ["open"]
    new.resolve("faq", "open", True)
    new.undo(2)
    new.undo(3)
    assert answers(new) == ["At noon.", "Behind.", None]


def test_a_faq_that_has_only_live_edits_is_rebuilt_for_new_out_of_scope_messages(tmp_path, desk, own):
    built(tmp_path, {"chitchat.csv": "question,answer\nhello,Hi!\n"})
    desk(tmp_path, own(tmp_path)).add("faq", Entry(**GIFT))
    before = build(tmp_path, print, print)
    after = build(write_files(tmp_path, {"out_of_scope.txt": "Do you sell gift wrap?"}), print, print)
    assert after.manifest.parts["faq"].files != before.manifest.parts["faq"].files


def test_after_an_export_the_sheet_rules_again(edited, desk, own):
    folder, old = edited
    assert main(["export", str(folder)]) == 0
    assert [path.read_text() for path in folder.glob(".botmux/replaced/*/faq.csv")] == [FAQ]
    text = (folder / "faq.csv").read_text("utf-8")
    assert '"\'=Yes"' in text
    assert "park" not in text
    lines = [line for line in text.replace("ten", "six").splitlines() if "gift" not in line]
    build(write_files(folder, {"faq.csv": "\n".join(lines)}), print, pytest.fail)
    assert answers(desk(folder, own(folder))) == ["At six.", None, None]
    assert answers(old) == ["At ten.", None, "=Yes"]


def test_the_commands_see_the_edits(edited, plain, tmp_path, capsys):
    folder, cases = str(edited[0]), tmp_path / "cases.csv"
    cases.write_text("question,id\nWhere can I park?,\nWhen do you open?,open\n")
    assert main(["ask", folder, "When do you open?"]) == 0
    assert capsys.readouterr().out == "At ten.\n"
    assert main(["diff", str(plain), folder, "--cases", str(cases)]) == 1
    assert "+ [faq] At ten." in capsys.readouterr().out
    assert main(["export", folder, str(tmp_path / "out"), "--format", "xlsx"]) == 0
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["faq.xlsx"]
    assert botmux("eval", folder, cases, "--min-right", "100").returncode == 0


def test_a_bot_serves_what_it_knew_while_the_database_is_down(plain, desk, real_location, postgres):
    bot = desk(plain, real_location)
    bot.delete("faq", "park")
    bot.add("faq", Entry(**GIFT))
    with postgres.down():
        with pytest.raises(UnavailableError):
            bot.delete("faq", "open")
        assert answers(bot) == ["At nine.", None, "=Yes"]
        assert len(bot.sheet("faq").entries) == 3
    bot.delete("faq", "open")
    assert answers(bot)[0] is None


def test_the_api_reaches_every_process_and_an_edit_survives_a_kill(plain, copied, real_location):
    folder, env = copied(plain), environment_of(real_location)

    def call(server, name, status=200, **body):
        response = httpx.post(f"{server.url}/v1/{name}", json=body, timeout=60)
        assert response.status_code == status, response.text
        return response.json()

    with serving(folder, "--split", env=env) as split:
        with serving(folder, env=env) as whole:
            added = call(whole, "add_entry", entry=GIFT, author="someone else")["served"]
            call(whole, "add_entry", bot="chitchat", entry={"questions": ["Tell me a joke"], "answers": ["No."]})
            call(whole, "delete_entry", id="park")
            whole.kill()
        eventually(lambda: call(split, "ask", text="Where can I park?").get("text") != "Behind.")
        eventually(lambda: call(split, "ask", text="tell me a joke")["text"] == "No.")
        assert call(split, "ask", text="can I buy a gift voucher")["text"] == "=Yes"
        assert call(split, "suggest", text="gift")["suggestions"] == GIFT["questions"]
        page = call(split, "list_entries", offset=2, limit=2)
        assert (page["total"], page["entries"][0]) == (3, added)
        assert call(split, "list_entries", query="ＡＬＬＯＷ dog")["entries"] == [
            call(split, "get_entry", id="dog")["served"]
        ]
        twin = added["entry"] | {"questions": ["is my dog allowed in"]}
        assert 'of "Is my dog' in call(split, "change_entry", entry=twin, version=added["version"])["warnings"][0]
        assert "has changed" in call(split, "change_entry", 409, entry=twin, version=added["version"])["message"]
        call(split, "undo_edit", number=3)
        assert call(split, "list_edits", id=twin["id"])["edits"][-1]["author"] == ""
        assert not call(split, "list_clashes").get("clashes")
        assert call(split, "export_entries")["name"] == "faq.csv"
        eventually(lambda: call(split, "ask", text="Where can I park?")["text"] == "Behind.")
