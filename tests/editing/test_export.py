"""`botmux export` over the user's own sheet."""

import asyncio
import csv
import io
from zipfile import ZipFile

import openpyxl
import pytest
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.chart import BarChart, Reference
from openpyxl.styles import Font
from openpyxl.worksheet.table import Table
from support import write_files

from botmux.cli.main import main
from botmux.content.editing.log import open_log
from botmux.content.entries import filed_of, read_entries
from botmux.content.files.folder import BotFolder
from botmux.content.files.workbooks import read_workbook
from botmux.content.sheets.workbook import recalculated
from botmux.content.updating.files import updated_files
from botmux.runtime.stores.location import Location, open_database
from botmux.v1.content_pb2 import Edit, Entry

ROWS = [
    ["分类", "答案", "问题", "相似问", "备注"],
    ["售后", "七天。", "几天能退货", "退货期限|多久能退", "-5 法务已审"],
    ["售后", "寄件人。", "运费谁出", "", "问老王"],
    ["Shop", "At nine.", "When do you open?", "", "check in May"],
]


def entries(folder):
    return filed_of(read_entries(BotFolder(folder, lambda _: None), "faq")).entries


def edit(folder):
    """Changes the first entry, deletes the second, and adds one."""
    first, second, _ = entries(folder).values()
    changed = Entry(id=first.id, questions=["几天能退货", "退货期限", "退货时限"], answers=["十四天。"], urgent=True)
    changed.MergeFrom(Entry(category=first.category, other_columns=first.other_columns))
    added = Entry(id="gift", questions=["Gift cards?", "Vouchers; coupons?"], answers=["=Yes"])

    async def make(_):
        versions = {"before": first, "after": changed}, {"before": second}, {"after": added}
        return [Edit(bot="faq", id=next(iter(one.values())).id, **one) for one in versions]

    async def append():
        async with open_database(Location(folder / ".botmux")) as database:
            await (await open_log(database)).append(make)

    asyncio.run(append())


def as_csv(rows, separator=","):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize(("name", "separator"), [("faq.csv", ";"), ("FAQ.tsv", "\t")])
def test_a_text_sheet_keeps_its_columns_its_order_and_its_separator(tmp_path, name, separator):
    edit(write_files(tmp_path, {name: as_csv([["客服知识库"], *ROWS], separator).encode("gb18030")}))
    assert main(["export", str(tmp_path)]) == 0
    rows = list(csv.reader(io.StringIO((tmp_path / name).read_text("utf-8-sig")), delimiter=separator))
    assert [row[:5] for row in rows[1:]] == [
        ROWS[0],
        ["售后", "十四天。", "几天能退货", "退货期限\n退货时限", "-5 法务已审"],
        ROWS[3],
        ["", "'=Yes", "Gift cards?", "", ""],
        ["", "", "Vouchers; coupons?", "", ""],
    ]
    assert (rows[0][0], rows[1][5:]) == ("客服知识库", ["id", "urgent", "exported"])


def test_a_workbook_keeps_its_formats_formulas_merges_hidden_rows_and_other_worksheets(tmp_path):
    book = openpyxl.Workbook()
    sheet, book.create_sheet("Notes")["A1"] = book.active, "mine"
    for row in (*ROWS[:3], ["Opening"], ROWS[3], ["", "Not yet.", "A draft?"]):
        sheet.append(row)
    for cells in ("A2:A3", "A4:E4"):
        sheet.merge_cells(cells)
    sheet["E5"], sheet["C2"].font, sheet.row_dimensions[6].hidden = "=1+1", Font(bold=True), True
    book.save(tmp_path / "faq.xlsx")
    edit(tmp_path)
    assert main(["export", str(tmp_path)]) == 0
    sheet, notes = openpyxl.load_workbook(tmp_path / "faq.xlsx").worksheets
    cells = {"A2": "售后", "B2": "十四天。", "E3": None, "A4": "Opening", "E5": "=1+1", "C6": "A draft?", "B7": "=Yes"}
    assert {name: sheet[name].value for name in cells} == cells
    assert (sheet["C2"].font.bold, sheet["B7"].data_type, notes["A1"].value) == (True, "s", "mine")
    assert [entry.answers[0] for entry in entries(tmp_path).values()] == ["十四天。", "At nine.", "=Yes"]


