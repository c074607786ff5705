import csv
import io
import random
import zipfile

import openpyxl
import pytest
import xlwt
from hypothesis import given
from hypothesis import strategies as st
from support import write_files

from botmux.content import entries as entries_module
from botmux.content.entries import read_entries
from botmux.content.files import worksheet
from botmux.content.files.folder import BotFolder
from botmux.content.files.tables import Column, read_table
from botmux.errors import ContentError

ROWS = [
    ["问题", "答案"],
    ["社保余额怎么查询？", "登录小程序，点“我的账户”。"],
    ["社保卡丢了怎么办", "先挂失,再补办。\n详见 https://example.com/a?b=1"],
    ["可以退吗", 'Say "yes"; then wait'],
]
CLEAN = {question: [answer] for question, answer in ROWS[1:]}


def as_csv(rows, separator=",", ending="\n"):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator=ending).writerows(rows)
    return text.getvalue()


def as_xlsx(sheets, prepare=lambda book: None):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    prepare(book)
    book.save(data := io.BytesIO())
    return data.getvalue()


def as_xls(rows, pattern="General", prepare=lambda sheet: None):
    book = xlwt.Workbook()
    sheet, style = book.add_sheet("一"), xlwt.easyxf(num_format_str=pattern)
    for number, row in enumerate(rows):
        for column, cell in enumerate(row):
            sheet.write(number, column, cell, style)
    prepare(sheet)
    book.save(data := io.BytesIO())
    return data.getvalue()


def with_xml(workbook, old, new):
    """For what openpyxl cannot write, or writes slowly."""
    with zipfile.ZipFile(io.BytesIO(workbook)) as source, zipfile.ZipFile(data := io.BytesIO(), "w") as target:
        assert any(old in source.read(name) for name in source.namelist())
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(old, new))
    return data.getvalue()


def read(root, files, warnings=None, stem="faq"):
    folder = BotFolder(write_files(root, files), (warnings if warnings is not None else []).append)
    return read_entries(folder, stem)


def answers(entries):
    return {"|".join(entry.questions): list(entry.answers) for entry in entries}


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("faq.csv", as_csv(ROWS).encode("gb18030")),
        ("FAQ.CSV", as_csv(ROWS, ending="\r\n").encode("utf-8-sig")),
        ("faq.tsv", as_csv(ROWS, "\t").encode("utf-16")),
        ("faq.csv", "sep=;\n" + as_csv(ROWS, ";")),
        ("faq.csv", as_csv([["社保问答（2026）"], [], [" Question ", "ANSWER (required)", ""], *ROWS[1:], ["", ""]])),
        ("faq.csv", as_csv([[note, a, q] for note, (q, a) in zip(["备注", "x", "", "y"], ROWS, strict=True)])),
        ("faq.xlsx", as_xlsx({"一": [["社保问答"], [], *ROWS]}, lambda book: book["一"].merge_cells("A1:B1"))),
        ("faq.xls", as_xls(ROWS)),
        # Excel keeps an xls file's theme in a zip archive inside it.
        ("faq.xls", as_xls(ROWS) + as_xlsx({"theme": []})),
        ("faq.xls", as_xlsx({"一": ROWS})),
    ],
    ids=["gb18030", "bom", "utf-16", "semicolons", "title", "columns", "xlsx", "xls", "theme", "misnamed"],
)
def test_a_sheet_gives_the_same_entries_however_it_was_saved(tmp_path, name, data):
    clean = read(tmp_path / "clean", {"faq.csv": as_csv(ROWS)})
    entries = read(tmp_path / "saved", {name: data})
    assert answers(entries) == CLEAN
    assert [entry.id for entry in entries] == [entry.id for entry in clean]


@given(
    st.lists(st.lists(st.text(st.sampled_from('ab 问,;"\n\t|='), max_size=8), min_size=2, max_size=2), max_size=5),
    st.sampled_from(",;\t"),
)
def test_any_cells_survive_a_round_trip(tmp_path_factory, rows, separator):
    root = write_files(
        tmp_path_factory.mktemp("bot"),
        {"t.csv": as_csv([["question", "answer"], *rows], separator).encode("utf-8-sig")},
    )
    records = read_table(BotFolder(root, print), root / "t.csv", [Column("question"), Column("answer")])
    stripped = [[cell.strip() for cell in row] for row in rows]
    assert [[record["question"], record["answer"]] for record in records] == [row for row in stripped if any(row)]


