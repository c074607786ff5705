"""Changes to the cells of a price sheet, from the request to the file that a build reads."""

import io
import re
import zipfile

import openpyxl
import pytest
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.chart import BarChart, Reference
from openpyxl.styles import Font
from openpyxl.worksheet.table import Table
from support import write_files

from botmux.admin.publishing.drafts import store_draft
from botmux.admin.publishing.sheets import change_rows
from botmux.content.sheets.browsing import sheet_page
from botmux.content.sheets.values import number_for
from botmux.errors import BotmuxError
from botmux.v1.sheets_pb2 import GetSheetRequest, RowChange, SheetRow

CSV = '本店的商品价格表，请勿外传\r\nItem;Cost;Price\r\n"Lamp";10;"$20"\r\n台灯;"1\n2";$30\r\n\r\nDesk;=1+1;$40'


def shop(root, name, content):
    return write_files(
        root, {name: content, "bot.yaml": f"kg: {{sheets: [{{file: {name}, subject: Item, columns: Price}}]}}"}
    )


def page(root, **request):
    return sheet_page(root, GetSheetRequest(**request))


def table(root):
    got = page(root)
    return [[row.cells[column.name] for column in got.columns] for row in got.rows]


def change(root, item, remove=False, **cells):
    """To the row of this name as it is now, or a new row."""
    sheet = page(root, query=item)
    before = next((row for row in sheet.rows if row.cells["Item"] == item), None)
    cells = cells if before else {"Item": item, **cells}
    return RowChange(file=sheet.file, worksheet=sheet.worksheet, before=before, cells=cells, remove=remove)


def drafted(root, *rows):
    """The folder as it would be, or the conflicts."""
    stored = store_draft(root, [], [], rows=rows)
    try:
        change_rows(stored, draft := stored.read())
    except BotmuxError:
        if not draft.conflicts:
            raise
    return list(draft.conflicts) or stored.content


def saved(book):
    book.save(data := io.BytesIO())
    return data.getvalue()


def rezipped(data, edit):
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(out := io.BytesIO(), "w") as target:
        for name, text in edit({name: source.read(name).decode() for name in source.namelist()}).items():
            target.writestr(name, text)
    return out.getvalue()


def as_excel_saves(parts):
    """With the results of its formulas, a shared formula, and an order of calculation."""
    name, results = "xl/worksheets/sheet1.xml", iter((20, 30, 40))

    def shared(match):
        head = f'<f t="shared" ref="C2:C4" si="0">{match[1]}</f>' if "B2" in match[1] else '<f t="shared" si="0"/>'
        return f"{head}<v>{next(results)}</v>"

    chain = '<calcChain xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><c r="C2" i="1"/></calcChain>'
    return parts | {name: re.sub(r"<f>(.*?)</f><v ?/?>(?:</v>)?", shared, parts[name]), "xl/calcChain.xml": chain}


@pytest.fixture
def workbook(tmp_path):
    sheet = (book := openpyxl.Workbook()).active
    sheet.append(["Item", "Cost", "Price", "Room", "Secret"])
    for row, (item, cost) in enumerate((("Lamp", 10), ("台灯", 15), ("Desk", 20)), 2):
        sheet.append([item, cost, f"=B{row}*Rates!$A$1", "Study", "hidden"])
        sheet[f"B{row}"].number_format = sheet[f"C{row}"].number_format = '"$"#,##0.00'
        sheet[f"A{row}"].font = Font(bold=True)
    sheet.merge_cells("D2:D4")
    sheet.column_dimensions["E"].hidden, book.create_sheet("Rates")["A1"] = True, 2
    (chart := BarChart()).add_data(Reference(sheet, 2, 1, 2, 4))
    sheet.add_chart(chart, "G1")
    return shop(tmp_path, "prices.xlsx", rezipped(saved(book), as_excel_saves))


def test_the_grid_shows_what_a_spreadsheet_does(workbook):
    got = page(workbook, query="檯燈？ $30")
    assert [(c.name, c.published, c.computed) for c in got.columns] == [
        ("Item", True, False),
        ("Cost", False, False),
        ("Price", True, True),
        ("Room", False, False),
    ]
    cells = {"Item": "台灯", "Cost": "$15.00", "Price": "$30.00", "Room": "Study"}
    assert list(got.rows) == [SheetRow(number=3, cells=cells, computed=["Price"])]


