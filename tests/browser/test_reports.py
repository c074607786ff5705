import csv
import io
import uuid

import pytest
from browser.steps import call, go, press, say, settled, submit
from playwright.sync_api import expect

HOURS, LABEL, RESET = "When is the shop open?", "is the label free", "how can I reset my password"
MARKUP = "<img src=x onerror=alert(1)> 請問能開發票嗎"


def talk(server, channel, *texts, rating=None):
    session_id = uuid.uuid4().hex
    for text in texts:
        reply = call(server, "ask", text=text, session_id=session_id, metadata={"channel": channel})
    if rating:
        call(server, "feedback", session_id=session_id, turn_id=reply["turn_id"], rating=rating)


@pytest.fixture(scope="module")
def busy(server):
    for _ in range(26):
        talk(server, "web", HOURS, "thanks")
    talk(server, "app", LABEL, "do you sell parrots", "my parcel is 123456789")
    talk(server, "app", RESET, rating="RATING_DOWN")
    talk(server, "=1+1", MARKUP)
    return server


def stat(page, name):
    return page.locator(".stat").filter(has=page.get_by_text(name, exact=True))


def test_a_manager_reads_the_figures_by_channel_and_follows_one_to_its_conversations(visit, busy):
    page = visit(busy)
    say(page, HOURS)
    go(page, "Reports")
    expect(stat(page, "Conversations").locator("strong")).to_have_text("29")
    expect(stat(page, "Resolved without a person")).to_contain_text("26 of 29")
    expect(page.get_by_text("Resolved without a person: the conversation never")).to_be_visible()
    expect(page.get_by_text("1 test chat is not counted.")).to_be_visible()
    disliked = page.locator(".card", has_text="Most disliked answers")
    expect(disliked.get_by_role("row", name="How do I reset my password?")).to_contain_text("0 / 1")

    page.get_by_label("Channel").select_option("app")
    expect(stat(page, "Conversations").locator("strong")).to_have_text("2")
    press(page, "Disliked 1")
    expect(page.locator("a.logged .strong")).to_have_text([RESET])
    page.get_by_label("Period").select_option("Choose days…")
    page.get_by_label("To", exact=True).fill("2020-01-01")
    page.get_by_label("From").fill("2020-01-01")
    expect(page.get_by_text("No conversation found")).to_be_visible()


def test_the_report_is_exported_in_chinese_for_the_viewer_s_time_zone(visit, busy):
    page = visit(busy, "reports", locale="zh-CN", timezone_id="Asia/Shanghai")
    expect(stat(page, "自助解决率")).to_be_visible()
    with page.expect_download() as download:
        press(page, "导出 CSV")
    rows = list(csv.reader(io.StringIO(download.value.path().read_text("utf-8-sig"))))
    assert rows[1][2:] == ["Asia/Shanghai", "全部渠道"]
    assert ["'=1+1", "1"] in [row[:2] for row in rows]
    go(page, "会话记录")
    page.locator("a.logged", has_text=LABEL).click()
    expect(page.locator(".bubble.user").last).to_have_text("my parcel is [号码]")


def test_conversations_are_paged_searched_and_shown_as_text(visit, busy):
    page = visit(busy, "conversations")
    listed = page.locator("a.logged")
    expect(listed).to_have_count(25)
    press(page, "Older")
    expect(listed).to_have_count(4)
    listed.first.click()
    expect(page.locator(".bubble.bot").first).to_have_text("Nine to five.")
    page.go_back()
    expect(page.get_by_text("Page 2")).to_be_visible()
    page.get_by_role("searchbox").fill("发票")
    expect(listed.locator(".strong")).to_have_text([MARKUP])
    page.get_by_label("Bot").select_option("FAQ")
    expect(listed).to_have_count(0)


def test_each_kind_of_fix_takes_effect_and_is_kept_and_can_be_undone(visit, busy):
    def answer(text):
        return call(busy, "ask_as_test", text=text)["text"]

    def open_conversation(opening):
        page.goto(f"{busy.url}/#/conversations")
        page.locator("a.logged", has_text=opening).click()

    page = visit(busy)
    dialog, turns = page.get_by_role("dialog"), page.locator(".turn")
    open_conversation(LABEL)
    press(turns.nth(0), "Fix")
    dialog.get_by_label("Who pays for return postage?").check()
    submit(page, "Save")
    expect(turns.nth(0)).to_contain_text("Should get: Who pays for return postage?")

    press(turns.nth(2), "Fix")
    dialog.get_by_label("Write a new answer").check()
    dialog.get_by_label("Answer", exact=True).fill("See your orders.")
    press(dialog, "Save")
    expect(dialog.get_by_role("alert")).to_contain_text("Reword it")
    dialog.get_by_label("Question").fill("where is my parcel")
    submit(page, "Save")

    open_conversation(RESET)
    press(page, "Fix")
    dialog.get_by_label("It should not be answered").check()
    submit(page, "Save")
    assert (answer(LABEL), answer("where is my parcel")) == ("We do.", "See your orders.")
    assert answer(RESET) != "Use the link."

    page.goto(f"{busy.url}/#/answers/history")
    expect(page.locator(".item").first).to_contain_text("Out of scope")
    page.goto(f"{busy.url}/#/conversations/cases")
    expect(page.locator(".item .strong")).to_have_text([RESET, "where is my parcel", LABEL])
    press(page.locator(".item").first, "Undo the fix")
    expect(page.locator(".item")).to_have_count(2)
    assert answer(RESET) == "Use the link."


def test_traffic_shows_all_bots_again_once_the_chosen_one_is_removed(visit, busy):
    def without_chitchat(route):
        response = route.fetch()
        route.fulfill(response=response, json=response.json() | {"bots": bots})

    bots, page = ["faq", "chitchat"], visit(busy)
    settled(page)
    page.route("**/v1/get_overview", without_chitchat)
    go(page, "Traffic")
    page.get_by_label("Bot").select_option("Chit-chat")
    expect(page.get_by_text("No turns in this period")).to_be_visible()
    go(page, "Chat")
    bots.remove("chitchat")
    go(page, "Traffic")
    expect(page.get_by_label("Bot")).to_have_value("")
    expect(stat(page, "Turns")).to_be_visible()