def test_worksheets_merged_cells_formats_and_links_are_read_as_they_are_seen(tmp_path):
    header = ["分类", "标准问", "相似问", "答案"]

    def prepare(book):
        book["缴费"].merge_cells("B2:B3")
        book["缴费"].merge_cells("D2:D3")
        book["缴费"]["D2"].number_format = "0%"
        book["办卡"].merge_cells("A2:D2")
        book["办卡"]["D3"].hyperlink = "https://example.com/card"
        book["草稿"].sheet_state = "hidden"

    sheets = {
        "缴费": [header, ["钱", "比例是多少", "交几个点\n费率多少", 0.15], ["钱", None, "扣多少|扣几成", None]],
        "办卡": [header, ["—— 卡 ——"], ["卡", "怎么办卡", None, "点这里"]],
        "说明": [["本表由客服部维护"]],
        "草稿": [header, ["x", "未发布的问题", None, "未发布"]],
    }
    warnings = []
    assert answers(read(tmp_path, {"faq.xlsx": as_xlsx(sheets, prepare)}, warnings)) == {
        "比例是多少|交几个点|费率多少|扣多少|扣几成": ["15%"],
        "怎么办卡": ["点这里 (https://example.com/card)"],
    }
    assert ["说明" in warnings[0], "草稿" in warnings[1] and "hidden" in warnings[1]] == [True, True]


def test_an_xls_cell_keeps_its_format(tmp_path):
    assert answers(read(tmp_path, {"faq.xls": as_xls([ROWS[0], ["比例", 0.15]], "0%")})) == {"比例": ["15%"]}


HIDING = [
    ["question", "answer", "答案", "only for"],
    ["Postage?", "Five pounds.", "内部成本两元", None],
    ["Staff code?", "STAFF50", None, None],
    ["Old price?", "#REF!", None, None],
    ["Trade price?", "Ask your agent.", None, "tier=trade"],
]


def hide_in_xlsx(book):
    book["一"].row_dimensions[3].hidden = True
    book["一"].row_dimensions.group(4, hidden=True)
    book["一"].column_dimensions.group("C", "D", hidden=True)


def hide_in_xls(sheet):
    sheet.row(2).hidden = sheet.row(3).hidden = sheet.col(2).hidden = sheet.col(3).hidden = True


@pytest.mark.parametrize(
    "files",
    [{"faq.xlsx": as_xlsx({"一": HIDING}, hide_in_xlsx)}, {"faq.xls": as_xls(HIDING, prepare=hide_in_xls)}],
    ids=["xlsx", "xls"],
)
def test_what_is_hidden_is_left_out_and_named_but_a_hidden_limit_holds(tmp_path, files):
    warnings = []
    entries = read(tmp_path, files, warnings)
    assert answers(entries) == {"Postage?": ["Five pounds."], "Trade price?": ["Ask your agent."]}
    assert {entry.limits[0] for entry in entries} == {"", "tier=trade"}
    assert [warning.partition("sheet 一: ")[2] for warning in warnings] == [
        "hidden, filtered or collapsed rows were left out: 3-4.",
        "hidden columns were left out: C.",
    ]


def test_a_hidden_header_is_named_as_the_cause(tmp_path):
    book = as_xlsx({"一": ROWS}, lambda book: book["一"].row_dimensions.group(1, hidden=True))
    with pytest.raises(ContentError, match=r"no header row .* Hidden rows"):
        read(tmp_path, {"faq.xlsx": book})


@pytest.mark.parametrize(("number", "text"), [(31, "2026年3月1日"), (57, "2026年3月"), (58, "3月1日")])
def test_a_chinese_built_in_date_is_shown_in_an_answer_and_whole_in_a_limit(tmp_path, number, text):
    def prepare(book):
        book["一"]["B2"].number_format = book["一"]["C2"].number_format = "0.00"

    book = as_xlsx({"一": [["问题", "答案", "生效日期"], ["哪天截止", 46082, 46082]]}, prepare)
    (entry,) = read(tmp_path, {"faq.xlsx": with_xml(book, b'numFmtId="2"', b'numFmtId="%d"' % number)})
    assert (list(entry.answers), entry.limits[1]) == ([text], "2026-03-01")