def test_a_workbook_keeps_its_formats_formulas_and_charts_and_is_worked_out_again(workbook):
    before = (workbook / "prices.xlsx").read_bytes()
    after = drafted(
        workbook,
        change(workbook, "Lamp", remove=True),
        change(workbook, "台灯", Cost="$1,200.5", Room="=cmd|x\v_x000D_"),
        change(workbook, "Chair", Cost="7"),
    )
    assert table(after) == [
        ["台灯", "$1,200.50", "$2,401.00", "=cmd|x\v_x000D_"],
        ["Desk", "$20.00", "$40.00", "Study"],
        ["Chair", "$7.00", "$14.00", ""],
    ]
    sheet = openpyxl.load_workbook(after / "prices.xlsx").active
    assert [cell.value for cell in sheet["C"]] == ["Price", None, *(f"=B{row}*Rates!$A$1" for row in (3, 4, 5))]
    assert (sheet["B3"].value, sheet["D3"].data_type, sheet["A5"].font.bold) == (1200.5, "s", True)
    assert (sheet["E2"].value, sheet["E3"].value) == (None, "hidden")
    names = zipfile.ZipFile(after / "prices.xlsx").namelist()
    assert ("xl/charts/chart1.xml" in names, "xl/calcChain.xml" in names) == (True, False)
    assert (workbook / "prices.xlsx").read_bytes() == before


