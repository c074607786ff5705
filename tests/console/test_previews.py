"""What an upload would change. Nothing here is trained."""

import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rollout.untrained import untrained
from support import ROOT, write_files

from botmux.admin.publishing.comparison import ContentItem, compare
from botmux.admin.publishing.drafts import MAX_FILES, StoredDraft, store_draft
from botmux.admin.publishing.files import present_files, read_file, writable_path
from botmux.admin.publishing.preview import preview
from botmux.building.build import build
from botmux.content.files.writing import table_bytes
from botmux.errors import BotmuxError, InvalidRequestError, NotFoundError
from botmux.runtime.stores.location import Location
from botmux.v1.console_pb2 import DRAFT_STATE_BUILDING, DRAFT_STATE_FAILED, Upload

ROWS = [(f"Where is shop {number}?", f"In street {number}.") for number in range(10)]


def sheet(rows, header=("question", "answer"), suffix=".csv"):
    return table_bytes(suffix, header, rows)


def stored_with(root, files, removals=()):
    uploads = [Upload(name=name, content=c if isinstance(c, bytes) else c.encode()) for name, c in files.items()]
    return store_draft(root, uploads, removals)


def served(root, files):
    with untrained():
        build(write_files(root, files), str, str)
    return root


def previewed(root, files, removals=()):
    stored = stored_with(root, files, removals)
    preview(stored, draft := stored.read(), Location(root / ".botmux"))
    return draft


def shown(differences):
    return [(one.label, one.before, one.after) for one in differences]


@pytest.fixture
def root(tmp_path):
    return served(tmp_path / "bot", {"faq.csv": sheet(ROWS)})


@pytest.fixture
def example(tmp_path):
    return served(shutil.copytree(ROOT / "examples/shop", tmp_path / "shop", ignore=shutil.ignore_patterns(".*")), {})


def test_new_changed_and_removed_entries_are_listed_and_the_folder_is_untouched(root):
    rows = [("Where is shop 0?", "It has moved."), *ROWS[2:], ("Do you deliver?", "Yes.")]
    draft = previewed(root, {"faq.csv": sheet(rows)})
    (change,) = draft.changes
    assert shown(change.changes) == [("Where is shop 0?", "A: In street 0.", "A: It has moved.")]
    assert shown(change.additions) == [("Do you deliver?", "", "Q: Do you deliver?\nA: Yes.")]
    assert [one.label for one in change.removals] == ["Where is shop 1?"]
    assert (draft.replaced_files, draft.needs_confirmation) == (["faq.csv"], False)
    assert (root / "faq.csv").read_bytes() == sheet(ROWS)


def test_a_workbook_takes_the_place_of_the_csv_file_and_ids_or_order_change_nothing(root):
    rows = [(f"shop{number}", *row) for number, row in enumerate(reversed(ROWS))]
    draft = previewed(root, {"FAQ.xlsx": sheet(rows, ("编号", "问题", "答案"), ".xlsx")})
    assert (draft.added_files, draft.removed_files, draft.changes) == (["FAQ.xlsx"], ["faq.csv"], [])
    assert previewed(root, {"FAQ.CSV": sheet(ROWS)}).replaced_files == ["faq.csv"]


@pytest.mark.parametrize(
    ("rows", "sharp"), [(ROWS[:8], False), (ROWS[:7], True), ([(f"Other {n}", "x") for n in range(30)], True)]
)
def test_losing_over_a_fifth_of_the_entries_needs_confirming_whatever_is_added(root, rows, sharp):
    assert previewed(root, {"faq.csv": sheet(rows)}).needs_confirmation == sharp


def test_losing_the_paraphrases_or_a_whole_bot_needs_confirming(example, root):
    assert previewed(example, {}, ["tasks.yaml"]).needs_confirmation
    rows = [(question, f"{question} 1|{question} 2", answer) for question, answer in ROWS]
    served(root, {"faq.csv": sheet(rows, ("question", "similar questions", "answer"))})
    (change,) = previewed(root, {"faq.csv": sheet(ROWS)}).changes
    assert (change.removed, change.parts_before, change.parts_after, change.sharp_loss) == (0, 30, 10, True)


