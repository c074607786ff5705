from browser.steps import call, go, press, say, submit
from playwright.sync_api import expect


def test_each_turn_is_explained_and_can_be_rated(visit, server):
    page = visit(server)
    first = say(page, "Who pays for return postage?")
    say(page, "When is the shop open?")
    explanation = page.get_by_role("complementary")
    expect(explanation).to_contain_text("Nine to five.")
    press(first, "Why?")
    expect(explanation.locator(".candidates li").first).to_contain_text("We do.")
    expect(explanation.locator(".steps")).to_contain_text("Propose")

    press(first, "This helped")
    expect(first.get_by_role("button", name="This helped")).to_have_attribute("aria-pressed", "true")
    go(page, "Traffic")
    expect(page.locator(".stat", has_text="Liked")).to_contain_text("1 up, 0 down")
    expect(page.get_by_role("row", name="FAQ")).to_be_visible()
    chart = page.get_by_role("group", name="Turns by outcome")
    chart.focus()
    latest = chart.get_by_role("status").inner_text()
    chart.press("ArrowLeft")
    assert chart.get_by_role("status").inner_text() != latest


def test_a_suggestion_is_picked_with_the_keyboard(visit, server):
    page = visit(server)
    expect(page.get_by_role("combobox")).to_be_focused()
    page.keyboard.type("how do i res")
    expect(page.get_by_role("option").first).to_have_text("How do I reset my password?")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator(".bubble.bot")).to_have_text("Use the link.")


def test_a_limited_entry_needs_its_metadata_and_offers_its_follow_ups(visit, server):
    entry = {"questions": ["Is there a dark theme?"], "answers": ["Under Settings."], "follow_ups": ["password"]}
    call(server, "add_entry", entry=entry | {"only_for": "channel=app"})
    page = visit(server)
    expect(say(page, "Is there a dark theme?")).not_to_contain_text("Under Settings.")
    press(page, "Metadata")
    page.get_by_label("Names and values").fill("channel=app")
    submit(page, "Use")
    press(say(page, "Is there a dark theme?"), "How do I reset my password?")
    expect(page.locator(".bubble.bot").last).to_have_text("Use the link.")


def test_a_message_that_did_not_get_through_can_be_sent_again(visit, server):
    page = visit(server)
    expect(page.get_by_role("combobox")).to_be_visible()
    page.context.set_offline(True)
    turn = say(page, "When is the shop open?")
    expect(turn.get_by_role("alert")).to_contain_text("The server did not answer")
    go(page, "Releases")
    expect(page.get_by_role("alert")).to_contain_text("This did not load")
    page.context.set_offline(False)
    go(page, "Chat")
    press(turn, "Send again")
    expect(turn.locator(".bot")).to_have_text("Nine to five.")
