import pytest

from botmux.content.editing.merged_entries import FileEntries, MergedEntries
from botmux.content.editing.merging import patched
from botmux.content.editing.release_entries import ReleaseEntries, write_entries
from botmux.content.entries import filed_of, read_entries
from botmux.content.files.folder import BotFolder
from botmux.errors import ContentError
from botmux.v1.content_pb2 import Entry


def read(root, sheet):
    (root / "faq.csv").write_text(sheet)
    return filed_of(read_entries(BotFolder(root, pytest.fail), "faq")).entries


@pytest.mark.parametrize(
    ("cells", "urgent"),
    [(["Yes", "TRUE", "1", "是", "✓", "✔️", "√", "X", "ｙ"], True), (["", "No", "FALSE", "0", "否", "×", "—"], False)],
)
def test_the_urgent_column_takes_the_usual_marks(tmp_path, cells, urgent):
    rows = "".join(f"question {number},answer,{cell}\n" for number, cell in enumerate(cells))
    assert [entry.urgent for entry in read(tmp_path, f"问题,答案,紧急\n{rows}").values()] == [urgent] * len(cells)


def test_one_row_marks_the_whole_entry(tmp_path):
    sheet = "id,question,answer,Urgent?\ngas,I smell gas,Leave.,\ngas,gas leak,,yes\ngas,hissing pipe,,no\n"
    assert read(tmp_path, sheet)["gas"].urgent


def test_a_cell_that_is_neither_yes_nor_no_stops_the_build_and_names_the_row(tmp_path):
    with pytest.raises(ContentError, match=r'row 3.*"high" under "urgent"'):
        read(tmp_path, "question,answer,urgent\nfire,Leave.,yes\ngas,Leave.,high\n")


def test_a_release_keeps_which_entries_are_urgent(tmp_path):
    extras = [{}, {"urgent": True}, {"only_for": "a=b"}, {"urgent": True, "follow_ups": ["More"]}]
    built = [Entry(id=str(n), questions=[f"q{n}"], answers=["a"], **extra) for n, extra in enumerate(extras)]
    write_entries(tmp_path, built, MergedEntries("faq", FileEntries({entry.id: entry for entry in built}), ()))
    assert ReleaseEntries(tmp_path, "faq").built == built


def test_marking_an_entry_urgent_and_changing_its_answer_are_merged():
    old, marked, reworded, both = (Entry(answers=[text], urgent=mark) for text in "ab" for mark in (False, True))
    assert patched(reworded, old, marked) == patched(marked, old, reworded) == both