def test_a_new_row_joins_excels_own_table(tmp_path):
    sheet = (book := openpyxl.Workbook()).active
    for row in (["Item", "Cost", "Price"], ["Lamp", 10, "=Stock[[#This Row],[Cost]]*3"]):
        sheet.append(row)
    sheet.add_table(Table(displayName="Stock", ref="A1:C2"))
    root = shop(tmp_path, "prices.xlsx", saved(book))
    assert table(drafted(root, change(root, "Desk", Cost="5"))) == [["Lamp", "10", "30"], ["Desk", "5", "15"]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gb18030", "utf-16"])
def test_a_text_sheet_keeps_its_other_lines_and_its_encoding(tmp_path, encoding):
    root = shop(tmp_path, "prices.csv", CSV.encode(encoding))
    rows = change(root, "台灯", Price="-5"), change(root, "Lamp", remove=True), change(root, "椅子", Price="=A1")
    expected = '本店的商品价格表，请勿外传\r\nItem;Cost;Price\r\n台灯;"1\n2";-5\r\n\r\nDesk;=1+1;$40\r\n椅子;;\'=A1\r\n'
    assert (drafted(root, *rows) / "prices.csv").read_bytes() == expected.encode(encoding)


def test_a_colleagues_changes_are_merged_unless_they_are_to_the_same_cell(tmp_path):
    root = shop(tmp_path, "prices.csv", "Item,Cost,Price\nLamp,1,2\nDesk,3,4\nSofa,5,6\nBed,7,8\n")
    merging, clashing = change(root, "Lamp", Price="20"), change(root, "Desk", Price="40")
    others = change(root, "Sofa", remove=True), change(root, "Bed", Price="80"), change(root, "Rug", Price="1")
    write_files(root, {"prices.csv": "Item,Cost,Price\nRug,9,10\nSofa,50,6\nDesk,3,44\nLamp,11,2\n"})
    conflicts = sorted(drafted(root, merging, clashing, *others), key=lambda conflict: conflict.index)
    found = [(one.index, one.now.number, list(one.columns)) for one in conflicts]
    assert found == [(1, 4, ["Price"]), (2, 3, ["Cost"]), (3, 0, []), (4, 2, ["Price"])]
    clashing.before.CopyFrom(conflicts[0].now)
    assert table(drafted(root, merging, clashing))[2:] == [["Desk", "3", "40"], ["Lamp", "11", "20"]]


def test_rows_with_one_name_are_told_apart_after_a_move(tmp_path):
    root = shop(tmp_path, "prices.csv", "Item,Cost,Price\nLamp,1,2\nLamp,3,4\n")
    mine = change(root, "Lamp", Price="20")
    write_files(root, {"prices.csv": "Item,Cost,Price\nLamp,3,4\nLamp,1,2\nRug,0,0\n"})
    assert table(drafted(root, mine))[:2] == [["Lamp", "3", "4"], ["Lamp", "1", "20"]]


@pytest.mark.parametrize(
    ("cells", "problem"),
    [({"Price": "5"}, "Price of Lamp is a formula"), ({"Item": " "}, "needs a name"), ({"Secret": "x"}, "no column")],
)
def test_a_bad_change_is_refused(workbook, cells, problem):
    with pytest.raises(BotmuxError, match=problem):
        drafted(workbook, change(workbook, "Lamp", **cells))


def test_a_formula_that_cannot_be_worked_out_stops_the_change(tmp_path):
    sheet = (book := openpyxl.Workbook()).active
    for row in (["Item", "Cost", "Price"], ["Lamp", 10, "=OURMACRO(B2)"]):
        sheet.append(row)
    root = shop(tmp_path, "prices.xlsx", saved(book))
    with pytest.raises(BotmuxError, match=r"cannot be worked out here \(OURMACRO\)"):
        drafted(root, change(root, "Lamp", Cost="5"))


def test_only_a_named_sheet_is_shown_and_an_xls_is_not_changed(tmp_path):
    sheet = (book := xlwt.Workbook()).add_sheet("Prices")
    for place, text in enumerate(["Item", "Price", "Lamp", "2"]):
        sheet.write(*divmod(place, 2), text)
    book.save(data := io.BytesIO())
    root = write_files(shop(tmp_path, "prices.xls", data.getvalue()), {"staff.csv": "Item,Price\nAnn,1\n"})
    assert (table(root), page(root).writable) == ([["Lamp", "2"]], False)
    with pytest.raises(BotmuxError, match=r"Save it as \.xlsx"):
        drafted(root, change(root, "Lamp", Price="5"))
    with pytest.raises(BotmuxError, match="names no file"):
        page(root, file="staff.csv")


@pytest.mark.parametrize(
    ("text", "pattern", "number"),
    [
        ("1,299", "General", 1299),
        ("-2.5", "General", -2.5),
        ("￥９９", '"¥"0.00', 99),
        ("99元", '0"元"', 99),
        ("15", "0%", 0.15),
        ("12.5%", "0%", 0.125),
        ("1,600K", '#,##0,"K"', 1_600_000),
        ("19.99", "0", 19.99),
        ("2030-01-02", "yyyy-mm-dd", 47485),
        ("€5", '"$"0', None),
        ("from $5", '"$"0', None),
        ("$5", "General", None),
        ("007", "General", None),
        ("6901234567890123", "General", None),
        ("5", "@", None),
        ("5-7", "0", None),
    ],
)
def test_what_is_typed_is_a_number_only_if_the_cell_would_show_it_so(text, pattern, number):
    assert number_for(text, pattern, False) == number


TEXTS = st.sampled_from(["", "a, b", 'x"y', "=1", "'=1", "一\n二", "007", "12", "<&>", "a;=b", "_x0041_"])


@pytest.mark.parametrize("name", ["prices.csv", "prices.xlsx"])
@settings(max_examples=12)
@given(st.dictionaries(st.sampled_from(["Lamp", "Desk", "Rug", "床"]), st.none() | st.tuples(TEXTS, TEXTS), min_size=1))
def test_a_sheet_shows_whatever_was_typed_into_it(tmp_path_factory, name, typed):
    rows, book = {"Item": ("Cost", "Price"), "Lamp": ("1", "2"), "Desk": ("3", "4")}, openpyxl.Workbook()
    for item, cells in rows.items():
        book.active.append([item, *cells])
    text = "".join(f"{item},{cost},{price}\n" for item, (cost, price) in rows.items())
    root = shop(tmp_path_factory.mktemp("sheet"), name, text if name.endswith("csv") else saved(book))
    changes = [
        change(root, item, Cost=cells[0], Price=cells[1]) if cells else change(root, item, remove=True)
        for item, cells in typed.items()
        if cells or item in rows
    ]
    # An apostrophe before a formula's sign is a guard, as it is in a file.
    wanted = [[item, *(re.sub("^'=", "=", cell) for cell in cells)] for item, cells in (rows | typed).items() if cells]
    assert table(drafted(root, *changes)) == wanted[1:]