@pytest.mark.parametrize(("other", "opening"), [("SUM(1,1)", '="From "&Prices!C2'), ("NO.SUCH(1,1)", "From 12")])
def test_a_workbook_keeps_its_charts_and_results_and_no_edit_reaches_another_entry(tmp_path, other, opening):
    book, path = openpyxl.Workbook(), tmp_path / "faq.xlsx"
    sheet, prices = book.active, book.create_sheet("Prices")
    for row in (*ROWS[:3], ["=A3", '="From "&Prices!C2', "How much?"]):
        sheet.append(row)
    for row in (["Plan", "Net", "Gross"], ["Basic", 10, "=B2*1.2", "=SUM(1,1)"]):
        prices.append(row)
    sheet.add_table(Table(displayName="FAQ", ref="A1:E4"))
    (chart := BarChart()).add_data(Reference(prices, 3, 2))
    prices.add_chart(chart)
    book.save(path)
    with ZipFile(io.BytesIO(recalculated(path.read_bytes(), ""))) as source, ZipFile(path, "w") as target:
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(b"SUM(1,1)", other.encode()))
    edit(tmp_path)
    assert main(["export", str(tmp_path)]) == 0
    assert read_workbook(path, "")[1].rows[1] == ["Basic", "10", "12", "2"]
    sheet, prices = openpyxl.load_workbook(path).worksheets
    assert (sheet["A4"].value, sheet["B4"].value, prices["C2"].value) == ("售后", opening, "=B2*1.2")
    assert (sheet.tables["FAQ"].ref, sheet.tables["FAQ"].column_names) == ("A1:H6", [one.value for one in sheet[1]])
    assert len(prices._charts) == 1


@pytest.mark.parametrize("name", ["faq.xls", "faq.csv"])
def test_another_format_becomes_xlsx_with_all_its_columns(tmp_path, name):
    sheet = (book := xlwt.Workbook()).add_sheet("FAQ")
    for number, row in enumerate(ROWS):
        for column, text in enumerate(row):
            sheet.write(number, column, text)
    book.save(tmp_path / name) if name == "faq.xls" else write_files(tmp_path, {name: as_csv(ROWS)})
    edit(tmp_path)
    assert main(["export", str(tmp_path), "--format", "xlsx"]) == 0
    assert [path.name for path in tmp_path.glob("faq.*")] == ["faq.xlsx"]
    assert openpyxl.load_workbook(tmp_path / "faq.xlsx").active["E4"].value == "check in May"


QUESTIONS = st.lists(st.sampled_from(["a?", "b?", "c; d?", "=e", "几天", "退货", "f?"]), min_size=1, unique=True)
VERSIONS = st.fixed_dictionaries(
    {
        "questions": QUESTIONS,
        "answers": st.sampled_from([["One."], ["Two."], ["One.", "是的。"], ["不行。"]]),
        "follow_ups": st.lists(st.sampled_from(["a?", "y"]), unique=True),
        "only_for": st.sampled_from(["", "channel=app"]),
        "urgent": st.booleans(),
    }
)


@pytest.mark.parametrize("name", ["faq.csv", "faq.xlsx"])
@settings(max_examples=15)
@given(st.lists(st.dictionaries(st.sampled_from("xyz"), VERSIONS, min_size=1), min_size=1, max_size=2))
def test_a_sheet_reads_as_whatever_it_was_last_updated_to(tmp_path_factory, name, versions):
    folder, rows = (
        tmp_path_factory.mktemp("sheet"),
        [["question", "answer", "id", "similar"], ["a?", "One.", "x", "b?"]],
    )
    rows += [["几天", "", "x", ""], ["f?", "One.", "y", ""]]
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.active.merge_cells("B2:B4")
    book.save(folder / name) if name == "faq.xlsx" else write_files(folder, {name: as_csv(rows)})
    for version in versions:
        wanted = {key: Entry(id=key, **fields) for key, fields in version.items()}
        write_files(folder, updated_files(folder, {folder / name: folder / name}, "faq", wanted, "e1"))
        for key, entry in (read := entries(folder)).items():
            for one in (entry, wanted[key]):
                one.questions[1:], one.answers[:] = sorted(one.questions[1:]), sorted(one.answers)
        assert read == wanted
