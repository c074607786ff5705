"""Staff keep what their sheet has: its categories, its order and its other columns."""

import io
import zipfile
from base64 import b64decode
from copy import copy

import httpx
import openpyxl
import pytest
from support import built, serving, write_files

from botmux.content.editing.entries import checked
from botmux.content.editing.merged_entries import FileEntries, MergedEntries
from botmux.content.entries import filed_of, read_entries
from botmux.content.exporting import sheet_table
from botmux.content.files.folder import BotFolder
from botmux.content.files.writing import table_bytes
from botmux.content.updating.files import updated_sheets
from botmux.messages import speaking
from botmux.v1.content_pb2 import Edit, Entry

ROWS = [
    ["Owner", "Category", "Question", "Answer", "Notes"],
    ["Ann", "Visiting", "Where is the parking?", "Behind the shop.", "private-note"],
    ["Bo", "Orders", "How long does delivery take?", "Three days.", ""],
    ["", "", "Do you sell gift cards?", "At the till.", ""],
    ["Ann", "Visiting", "Are dogs allowed?", "On a lead.", ""],
]
QUESTIONS = [row[2] for row in ROWS[1:]]


def read(folder, files):
    return filed_of(read_entries(BotFolder(write_files(folder, files), print), "faq"))


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    built(root := tmp_path_factory.mktemp("own"), {"faq.csv": "\n".join(map(",".join, ROWS))})
    with serving(root) as served:
        served.root = root
        yield served


@pytest.fixture
def call(server):
    def post(name, status=200, **body):
        response = httpx.post(f"{server.url}/v1/{name}", json=body, timeout=60)
        assert response.status_code == status, response.text
        return response.json()

    start = post("list_edits")["total"]
    yield post
    for number in range(post("list_edits")["total"], start, -1):
        post("undo_edit", number=number)


def listed(call, **request):
    return [one["entry"]["questions"][0] for one in call("list_entries", **request)["entries"]]


def change(call, question, status=200, **fields):
    [served] = call("list_entries", question=question)["entries"]
    return call("change_entry", status, entry=served["entry"] | fields, version=served["version"], exclusive=True)


def test_entries_are_listed_in_the_sheets_order_and_found_by_category_or_any_cell(call):
    change(call, QUESTIONS[2], answers=["Online."])
    page = call("list_entries")
    assert (listed(call), page["other_columns"]) == (QUESTIONS, ["Owner", "Notes"])
    assert [(one["name"], one["entries"]) for one in page["categories"]] == [("Visiting", 2), ("Orders", 1), ("", 1)]
    assert listed(call, category="Visiting") == listed(call, query="ann") == QUESTIONS[::3]
    assert listed(call, category="") == [QUESTIONS[2]]
    for query in ("parking?", "“Parking”！", "where,parking.", "(shop)"):
        assert listed(call, query=query) == QUESTIONS[:1]


def test_the_export_is_the_own_sheet_with_the_edits(call):
    answer, follow_up = "Two\vdays_x000D_.", "Fast; or cheap | free?"
    cells = {"Owner": "Bo", "Notes": "=new"}
    changed = change(call, QUESTIONS[1], answers=[answer], category="Post", other_columns=cells, follow_ups=[follow_up])
    assert call("ask", text=QUESTIONS[1])["suggestions"] == [follow_up]
    data = b64decode(call("export_entries", format="xlsx")["data"])
    rows = [[cell or "" for cell in row[:5]] for row in openpyxl.load_workbook(io.BytesIO(data)).active.values]
    assert rows == [*ROWS[:2], ["Bo", "Post", QUESTIONS[1], "Two_x000B_days_x005F_x000D_.", "=new"], *ROWS[3:]]
    assert changed["served"]["entry"]["other_columns"] == cells


def test_a_change_that_leaves_the_category_out_keeps_it_unless_it_clears(call):
    change(call, QUESTIONS[1], urgent=True)
    for clears, kept in ((False, ("Orders", {"Owner": "Bo"}, True)), (True, ("", {}, False))):
        [served] = call("list_entries", question=QUESTIONS[1])["entries"]
        entry = {"id": served["entry"]["id"], "questions": QUESTIONS[1:2], "answers": ["Soon."]}
        entry = call("change_entry", entry=entry, version=served["version"], clears=clears)["served"]["entry"]
        assert (entry["category"], entry["other_columns"], entry["urgent"]) == kept


def test_no_release_holds_the_other_columns(call, server):
    change(call, QUESTIONS[1], other_columns={"Notes": "private-edit"})
    release = built(server.root, {})
    assert not [path for path in release.folder.rglob("*.json") if b"private-" in path.read_bytes()]
    assert "no column" in change(call, QUESTIONS[1], 400, other_columns={"answer": "x"})["message"]


def test_a_second_entry_for_a_question_is_refused_by_that_entrys_name(call):
    twin = {"questions": ["are dogs allowed"], "answers": ["No."]}
    assert f'"{QUESTIONS[3]}"' in call("add_entry", 409, entry=twin, exclusive=True)["message"]
    assert f'"{QUESTIONS[3]}"' in change(call, QUESTIONS[0], 409, questions=twin["questions"])["message"]
    call("add_entry", entry=twin | {"only_for": "channel=app"}, exclusive=True)


def test_the_history_says_which_edits_are_undone(call):
    edit = change(call, QUESTIONS[0], category="Cars")["edit"]["number"]
    undo = call("undo_edit", number=edit)["edit"]["number"]
    assert call("list_edits", limit=2)["undone"] == [edit]
    call("undo_edit", number=undo)
    assert call("list_edits", limit=3)["undone"] == [undo]


