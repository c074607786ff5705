from browser.steps import call, go, press, say, submit
from openpyxl import load_workbook
from playwright.sync_api import expect


def answer_to(server, text):
    return call(server, "ask", text=text)["text"]


def open_entry(page, words):
    page.get_by_role("searchbox").fill(words)
    expect(page.locator(".entry")).to_have_count(1)
    page.locator(".entry").click()
    return page.get_by_role("textbox", name="Answer", exact=True)


def test_an_entry_is_found_changed_and_put_back_from_the_history(visit, server):
    page = visit(server, "answers")
    open_entry(page, "DELIVERY").fill("Two days.")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".entry")).to_contain_text("Two days.")
    assert answer_to(server, "How long does delivery take?") == "Two days."

    with page.expect_download() as download:
        press(page, "Export")
    with download.value.path().open("rb") as file:
        assert any("Two days." in row for row in load_workbook(file).active.values)

    go(page, "History")
    edit = page.locator(".item").first
    expect(edit.locator("del")).to_have_text("A: Three days.")
    press(edit, "Undo")
    expect(edit).to_contain_text("Undid")
    expect(page.locator(".item").nth(1)).to_contain_text("Undone")
    expect(page.locator(".item").nth(1).get_by_role("button")).to_have_count(0)
    assert answer_to(server, "How long does delivery take?") == "Three days."


def test_a_deletion_is_undone_from_its_notice(visit, server):
    page = visit(server, "answers")
    open_entry(page, "password")
    submit(page, "Delete")
    expect(page.get_by_role("heading", name="No entry matches")).to_be_visible()
    press(page.locator(".toast"), "Undo")
    expect(page.locator(".entry")).to_contain_text("Use the link.")


def change_meanwhile(server, entry_id, **fields):
    served = call(server, "get_entry", id=entry_id)["served"]
    call(server, "change_entry", entry=served["entry"] | fields, version=served["version"])


def test_a_conflict_shows_both_versions_and_merges_the_other_fields(visit, server):
    page = visit(server, "answers")
    (box := open_entry(page, "postage?")).fill("Mine.")
    change_meanwhile(server, "postage", answers=["Theirs."], category="Returns")
    press(page, "Save")
    expect(page.locator(".versions > div")).to_have_text(["Answer · theirsTheirs.", "Answer · yoursMine."])
    page.keyboard.press("Escape")
    expect(page.get_by_text("Press Escape again")).to_be_visible()
    expect(box).to_have_value("Mine.")
    assert answer_to(server, "Who pays for return postage?") == "Theirs."

    change_meanwhile(server, "postage", follow_ups=["hours"])
    submit(page, "Save")
    entry = call(server, "get_entry", id="postage")["served"]["entry"]
    assert (entry["answers"], entry["category"], entry["follow_ups"]) == (["Mine."], "Returns", ["hours"])


def test_an_entry_that_was_deleted_meanwhile_is_saved_only_when_asked_again(visit, server):
    call(server, "add_entry", entry={"id": "lift", "questions": ["Is there a lift?"], "answers": ["No."]})
    page = visit(server, "answers")
    open_entry(page, "lift").fill("By the door.")
    call(server, "delete_entry", id="lift")
    press(page, "Save")
    expect(page.get_by_text("Someone has deleted this entry")).to_be_visible()
    submit(page, "Save")
    assert answer_to(server, "Is there a lift?") == "By the door."


def test_a_new_entry_for_a_question_that_has_one_replaces_its_answer(visit, server):
    call(server, "add_entry", entry={"questions": ["Do you wrap gifts?"], "answers": ["No."]})
    page = visit(server, "answers")
    press(page, "New entry")
    page.get_by_role("textbox", name="Questions").fill("do you wrap gifts")
    page.get_by_role("textbox", name="Answer", exact=True).fill("For free.")
    press(page, "Save")
    expect(page.get_by_text("This question already has an answer")).to_be_visible()
    submit(page, "Save")
    assert answer_to(server, "Do you wrap gifts?") == "For free."


def test_back_closes_the_editor_and_what_was_typed_can_be_had_back(visit, server):
    page = visit(server, "releases")
    go(page, "Answers")
    (box := open_entry(page, "shop open")).fill("Half done")
    page.go_back()
    expect(page.get_by_role("dialog")).to_have_count(0)
    press(page, "Open it again")
    expect(box).to_have_value("Half done")
    box.fill("Nine to five.")
    submit(page, "Save")
    expect(page.locator(".toast")).to_have_text("Nothing was changed.")


def test_a_gap_joins_an_entry_or_is_dismissed(visit, server):
    for text in ("Can I bring my dog along?", "Who won the football match?"):
        assert call(server, "ask", text=text)["outcome"] != "OUTCOME_ANSWERED"
    call(server, "add_entry", entry={"questions": ["Accessibility"], "answers": ["Guide dogs are welcome."]})
    page = visit(server, "gaps")
    press(page.locator(".gap", has_text="my dog"), "Add to an entry")
    page.get_by_role("searchbox").fill("dogs")
    page.get_by_role("radio", name="Accessibility").check()
    submit(page, "Save")
    assert answer_to(server, "Can I bring my dog along?") == "Guide dogs are welcome."

    press(football := page.locator(".gap", has_text="football"), "Dismiss")
    submit(page, "Dismiss")
    expect(football).to_have_count(0)


def test_thumbs_down_become_a_suggestion_that_changes_nothing_until_it_is_accepted(visit, server):
    page = visit(server)
    for asked in ("How do I reset my password?", "how can I reset my password", "How do I reset my password?"):
        press(turn := say(page, asked), "This did not help")
        expect(turn.get_by_role("button", pressed=True)).to_be_visible()
        press(page, "New conversation")
    go(page, "Gaps")
    go(page, "Suggestions")
    press(page.locator(".item", has_text="Revise the answer"), "Rewrite")
    assert answer_to(server, "How do I reset my password?") == "Use the link."
    page.get_by_role("textbox").fill("Choose Forgot password when you sign in.")
    submit(page, "Save")
    assert answer_to(server, "How do I reset my password?") == "Choose Forgot password when you sign in."
