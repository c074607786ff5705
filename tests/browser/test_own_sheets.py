"""A team's own sheets in the console: the FAQ's columns, and the cells of a price list."""

import io

import openpyxl
import pytest
from browser.steps import call, go, press, say, submit, upload
from formualizer import recalculate_xlsx_file
from playwright.sync_api import expect
from support import serving, write_files

FILES = {
    "faq.csv": "分类,问题,答案,负责人\n门店,几点开门,九点。,老王\n"
    "售后,几天能退货,七天。,小李\n门店,哪里停车,后门。,老王\n",
    "bot.yaml": "kg: {sheets: [{file: prices.xlsx, subject: Product, columns: [Price, Colour]}]}",
}
NAMES = ["Aurora lamp", "Birch desk", "Cedar shelf", *(f"Spare part {number}" for number in range(100, 220))]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    root, book = write_files(tmp_path_factory.mktemp("own"), FILES), openpyxl.Workbook()
    book.active.append(["Product", "Cost", "Price", "Colour"])
    for row, name in enumerate(NAMES, 2):
        book.active.append([name, 10, f"=B{row}*2", "white"])
        book.active[f"C{row}"].number_format = '"$"0.00'
    book.save(root / "prices.xlsx")
    recalculate_xlsx_file(str(root / "prices.xlsx"))
    with serving(root) as served:
        served.root = root
        yield served


def test_entries_keep_their_order_category_and_other_columns(visit, server):
    page = visit(server, "answers")
    expect(page.locator(".entry .strong")).to_have_text(["几点开门", "几天能退货", "哪里停车"])
    page.get_by_label("Category").select_option(label="门店 (2)")
    expect(page.locator(".entry small")).to_have_text(["负责人: 老王"] * 2)
    page.locator(".entry").last.dblclick()
    page.get_by_role("dialog").get_by_label("Category").fill("交通")
    page.get_by_label("负责人").fill("小张")
    submit(page, "Save")
    expect(page.locator(".entry .strong")).to_have_text(["几点开门"])
    with page.expect_download() as download:
        press(page, "Export")
    with download.value.path().open("rb") as file:
        assert list(openpyxl.load_workbook(file).active.values)[3][:4] == ("交通", "哪里停车", "后门。", "小张")


def test_a_turns_steps_name_entries_by_their_questions(visit, server):
    say(page := visit(server), "请问车停在哪里")
    expect(page.locator(".steps")).to_contain_text("“哪里停车”")


def test_two_people_change_the_price_list_and_neither_overwrites_the_other(visit, server):
    mine, theirs = visit(server, "sheets"), visit(server, "sheets")
    expect(mine.get_by_label("Price of Aurora lamp")).to_have_value("$20.00")
    expect(mine.get_by_label("Price of Aurora lamp")).not_to_be_editable()
    mine.get_by_label("Cost of Aurora lamp").fill("12")
    mine.keyboard.press("Enter")
    mine.keyboard.type("30")
    press(mine, "Remove Cedar shelf")
    press(mine, "Add a row")
    mine.keyboard.type("Elm stool")
    mine.get_by_label("Cost of the new row").fill("4.5")
    mine.get_by_role("searchbox").fill("part 219")
    mine.get_by_label("Colour of Spare part 219").fill("green")
    mine.reload()
    expect(mine.get_by_text("5 rows changed, not published yet")).to_be_visible()

    theirs.get_by_label("Cost of Aurora lamp").fill("11")
    theirs.get_by_label("Colour of Birch desk").fill("oak")
    press(theirs, "Preview")
    expect(theirs.get_by_text("What would change")).to_be_visible()
    press(theirs, "Discard")
    press(theirs.locator(".toast"), "Undo")
    press(theirs, "Preview")
    press(theirs, "Publish")
    expect(theirs.get_by_text("is answering now")).to_be_visible()

    press(mine, "Preview")
    expect(mine.locator(".versions > div")).to_have_text(["Cost · theirs11", "Cost · yours12"])
    press(mine, "Keep mine")
    expect(mine.locator(".change .item", has_text="Aurora lamp · Price")).to_contain_text("$22.00$24.00")
    assert "$22.00" in call(server, "ask", text="What is the price of the Aurora lamp?")["text"]
    press(mine, "Publish")
    expect(mine.get_by_text("is answering now")).to_be_visible()
    assert "$9.00" in call(server, "ask", text="What is the price of the Elm stool?")["text"]
    rows = list(openpyxl.load_workbook(server.root / "prices.xlsx").active.values)
    assert rows[2:4] == [("Birch desk", 30, "=B3*2", "oak"), (None,) * 4]
    go(mine, "Sheets")
    expect(mine.get_by_label("Price of Birch desk")).to_have_value("$60.00")
    expect(mine.locator(".pending, .notice")).to_be_hidden()

    go(mine, "Releases")
    press(mine, "Use this release")
    submit(mine, "Use it")
    go(mine, "Sheets")
    expect(mine.locator(".notice")).to_contain_text("Customers get another version of this sheet")


def test_a_price_list_of_another_name_can_replace_the_one_that_is_there(visit, server):
    book = openpyxl.Workbook()
    for row in (("Product", "Price", "Colour"), ("Aurora lamp", "$5", "red")):
        book.active.append(row)
    book.save(data := io.BytesIO())
    upload(page := visit(server, "publish"), "Spring list.xlsx", data.getvalue())
    page.get_by_label("Use Spring list.xlsx as").select_option(label="In place of prices.xlsx")
    expect(page.get_by_text("Replaces: prices.xlsx ← Spring list.xlsx")).to_be_visible()