@pytest.mark.parametrize("header", ["分类", "類別", "Category (optional)", "问题分类"])
def test_the_first_column_of_categories_counts_and_a_second_is_kept(tmp_path, header):
    filed = read(tmp_path, {"faq.csv": f"{header},{header},问题,答案\n售后,退货,几天能退,七天\n"})
    [entry] = filed.entries.values()
    assert (entry.category, dict(entry.other_columns)) == ("售后", {f"{header} (2)": "退货"})


def test_worksheets_keep_their_order_and_a_hidden_column_stays_unread(tmp_path):
    book = openpyxl.Workbook()
    for sheet, question in ((book.active, "Z?"), (book.create_sheet("A"), "A?")):
        sheet.append(["question", "answer", "cost"])
        sheet.append([question, "Yes.", "9"])
        sheet.column_dimensions["C"].hidden = True
    book.save(tmp_path / "faq.xlsx")
    filed = read(tmp_path, {})
    assert ([entry.questions[0] for entry in filed.entries.values()], filed.other_columns) == (["Z?", "A?"], [])


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
@pytest.mark.parametrize("text", ["a\vb", "a_x000D_b", "_x005F_x000A_", "a\0\x1b\uffffb", "a;b\\|c；d", "_x000D\vb"])
def test_any_text_survives_an_export(tmp_path, suffix, text):
    given = Entry(id="1", questions=["Q?"], answers=[text], follow_ups=[text, "next"], not_for=[text], category="售后")
    given.other_columns["Notes"] = text
    sheet = MergedEntries("faq", FileEntries({"1": checked(given, "faq")}, other_columns=["Notes"]), ())
    assert read(tmp_path, {f"faq{suffix}": table_bytes(suffix, *sheet_table(sheet))}).entries == {"1": given}


@pytest.mark.parametrize("language", ["en", "zh"])
def test_an_other_column_is_not_read_as_one_of_botmuxs_after_an_export(tmp_path, language):
    text = "id,编号,question,answer,from,开始时间\nhours,1,Open late?,No.,,2030-01-01\n"
    filed = read(tmp_path / "own", {"faq.csv": text})
    with speaking(language):
        exported = table_bytes(".csv", *sheet_table(MergedEntries("faq", filed, ())))
    assert read(tmp_path / "out", {"faq.csv": exported}).entries == filed.entries


def test_an_escape_is_read_from_excels_table_of_strings(tmp_path):
    space = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
    kind = "application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
    swaps = {
        't="inlineStr"><is><t>here</t></is>': 't="s"><v>0</v>',
        "</Types>": f'<Override PartName="/xl/strings.xml" ContentType="{kind}"/></Types>',
    }
    source = zipfile.ZipFile(io.BytesIO(table_bytes(".xlsx", ["question", "answer"], [["Q?", "here"]])))
    with zipfile.ZipFile(tmp_path / "faq.xlsx", "w") as target:
        target.writestr("xl/strings.xml", f"<sst {space}><si><t>a_x005F_x000D_b_x000A_c</t></si></sst>")
        for name in source.namelist():
            text = source.read(name).decode().replace(kind, "unused")
            for old, new in swaps.items():
                text = text.replace(old, new)
            target.writestr(name, text)
    assert [entry.answers for entry in read(tmp_path, {}).entries.values()] == [["a_x000D_b\nc"]]


@pytest.mark.parametrize(
    ("deletes", "in_file", "served", "clash"),
    [
        (False, {"Owner": "Bo", "Notes": "old"}, {"Owner": "Bo", "Notes": "mine"}, ""),
        (False, {"Notes": "theirs"}, {"Notes": "mine"}, "both changed the other columns"),
        (True, {"Notes": "theirs"}, None, ""),
    ],
)
def test_other_columns_merge_with_the_file_cell_by_cell(deletes, in_file, served, clash):
    before = Entry(id="1", questions=["Q?"], answers=["A."], other_columns={"Owner": "Ann", "Notes": "old"})
    after, filed = copy(before), Entry(id="1", questions=["Q?"], answers=["A."], other_columns=in_file, category="New")
    after.other_columns["Notes"] = "mine"
    edit = Edit(number=1, stamp="e1", bot="faq", id="1", before=before, after=None if deletes else after)
    sheet = MergedEntries("faq", FileEntries({"1": filed}), [edit])
    entry = sheet.entries.get("1")
    assert (entry and dict(entry.other_columns), sheet.clashes.get("1", "")) == (served, clash)


@pytest.mark.parametrize(
    "header",
    [
        "Question,Answer,问题,答案",
        "question_en,answer_en,question_zh,answer_zh",
        "问题（英文）,英文答案,中文问题,中文答案",
    ],
)
def test_a_sheet_with_the_two_languages_side_by_side_is_read_and_updated_in_both(tmp_path, header):
    filed = read(tmp_path, {"faq.csv": f"{header}\nAre dogs allowed?,On a lead.,可以带狗吗？,请牵绳。\n"})
    [entry] = filed.entries.values()
    assert (entry.questions, entry.answers) == (["Are dogs allowed?", "可以带狗吗？"], ["On a lead.", "请牵绳。"])
    (after := copy(entry)).questions[1] = "能带狗吗？"
    sheet = MergedEntries("faq", filed, [Edit(number=1, stamp="e1", bot="faq", id=entry.id, before=entry, after=after)])
    [data] = updated_sheets(sheet, tmp_path, [tmp_path / "faq.csv"], "csv").values()
    assert "Are dogs allowed?,On a lead.,能带狗吗？,请牵绳。" in data.decode().replace('"', "")