def test_a_number_that_its_format_cannot_show_names_its_row(tmp_path):
    with pytest.raises(ContentError, match="row 2: a cell shows the error ###"):
        read(tmp_path, {"faq.xls": as_xls([ROWS[0], ["电话", 13800138000]], "yyyy-mm-dd")})


def test_merged_whole_columns_cost_only_the_cells_in_use(tmp_path, monkeypatch):
    monkeypatch.setattr(worksheet, "MAX_CELLS", 30)
    book = as_xlsx({"一": [ROWS[0], ["发票", "找客服"], ["退款"]]})
    merges = b'<mergeCells><mergeCell ref="B2:B1048576"/><mergeCell ref="C1:XFD1048576"/></mergeCells>'
    files = {"faq.xlsx": with_xml(book, b"</sheetData>", b"</sheetData>" + merges)}
    assert answers(read(tmp_path, files)) == {"发票": ["找客服"], "退款": ["找客服"]}
    with pytest.raises(ContentError, match="sheet 一: over the limit of 30 cells"):
        read(tmp_path, {"faq.xlsx": with_xml(book, b'r="A3"', b'r="XFD3"')})


@pytest.mark.parametrize("row", ["Price?,It is {0} pounds,", "Price?,It is {0} pounds,shop={0}", "多少钱,{0}元,"])
def test_one_question_under_many_answers_takes_a_few_comparisons_a_row(tmp_path, monkeypatch, row):
    calls, takes = [], entries_module._WithoutId._takes
    monkeypatch.setattr(entries_module._WithoutId, "_takes", lambda *given: calls.append(0) or takes(*given))
    entries = read(tmp_path, {"faq.csv": "question,answer,only for\n" + "\n".join(map(row.format, range(400)))})
    assert len({entry.id for entry in entries}) == 400
    assert len(calls) <= 2 * 400


def test_rows_of_one_question_pair_up_by_language_and_a_repeated_row_adds_nothing(tmp_path):
    cells = ["At nine.", "At ten.", "九点。", "At nine.", "十点。"]
    entries = read(tmp_path, {"faq.csv": as_csv([ROWS[0], *(["When?", cell] for cell in cells)])})
    assert sorted(list(entry.answers) for entry in entries) == [["At nine.", "九点。"], ["At ten.", "十点。"]]


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ('question,answer\na,b\nc,"Open\ne,f\nHow wide?,It is 30"\n', True),
        ('问题\t答案\r\n甲\t乙\r\n丙\t"没关\r\n多宽\t屏幕27½"\r\n', True),
        ('question, answer\na, b\nc, "Open\nHow wide?, 30"\n', True),
        ('question,answer\na,b\nc,"Prices, in pounds:\nBasic, 5\nPro, 1,299"\n', False),
    ],
)
def test_an_open_quote_that_an_inch_sign_closes_is_named(tmp_path, text, named):
    read(tmp_path, {"faq.csv": text}, warnings := [])
    assert [line.startswith("faq.csv, row 3: a quote may not be closed") for line in warnings] == [True] * named


def test_forty_questions_with_one_answer_are_forty_entries(tmp_path):
    rows = [ROWS[0], *([f"第{number}个问题", "请联系人工客服"] for number in range(40))]
    assert len({entry.id for entry in read(tmp_path, {"faq.csv": as_csv(rows)})}) == 40


def test_ids_survive_sorting_and_new_answers(tmp_path):
    changed = [[question, "新的答案"] for question, _ in random.Random(1).sample(ROWS[1:], 3)]
    before, after = (
        read(tmp_path / str(n), {"faq.csv": as_csv([ROWS[0], *rows])}) for n, rows in enumerate((ROWS[1:], changed))
    )
    assert [(e.id, list(e.questions)) for e in before] == [(e.id, list(e.questions)) for e in after]


def test_rows_with_one_id_are_paraphrases_with_an_answer_in_each_language(tmp_path):
    (entry,) = read(
        tmp_path, {"faq.csv": "id,question,answer\n007,When?,At nine.\n007,What time?,\n007,几点？,九点。\n"}
    )
    assert (entry.id, list(entry.questions), list(entry.answers)) == (
        "007",
        ["When?", "What time?", "几点？"],
        ["At nine.", "九点。"],
    )


