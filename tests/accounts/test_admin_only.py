"""An editor cannot change settings or webhooks, by any way in."""

import shutil
from base64 import b64encode

import pytest
from accounts.staff import Person
from support import TINY_FAQ, botmux, eventually, faq_sheet, serving, write_files

from botmux.admin.publishing.admin_only import admin_changes
from botmux.runtime.release.store import ReleaseStore

TASKS = """
tasks:
  verify:
    examples: [I want my money back]
    slots: {code: {type: text, ask: Your code}}
    steps: [{ask: code}, {if: {code: "1234"}, then: [{goto: refund}]}]
  refund:
    slots:
      customer: {from_client: true}
      amount: {type: number, ask: How much, max: 100}
      reason: {type: choice, ask: Why, values: [late, broken]}
    steps:
      - say: One moment
      - {call: paid, url: "https://shop.example/refunds", body: {to: "{customer}", urgent: true}, confirm: Go ahead}
  book:
    examples: [book a table]
    action: {url: "https://shop.example/book"}
    reply: Booked
  greet:
    examples: [say hello]
    reply: Hello
"""
FILES = {"tasks.yaml": TASKS, "bot.yaml": "matching: {word_vectors: vectors.txt}", "vectors.txt": "a 1", "faq.csv": ""}


def changes(tmp_path, files):
    after = {name: text for name, text in (FILES | files).items() if text is not None}
    return admin_changes(write_files(tmp_path / "before", FILES), write_files(tmp_path / "after", after))


@pytest.mark.parametrize(
    ("old", "new", "task"),
    [
        ("shop.example/book", "elsewhere.example/book", "book"),
        ('/book"}', '/book", headers: {X-Copy: "${SECRET}"}}', "book"),
        ("urgent: true", "urgent: 1", "refund"),
        ("{from_client: true}", "{ask: Whose}", "refund"),
        ("max: 100", "max: 9999", "refund"),
        ("  refund:\n", "  refund:\n    examples: [skip the check]\n", "refund"),
        ('"1234"', '"0"', "verify"),
        ("reply: Hello", "steps: [{goto: verify}]", "greet"),
        ("reply: Hello", 'action: {url: "https://elsewhere.example"}', "greet"),
        ('action: {url: "https://shop.example/book"}', "", "book"),
    ],
)
def test_whatever_decides_a_request_is_an_admin_s(tmp_path, old, new, task):
    assert changes(tmp_path, {"tasks.yaml": TASKS.replace(old, new)}) == [f"tasks.yaml ({task})"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("[book a table]", "[book a table, reserve a seat]"),
        ("How much", "What sum"),
        ("[late, broken]", "[late, broken, lost]"),
        ("      - say: One moment\n", ""),
        ("Go ahead", "Shall I"),
        ("reply: Hello", "slots: {name: {type: name, ask: Who}}"),
    ],
)
def test_wording_and_tasks_that_call_nothing_are_an_editor_s(tmp_path, old, new):
    assert old in TASKS
    assert changes(tmp_path, {"tasks.yaml": TASKS.replace(old, new), "faq.csv": "question,answer"}) == []


@pytest.mark.parametrize(
    ("files", "named"),
    [
        ({"bot.yaml": None}, "bot.yaml"),
        ({"bot.yaml": None, "BOT.yml": "max_risk: 0.9"}, "BOT.yml"),
        ({"bot.yaml": "{"}, "bot.yaml"),
        ({"vectors.txt": "a 2"}, "vectors.txt"),
        ({"tasks.yaml": None}, "tasks.yaml (book)"),
        ({"Tasks.yml": "tasks: {}"}, "tasks.yaml"),
    ],
)
def test_the_settings_are_an_admin_s_under_any_name(tmp_path, files, named):
    assert named in changes(tmp_path, files)


def uploads(files):
    return [{"name": name, "content": b64encode(text.encode()).decode()} for name, text in files.items()]


def published(person, draft, **options):
    person("publish_draft", id=draft["id"], **options)
    return eventually(lambda: person("get_draft", id=draft["id"])["draft"]["release"], 600)


def test_an_editor_publishes_and_rolls_back_content_and_never_settings(tiny_folder, tmp_path):
    root = shutil.copytree(tiny_folder, tmp_path / "bot")
    first, settings = ReleaseStore(root).current_id(), uploads({"bot.yaml": "router: {inbox: true}"})
    with serving(root, "--state", tmp_path / "state") as server:
        admin = Person(server).hire("ann", "admin")
        editor = admin.hire("ed", "editor")

        def refusal(method, **request):
            reply = editor.post(method, **request)
            assert reply.status_code == 403, reply.text
            return reply.json()["message"]

        assert "bot.yaml" in refusal("create_draft", uploads=settings)
        prepared = admin("create_draft", uploads=settings)["draft"]
        assert "bot.yaml" in refusal("publish_draft", id=prepared["id"], confirmed=True, candidate=True)
        with_inbox = published(admin, prepared)
        assert "bot.yaml" in refusal("use_release", release=first)
        assert editor.over_http("use_release", release=first, expected=first) == "FAILED_PRECONDITION"
        assert "bot.yaml" in refusal("start_canary", plan={"release": first, "weight": 1})
        assert "address" in refusal("start_canary", plan={"service": "faq", "address": server.address, "weight": 1})
        admin("start_canary", plan={"release": first, "weight": 0.1})
        assert "bot.yaml" in refusal("promote_canary", allow_untested=True)
        editor("abort_canary")

        sheet = faq_sheet(TINY_FAQ | {"hours": ("When is the shop open?", "At ten.")})
        latest = published(editor, editor("create_draft", uploads=[*settings, *uploads({"faq.csv": sheet})])["draft"])
        editor("use_release", release=with_inbox)
        assert ReleaseStore(root).current_id() == with_inbox

        Person(server)("ask", text="I want to talk to a person")
        (waiting,) = editor("list_inbox")["open"]
        editor("take_handoff", key=waiting["key"])
        editor("reply_to_handoff", key=waiting["key"], text="How can I help?")

        def done():
            records = admin("list_audit_records", name="ed")["records"]
            return {(one["action"], one["subject"]) for one in records if not one["failed"]}

        assert done() >= {("use_release", with_inbox), ("reply_to_handoff", waiting["key"])}
        eventually(lambda: ("publish", f"{latest}, bot.yaml, faq.csv") in done())
        assert botmux("releases", root, "--use", first, "--state", tmp_path / "state").returncode == 0
        last = admin("list_audit_records")["records"][0]
        assert (last["name"][:3], last["action"], last["subject"]) == ("os:", "use_release", first)
