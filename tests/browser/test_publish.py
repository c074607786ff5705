import pytest
from browser.steps import call, go, press, say, submit, upload
from playwright.sync_api import expect
from support import TINY_FAQ, faq_sheet, serving

from botmux.runtime.release.store import ReleaseStore

HOURS = "When is the shop open?"


@pytest.fixture
def server(tiny_server):
    with tiny_server() as served:
        yield served


def test_a_sheet_is_mended_confirmed_published_and_restored(visit, server):
    page = visit(server, "publish")
    upload(page, "客服 answers.csv", f"question,answer\n{HOURS},\n")
    expect(page.get_by_role("alert")).to_contain_text("客服 answers.csv, row 2: this question has no answer")

    upload(page, "客服 answers.csv", f"question;answer\n{HOURS};Ten to six.\n".encode("utf-16"))
    expect(page.locator(".change")).to_contain_text("Entries 4 → 1")
    expect(page.locator("ins")).to_have_text("A: Ten to six.")
    expect(page.get_by_role("button", name="Publish")).to_be_disabled()
    page.get_by_label("I mean to do this").check()
    press(page, "Publish")
    expect(page.get_by_text("Building.")).to_be_visible()
    page.reload()
    page.get_by_role("link", name="Try it in the chat").click()
    expect(say(page, HOURS).locator(".bot")).to_have_text("Ten to six.")

    go(page, "Publish")
    with page.expect_download() as download:
        press(page.locator(".card", has_text="Replaced files"), "Download faq.csv")
    assert download.value.path().read_text() == faq_sheet(TINY_FAQ)
    press(page, "Restore")
    expect(page.locator(".change")).to_contain_text("Entries 1 → 4")

    go(page, "Releases")
    newest, first = page.locator(".item").first, page.locator(".item").nth(1)
    expect(newest).to_contain_text(f"FAQ: 1 changed, 3 removed ({HOURS}…). From 客服 answers.csv")
    expect(first).to_contain_text("From faq.csv")
    expect(page.locator(".sidebar-foot")).to_contain_text(newest.locator(".strong").inner_text())
    press(page, "Use this release")
    submit(page, "Use it")
    assert call(server, "ask", text=HOURS)["text"] == "Nine to five."


def test_a_candidate_is_canaried_and_promoted_and_its_clash_with_an_edit_is_settled(visit, server):
    served = call(server, "get_entry", id="hours")["served"]
    call(server, "change_entry", entry=served["entry"] | {"answers": ["Edited."]}, version=served["version"])
    page = visit(server, "publish")
    upload(page, "faq.csv", faq_sheet(TINY_FAQ | {"hours": (HOURS, "From the file.")}))
    page.get_by_label("As a candidate").check()
    upload(page, "Small talk.csv", "question,answer\nHello,Hi there!\n")
    expect(page.locator(".change h3")).to_have_text(["Chit-chat"])
    expect(page.locator(".notice")).to_contain_text(f'clashes with the file over "{HOURS}"')
    expect(page.get_by_label("As a candidate")).to_be_checked()
    press(page, "Publish")
    page.get_by_role("link", name="Start a canary").click()
    assert call(server, "ask", text="Hello")["text"] != "Hi there!"

    press(page, "Start a canary")
    page.get_by_label("Share of conversations").fill("100")
    submit(page, "Start")
    assert call(server, "ask", text="Hello")["text"] == "Hi there!"
    expect(page.get_by_text("1 turn compared")).to_be_visible()
    go(page, "Publish")
    upload(page, "My cases.csv", f"question,answer\n{HOURS},Edited.\n")
    expect(page.locator(".change h3")).to_have_text(["Chit-chat", "Other files"])
    expect(page.get_by_text("is running as a canary")).to_be_visible()
    go(page, "Releases")
    press(page, "Promote")
    page.get_by_label("Go ahead even if there are no test cases").check()
    submit(page, "Promote")
    expect(page.locator(".card", has_text="Past canaries")).to_contain_text("Promoted")

    go(page, "Answers")
    assert call(server, "ask", text=HOURS)["text"] == "Edited."
    press(page, "Use the file")
    expect(page.locator(".entry", has_text=HOURS)).to_contain_text("From the file.")


def test_a_failed_promotion_names_its_cases_and_the_page_outlasts_an_outage(visit, server):
    page = visit(server, "publish", viewport={"width": 360, "height": 640})
    upload(page, "faq.csv", faq_sheet(TINY_FAQ | {"hours": (HOURS, "Never.")}))
    upload(page, "Test cases of the shop for the winter.csv", f"question,answer\n{HOURS},Nine to five.\n")
    for label in page.get_by_text("Use as", exact=True).all():
        assert label.bounding_box()["height"] < 25
    assert page.get_by_label("Use Test cases").bounding_box()["width"] > 150
    page.get_by_label("As a candidate").check()
    press(page, "Publish")
    page.get_by_role("link", name="Start a canary").click()
    press(page, "Start a canary")
    page.get_by_label("Answers that may differ").fill("55")
    submit(page, "Start")
    assert call(server, "list_canaries")["canaries"][0]["plan"]["max_disagreement"] == pytest.approx(0.55)

    page.context.set_offline(True)
    page.locator("h1").click()
    expect(page.get_by_role("alert")).to_contain_text("This did not load")
    page.context.set_offline(False)
    press(page, "Promote")
    submit(page, "Promote")
    expect(page.locator("main .notice")).to_contain_text(f"{HOURS} → Never.")


def test_a_candidate_with_nothing_new_is_said_to_be_in_use(visit, server):
    page = visit(server, "publish")
    press(page, "Rebuild")
    page.get_by_label("As a candidate").check()
    press(page, "Publish")
    expect(page.get_by_text("was already answering")).to_be_visible()


def test_a_server_of_one_release_says_that_it_cannot_publish(visit, server, tmp_path):
    with serving(ReleaseStore(server.root).current().folder, "--state", tmp_path, "--log-days", 0) as fixed:
        page = visit(fixed, "publish")
        expect(page.get_by_text("This server cannot publish")).to_be_visible()
        expect(page.locator("input[type=file]")).to_have_count(0)
        go(page, "Releases")
        expect(page.get_by_text("This server is fixed to release")).to_be_visible()
        go(page, "Traffic")
        expect(page.get_by_text("The conversation log is off")).to_be_visible()