def test_a_question_under_two_answers_builds_and_both_rows_are_named(tmp_path):
    warnings = []
    entries = read(tmp_path, {"faq.csv": "question,answer\nIs it free?,Yes.\nWhen?,Now.\nis it free,No.\n"}, warnings)
    assert len({entry.id for entry in entries}) == 3
    (warning,) = warnings
    assert warning.startswith("faq.csv, row 2 and faq.csv, row 4: ")
    assert "under two answers" in warning


def test_small_talk_may_have_several_replies(tmp_path):
    entries = read(tmp_path, {"chitchat.csv": "question,answer\nhi,Hello!\nhi,Hey!\n,Welcome!\n"}, stem="chitchat")
    assert answers(entries) == {"hi": ["Hello!", "Hey!", "Welcome!"]}


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("faq.csv", 'question,answer\na,b\nc,"never closed\ne,f\n', "faq.csv, row 3: a quote is not closed"),
        ("faq.csv", 'question,answer\nc,"never closed\ne,"f, g"\n', "faq.csv, row 2: a quote is not closed"),
        ("faq.csv", "question,answer\nwhen,Monday, Tuesday\n", "faq.csv, row 2: 3 cells under 2 headers"),
        ("faq.csv", "question,answer\nwhen,\n", "faq.csv, row 2: this question has no answer"),
        ("faq.csv", "question,answer\n,Monday\n", "faq.csv, row 2: there is an answer but no question"),
        (
            "faq.csv",
            "id,question,answer\na,when,Monday\na,what day,Friday\n",
            "row 3: .* another answer in faq.csv, row 2",
        ),
        ("faq.csv", "", "faq.csv: the file is empty"),
        ("faq.xlsx", "", "faq.xlsx: the file is empty"),
        ("faq.xls", "", "faq.xls: the file is empty"),
        ("faq.csv", "when,Monday\n", "faq.csv: no header row .* question or 问题"),
        ("faq.csv", f"question,answer\n{'x' * 2001},y\n", "row 2: over the limit"),
        ("faq.csv", bytes(range(256)) * 9, "faq.csv: "),
        ("faq.xlsx", b"PK not a workbook", "faq.xlsx: the workbook cannot be opened"),
        (
            "faq.xlsx",
            as_xlsx({"一": [ROWS[0], ["多少", "#REF!"]]}),
            "faq.xlsx, sheet 一, row 2: a cell shows the error",
        ),
    ],
    ids=range(14),
)
def test_a_fault_names_its_file_and_row(tmp_path, name, data, message):
    with pytest.raises(ContentError, match=message):
        read(tmp_path, {name: data})


def test_follow_ups_and_limits_are_read_under_their_chinese_headers(tmp_path):
    text = "问题,答案,相似问,追问,仅限,生效日期,失效日期\n"
    text += "运费,五元,,退货；发票,,,\n运费,免费,,,渠道＝App,2030/1/2,\n,,邮费,,,,2030年2月3日\n"
    (tmp_path / "faq.csv").write_text(text, "utf-8")
    general, limited = read_entries(BotFolder(tmp_path, pytest.fail), "faq")
    assert (general.follow_ups, general.limits) == (["退货", "发票"], ("", "", ""))
    assert (list(limited.questions), limited.limits) == (["运费", "邮费"], ("渠道=app", "2030-01-02", "2030-02-03"))


@pytest.mark.parametrize(
    ("rows", "problem"),
    [
        ("a,Q,A,app,", "row 2: .*channel=app"),
        ("a,Q,A,,3/4/2030", "row 2: .*day or the month first"),
        ("a,Q,A,c=app,\na,R,,c=web,", "row 3: an earlier row"),
    ],
)
def test_a_limit_that_cannot_be_read_stops_the_build(tmp_path, rows, problem):
    (tmp_path / "faq.csv").write_text(f"id,question,answer,only for,until\n{rows}\n")
    with pytest.raises(ContentError, match=problem):
        read_entries(BotFolder(tmp_path, pytest.fail), "faq")
