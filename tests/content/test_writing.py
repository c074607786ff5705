import csv
import random

import openpyxl
import pytest

from botmux.content.files.folder import BotFolder
from botmux.content.files.tables import Column, read_table
from botmux.content.files.writing import write_table
from botmux.errors import BotmuxError

AWKWARD = ["=1+1", "+86 10", "-5", "@SUM(A1)", "'=1", "''@", "'tis", "＝1", "007", "1e5", "#N/A", 'a "b",\nc;d', "余额"]


@pytest.mark.parametrize("name", ["sheet.csv", "sheet.xlsx"])
def test_a_sheet_reads_back_to_the_same_text(tmp_path, name):
    chance = random.Random(1)
    made = ["".join(chance.choices("='\"+-@,;|\t\n a1中", k=chance.randint(1, 6))).strip() for _ in range(300)]
    rows = [(text, text[::-1]) for text in (*AWKWARD, *made) if text]
    write_table(tmp_path / name, ("left", "right"), rows)
    read = read_table(BotFolder(tmp_path, pytest.fail), tmp_path / name, [Column("left"), Column("right")])
    assert [(row["left"], row["right"]) for row in read] == rows


def test_no_cell_is_a_formula(tmp_path):
    for name in ("sheet.csv", "sheet.xlsx"):
        write_table(tmp_path / name, ["text"], [[text] for text in (*AWKWARD, "\t=1", " =1")])
    with (tmp_path / "sheet.csv").open(encoding="utf-8-sig", newline="") as file:
        assert not [cell for (cell,) in csv.reader(file) if cell[0] in "=+-@＝\t\r "]
    assert {cell.data_type for (cell,) in openpyxl.load_workbook(tmp_path / "sheet.xlsx").active} == {"s"}


def test_a_text_that_excel_would_cut_is_refused_and_the_old_file_stays(tmp_path):
    (tmp_path / "sheet.xlsx").write_text("old")
    with pytest.raises(BotmuxError, match="row 2"):
        write_table(tmp_path / "sheet.xlsx", ["text"], [["x" * 40_000]])
    assert (tmp_path / "sheet.xlsx").read_text() == "old"
