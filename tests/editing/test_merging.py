"""Edits against a file that changes, with no model."""

import random

import pytest

from botmux.content.editing.entries import checked
from botmux.content.editing.merged_entries import FileEntries, MergedEntries
from botmux.content.entries import filed_of, read_entries
from botmux.content.exporting import sheet_table
from botmux.content.files.folder import BotFolder
from botmux.content.files.writing import write_table
from botmux.v1.content_pb2 import Edit, Entry


def entry(key, questions, answer):
    return Entry(id=key, questions=questions.split(), answers=[answer])


def log(*changes):
    return [
        Edit(number=n, stamp=f"e{n}", bot="faq", id=(before or after).id, before=before, after=after)
        for n, (before, after) in enumerate(changes, 1)
    ]


def sheet(edits, *entries, stamp=""):
    return MergedEntries("faq", FileEntries({e.id: e for e in entries}, stamp), edits)


A, B = entry("1", "open", "nine"), entry("2", "park", "behind")
LATER = entry("1", "open", "ten")


@pytest.mark.parametrize(
    ("after", "filed", "served", "clash"),
    [
        (LATER, A, LATER, ""),
        (LATER, LATER, LATER, ""),
        (LATER, entry("1", "open hours", "nine"), entry("1", "open hours", "ten"), ""),
        (entry("1", "open when", "nine"), entry("1", "open hours", "noon"), entry("1", "open when hours", "noon"), ""),
        (LATER, entry("1", "open", "noon"), LATER, "both changed the answer"),
        (LATER, None, LATER, "it was edited, and the file no longer has it"),
        (None, A, None, ""),
        (None, None, None, ""),
        (None, entry("1", "open", "noon"), None, "it was deleted, and the file changed the answer"),
    ],
)
def test_an_edit_holds_and_so_does_what_else_the_file_changed(after, filed, served, clash):
    merged = sheet(log((A, after)), *filter(None, [filed]))
    assert (merged.entries.get("1"), merged.clashes.get("1", "")) == (served, clash)


def test_edits_follow_their_entries_when_the_rows_are_numbered_anew():
    filed = entry("1", "new", "row"), entry("2", "open", "nine"), entry("3", "park", "behind")
    merged = sheet(log((A, LATER), (B, None)), *filed)
    assert merged.entries == {"1": filed[0], "2": entry("2", "open", "ten")}
    assert not merged.clashes


def test_deleting_one_of_two_twins_never_deletes_the_other():
    edits, twin = log((A, None)), entry("9", "open", "nine")
    edits[0].had_twin = True
    assert sheet(edits, twin).entries == {"9": twin}


def test_an_exported_file_rules_over_the_edits_that_it_holds_and_no_others():
    edits, noon = log((A, LATER), (None, B)), entry("1", "open", "noon")
    assert sheet(edits, noon, stamp="e2").entries == {"1": noon}
    assert sheet(edits, noon, stamp="e1").entries == {"1": noon, "2": B}
    assert sheet(edits, noon, stamp="of another database").entries == {"1": LATER, "2": B}


def test_a_deleted_entry_can_be_written_into_the_exported_file_but_does_not_return_from_an_old_one(tmp_path):
    def served():
        filed = filed_of(read_entries(BotFolder(tmp_path, print), "faq"))
        return set(MergedEntries("faq", filed, log((B, None))).entries)

    exported = "id,question,answer,exported\n1,open,nine,e1\n3,pay,cash,e1\n"
    (tmp_path / "faq.csv").write_text(exported + "2,park,behind,\n")
    assert served() == {"1", "2", "3"}
    (tmp_path / "faq.csv").write_text(exported)
    (tmp_path / "faq.tsv").write_text("id\tquestion\tanswer\n2\tpark\tbehind\n")
    assert served() == {"1", "3"}


@pytest.mark.parametrize("name", ["faq.csv", "faq.xlsx"])
def test_any_run_of_edits_survives_export_and_a_rollback(tmp_path, name):
    chance, texts = random.Random(7), ["=1+1", "a|b; c", "运费\n谁出", '"x", y', "'-", "007", "plain"]
    for _ in range(15):
        served, changes = {"1": A, "2": B}, []
        for key in chance.choices("1234", k=8):
            made = Entry(
                id=key,
                questions=[f"{text} {key}" for text in chance.sample(texts, chance.randint(1, 3))],
                answers=[chance.choice(texts)],
                only_for=chance.choice(["", "Channel = App, web"]),
                valid_until=chance.choice(["", "2030/1/2", "2030-01-02 9:30"]),
                urgent=chance.random() < 0.3,
            )
            after = None if key in served and len(served) > 1 and chance.random() < 0.3 else checked(made, "faq")
            changes.append((served.pop(key, None), after))
            served |= {key: after} if after else {}
        edits = log(*changes)
        write_table(tmp_path / name, *sheet_table(sheet(edits[:5], A, B)))
        filed = filed_of(read_entries(BotFolder(tmp_path, pytest.fail), "faq"))
        assert filed.entries == sheet(edits[:5], A, B).entries
        for merged in (
            sheet(edits, A, B),
            MergedEntries("faq", filed, edits),
            MergedEntries("faq", FileEntries(filed.entries), edits),
        ):
            assert (merged.entries, merged.clashes) == (served, {})