def test_facts_tasks_documents_and_settings_are_compared_too(example):
    def edited(name, old, new):
        text = (example / name).read_text()
        assert old in text
        return {name: text.replace(old, new)}

    files = {
        **edited("products.csv", "$15", "$17"),
        **edited("tasks.yaml", "What is your order number?", "Which order?"),
        **edited("bot.yaml", "synonyms:", "max_risk: 0.2\nsynonyms:"),
        "docs/care.md": "# Care\n\nDust the shade weekly.",
        "notes.txt": "Not for the bot",
    }
    draft = previewed(example, files)
    changes = {change.kind: change for change in draft.changes}
    assert changes.keys() == {"kg", "task", "reader", "settings", "files"}
    assert ("Ember Smart Bulb · Price", "$15", "$17") in shown(changes["kg"].changes)
    assert "Which order?" in changes["task"].changes[0].after
    assert shown(changes["reader"].additions) == [("care.md · Care", "", "Care\nDust the shade weekly.")]
    assert shown(changes["settings"].additions) == [("max_risk", "", "0.2")]
    assert draft.warnings == ["not used: notes.txt"]


@pytest.mark.parametrize(
    ("files", "removals", "message"),
    [
        ({"faq.csv": "question,answer\nOne?,Yes\nTwo?,\n"}, [], "faq.csv, row 3: this question has no answer"),
        ({"faq.csv": ""}, [], "faq.csv: the file is empty"),
        ({"faq.xlsx": "not a workbook"}, [], "^faq.xlsx: "),
        ({"bot.yaml": "strictnes: 1"}, [], "bot.yaml.*strictnes"),
        ({}, ["faq.csv"], "has no content"),
    ],
)
def test_a_fault_is_named_as_the_build_would_name_it(root, files, removals, message):
    with pytest.raises(BotmuxError, match=message):
        previewed(root, files, removals)


def test_a_broken_file_can_be_replaced(root):
    write_files(root, {"faq.csv": 'question,answer\n"unclosed'})
    assert previewed(root, {"faq.csv": sheet(ROWS[1:])}).changes[0].removed == 1


def test_what_the_folder_has_and_customers_do_not_is_listed_with_the_upload(root):
    write_files(root, {"faq.csv": sheet([("Where is shop 0?", "Turned down."), *ROWS[1:]])})
    draft = previewed(root, {"out_of_scope.txt": "Who won?"})
    assert [change.kind for change in draft.changes] == ["faq", "out_of_scope"]
    assert shown(draft.changes[0].changes) == [("Where is shop 0?", "A: In street 0.", "A: Turned down.")]
    assert draft.needs_confirmation


TERMS = "# Terms\n\n## Returns\n\n{}\n\n## 换货\n\n{}\n"
STEPS = "# Reset\n\n{} Then wait. {}\n"
GRAPH = {"kg.csv": "subject,relation,object\nLamp,Price,$49\nBulb,Price,$9\n"}
RULES = "router: {{rules: [{{pattern: {}, force: faq}}, {{pattern: {}, force: kg}}]}}"


@pytest.mark.parametrize(
    ("name", "form", "old", "new", "changed"),
    [
        ("docs/terms.md", TERMS, ("Within 30 days.", "Within 14 days."), ("Within 14 days.",) * 2, 1),
        ("docs/terms.md", TERMS, ("Within 30 days.", "七天内。"), ("七天内。", "Within 30 days."), 2),
        ("docs/reset.md", STEPS, ("Unplug it.", "Open it."), ("Open it.", "Unplug it."), 1),
        ("docs/fees.md", "# Fees\n\n| Item | {} |\n|---|---|\n| Lamp | $5 |\n", ["Postage"], ["Deposit"], 1),
        ("kg_aliases.csv", "name,alias\nLamp,{}\nPrice,{}\n", ("light", "cost"), ("台灯", "damage"), 2),
        ("kg_examples.csv", "question,answer\nWhat is the Lamp?,{}\n", ["$49"], ["$9"], 1),
        ("tests/cases.csv", "question,answer\nWhere is shop 1?,{}\n", ["street 1"], ["street 2"], 1),
        ("bot.yaml", RULES, ("gold", "plain"), ("plain", "gold"), 2),
        ("faq.csv", "question,answer\nTerms?," + "Some words. " * 200 + "{}\n", ["30 days."], ["14 days."], 1),
    ],
)
def test_a_change_to_any_kind_of_file_is_shown(root, name, form, old, new, changed):
    served(root, GRAPH | {name: form.format(*old)})
    (change,) = previewed(root, {name: form.format(*new)}).changes
    assert change.changed == changed
    assert all(one.before != one.after for one in change.changes)
    assert any(new[0] in one.after for one in change.changes) or change.kind == "files"


