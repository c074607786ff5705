"""Mending an answer from Chat, Gaps and Suggestions."""

from browser.steps import call, go, press, say, submit
from playwright.sync_api import expect


def answer_box(page):
    return page.get_by_role("dialog").get_by_role("textbox", name="Answer", exact=True)


def dislike(server, text):
    reply = call(server, "ask", text=text)
    call(server, "feedback", session_id=reply["session_id"], turn_id=reply["turn_id"], rating="RATING_DOWN")


def test_writing_an_answer_in_chat_replaces_the_one_that_was_given(visit, server):
    page, before = visit(server), call(server, "list_entries")["total"]
    for asked, answer in (("When is the shop open?", "From ten."), ("so when is your shop open", "From noon.")):
        press(turn := say(page, asked), "This did not help")
        press(turn, "Write an answer")
        answer_box(page).fill(answer)
        submit(page, "Save")
        assert call(server, "ask", text=asked)["text"] == answer

    turn = say(page, "Do you repair violins?")
    for old, new in (("", "No."), ("No.", "On Fridays.")):
        press(turn, "Write an answer")
        expect(answer_box(page)).to_have_value(old)
        answer_box(page).fill(new)
        submit(page, "Save")
    assert call(server, "ask", text="Do you repair violins?")["text"] == "On Fridays."
    assert call(server, "list_entries")["total"] == before + 1


def test_the_chat_and_its_metadata_outlive_a_reload(visit, server):
    page = visit(server)
    press(page, "Metadata")
    page.get_by_label("Names and values").fill("channel=app")
    submit(page, "Use")
    press(turn := say(page, "How do I reset my password?"), "This helped")
    expect(turn.get_by_role("button", pressed=True)).to_be_visible()
    page.reload()
    expect(turn.locator(".bot")).to_have_text("Use the link.")
    expect(turn.get_by_role("button", pressed=True)).to_be_visible()
    expect(page.locator(".metadata")).to_contain_text("channel=app")


def test_a_gap_that_is_an_entrys_own_question_opens_that_entry(visit, server):
    dislike(server, "How long does delivery take?")
    page = visit(server, "gaps")
    expect(gap := page.locator(".gap", has_text="delivery take")).to_be_visible()
    expect(gap.get_by_role("button", name="This answers it")).to_have_count(0)
    press(gap, "Write an answer")
    expect(answer_box(page)).to_have_value("Three days.")
    answer_box(page).fill("A week.")
    submit(page, "Save")
    expect(gap).to_have_count(0)


def test_an_unticked_question_stays_and_undoing_or_dismissing_loses_none(visit, server):
    day, night = "Do you rent out kayaks?", "Do you rent out kayaks at night?"
    for text in (day, day, night):
        call(server, "ask", text=text)
    page = visit(server, "gaps")
    press(gap := page.locator(".gap", has_text="kayaks"), "Write an answer")
    page.get_by_label("Use this question").last.uncheck()
    answer_box(page).fill("At the pier.")
    submit(page, "Save")
    expect(gap.locator("h2")).to_have_text(night)
    assert [call(server, "ask", text=text)["text"] == "At the pier." for text in (day, night)] == [True, False]
    press(page.locator(".toast"), "Undo")
    expect(gap.locator("h2, .samples li")).to_have_count(2)

    press(gap, "Dismiss")
    page.get_by_label(day).uncheck()
    submit(page, "Dismiss")
    expect(gap.locator("h2, .samples li")).to_have_text([day])
    go(page, "Dismissed")
    press(page, "Bring back")
    expect(page.get_by_text("Nothing is dismissed")).to_be_visible()
    go(page, "Unanswered")
    expect(gap.locator("h2, .samples li")).to_have_count(2)


def test_a_rewrite_over_a_colleagues_edit_is_a_conflict(visit, server):
    dislike(server, asked := "Who pays for return postage?")
    page = visit(server, "gaps/suggestions")
    press(page.locator(".item", has_text=asked), "Rewrite")
    page.get_by_role("textbox").fill("Mine.")
    served = call(server, "get_entry", id="postage")["served"]
    call(server, "change_entry", entry=served["entry"] | {"answers": ["Theirs."]}, version=served["version"])
    press(page, "Save")
    expect(page.locator(".versions > div")).to_have_text(["Answer · theirsTheirs.", "Answer · yoursMine."])
    assert call(server, "ask", text=asked)["text"] == "Theirs."
    press(page, "Use theirs")
    expect(answer_box(page)).to_have_value("Theirs.")
    submit(page, "Save")
    expect(page.locator(".toast")).to_have_text("Nothing was changed.")