@pytest.mark.parametrize(
    "name",
    [
        *("../faq.csv", "docs/../../faq.csv", "{outside}/faq.csv", "..\\faq.csv", "docs//a.md", "", "a\0.csv"),
        *(".botmux/current.txt", "docs/.hidden.md", "run.py", "faq.csv/a.md", "linked/a.md", "work/a.md"),
        *("x" * 300 + ".md", "a/" * 9 + "b.md"),
    ],
)
def test_a_name_that_is_not_content_inside_the_folder_is_refused(root, tmp_path, name):
    (outside := tmp_path / "outside").mkdir()
    (root / "linked").symlink_to(outside)
    (root / "work").symlink_to(root / ".botmux")
    before = set(tmp_path.rglob("*"))
    with pytest.raises(InvalidRequestError):
        stored_with(root, {name.format(outside=outside): "x"})
    assert set(tmp_path.rglob("*")) == before


@given(st.lists(st.sampled_from(["..", ".", "/", "\\", "docs", "a.md", "说明", " ", "~"]), max_size=8).map("".join))
def test_any_name_that_is_taken_lies_inside_the_folder(name):
    try:
        path = writable_path(ROOT / "examples/shop", name)
    except InvalidRequestError:
        return
    assert path.resolve().is_relative_to(ROOT / "examples/shop")


def test_names_that_contradict_each_other_or_pass_the_limit_are_refused(root):
    for files, removals in (
        ({"faq.csv": "x"}, ["faq.csv"]),
        ({"docs/a.md": "x", "docs/A.md": "y"}, []),
        ({"a.md": "x", "a.md/b.md": "y"}, []),
        ({f"docs/{number}.md": "x" for number in range(MAX_FILES + 1)}, []),
    ):
        with pytest.raises(InvalidRequestError):
            stored_with(root, files, removals)


def test_only_content_can_be_listed_and_read(root):
    write_files(root, {"key.pem": "secret", ".hidden.txt": "secret", "../other.csv": "secret"})
    stored_with(root, {})
    assert [file.name for file in present_files(root)] == ["faq.csv"]
    for arguments in (("key.pem",), (".hidden.txt",), ("../other.csv",), ("other.csv", "../../..")):
        with pytest.raises(NotFoundError):
            read_file(root, *arguments)


def test_a_build_whose_process_is_gone_has_failed_and_one_that_runs_is_never_dropped(root):
    stored, other = stored_with(root, {}), stored_with(root, {})
    draft = stored.read()
    draft.state = DRAFT_STATE_BUILDING
    stored.write(draft)
    with stored.lock():
        for _ in range(25):
            stored_with(root, {})
        assert StoredDraft.named(root, stored.id).status().state == DRAFT_STATE_BUILDING
    assert stored.status().state == DRAFT_STATE_FAILED
    assert not other.folder.exists()


_names = st.sampled_from("abcdef")
_items = st.dictionaries(_names, st.tuples(_names, _names)).map(
    lambda found: [ContentItem(key, key, (line,), 1, other) for key, (line, other) in found.items()]
)


@given(_items, _items)
def test_the_counts_add_up(before, after):
    change = compare("faq", before, after)
    assert change.before + change.added - change.removed == change.after
    assert change.changed <= min(change.before - change.removed, change.after - change.added)
    same = compare("faq", before, before[::-1])
    assert not (same.added or same.changed or same.removed or same.sharp_loss)
