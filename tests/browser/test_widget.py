"""The widget on a page of another origin, served by two routers that share their stores."""

import json
import time
from contextlib import ExitStack

import jwt
import pytest
from browser.shop_site import ShopSite
from browser.steps import call, press
from playwright.sync_api import expect
from support import TINY_FAQ, botmux, eventually, faq_sheet, serving, write_files

SECRET = "s" * 32
RETURNS = '"Two steps:\n1. Print the [label](https://example.com/label)\n2. **Post** it"'
FILES = {
    "faq.csv": faq_sheet(TINY_FAQ | {"sizes": ("How do I swap a size?", RETURNS)}),
    "bot.yaml": "router: {inbox: true}\nwidget: {title: Fernlight, buttons: [When is the shop open]}",
    "tasks.yaml": """
tasks:
  engrave:
    title: Order an engraving
    examples: [I want an engraving, engrave my lamp, order an engraving, please engrave it]
    slots:
      words: {ask: "What shall it say?"}
    confirm: Shall I engrave {words}?
    reply: We will engrave {words}.
""",
}
PHONE = {"viewport": {"width": 375, "height": 667}, "is_mobile": True, "has_touch": True}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    root = write_files(tmp_path_factory.mktemp("widget"), FILES)
    done = botmux("build", root)
    assert done.returncode == 0, done.stderr
    with ShopSite().running() as site, ExitStack() as stack:
        environment = {"BOTMUX_WIDGET_ORIGINS": site.url, "BOTMUX_WIDGET_SECRET": SECRET}
        site.start_router = lambda: stack.enter_context(serving(root, "--no-build", env=environment))
        site.servers = [site.start_router(), site.start_router()]
        site.routers += map(public_url, site.servers)
        yield site


def public_url(server):
    return server.stdout.readline().split()[-1]


@pytest.fixture
def shopper(browser, site):
    """Opens the site in a new profile. A script error or a breach of the page's policy fails the test."""
    contexts, faults = [], []

    def note(message):
        # The browser also reports each call that failed, which the widget handles.
        if message.type == "error" and "/widget/" not in message.location["url"] + message.text:
            faults.append(message.text)

    def open_site(**options):
        contexts.append(context := browser.new_context(**options))
        context.on("console", note)
        context.on("weberror", lambda error: faults.append(error.error.stack))
        (page := context.new_page()).goto(site.url)
        return page

    site.attributes, site.language = "", "en"
    yield open_site
    for context in contexts:
        context.close()
    assert not faults


def opened(page):
    page.get_by_role("button", name="Open chat").click()
    return page


def say(page, text):
    page.get_by_role("textbox").fill(text)
    page.get_by_role("textbox").press("Enter")


def bubbles(page, kind=""):
    return page.locator(f".message{kind} .bubble")


def taken(server):
    (item,) = eventually(lambda: call(server, "list_inbox")["open"])
    call(server, "take_handoff", key=item["key"])
    return item["key"]


def test_a_visitor_gets_an_answer_finishes_a_task_and_talks_with_an_agent(shopper, site, visit):
    page = opened(shopper())
    say(page, "How do I swap a size?")
    expect(page.get_by_role("listitem")).to_have_text(["Print the label", "Post it"])
    expect(page.get_by_role("link", name="label")).to_have_attribute("href", "https://example.com/label")
    with page.expect_response("**/feedback") as feedback:
        page.get_by_role("button", name="This helped").click()
    assert feedback.value.ok
    expect(page.get_by_role("button", name="This helped", pressed=True)).to_be_focused()

    say(page, "I want an engraving")
    expect(bubbles(page).last).to_have_text("What shall it say?")
    say(page, words := "**Jo** <b>Lee</b>")
    with page.expect_request("**/ask") as pressed:
        page.get_by_role("button", name="Yes").click()
    assert json.loads(pressed.value.post_data)["reply_to"]
    expect(bubbles(page).last).to_have_text(f"We will engrave {words}.")
    expect(bubbles(page, ".user").nth(2)).to_have_text(words)

    say(page, "Let me talk to a person")
    inbox = visit(site.servers[1], "inbox")
    inbox.get_by_role("region", name="Customers").get_by_role("button", name="Visitor").click()
    press(inbox, "Take")
    say(inbox, "Hello, this is Sam.")
    expect(bubbles(page).last).to_have_text("Hello, this is Sam.")
    say(page, "Can it be in gold?")
    expect(inbox.get_by_role("log")).to_contain_text("Can it be in gold?")
    page.get_by_role("link", name="Another page").click()
    say(inbox, "It can.")
    expect(bubbles(page).last).to_have_text("It can.")
    press(inbox, "Give back")
    expect(bubbles(page, ".notice")).to_have_count(2)
    say(page, "When is the shop open?")
    expect(bubbles(page).last).to_have_text("Nine to five.")
    expect(bubbles(page, ".agent")).to_have_text(["Hello, this is Sam.", "It can."])
    assert {router for path, router in site.calls if path == "/widget/ask"} == set(site.routers)


def test_replies_come_once_to_every_tab_though_a_router_stops_and_the_window_is_closed(shopper, site):
    page = opened(shopper())
    say(page, "Let me talk to a person")
    key, tab = taken(site.servers[0]), page.context.new_page()
    tab.goto(site.url)
    expect(bubbles(page, ".notice")).to_have_count(1)
    page.get_by_role("dialog").get_by_role("button", name="Close chat").click()
    site.servers[1].terminate()
    for text in (texts := ["One", "Two", "Three"]):
        call(site.servers[0], "reply_to_handoff", key=key, text=text)
    site.servers[1] = site.start_router()
    site.routers[1] = public_url(site.servers[1])
    expect(tab.get_by_role("button", name="Open chat 3 new messages")).to_be_visible()
    for each in (page, opened(tab)):
        expect(bubbles(each, ".agent")).to_have_text(texts)
    tab.on("dialog", lambda question: question.accept())
    tab.get_by_role("button", name="New conversation").click()
    expect(bubbles(page)).to_have_count(1)
    eventually(lambda: not call(site.servers[0], "list_inbox")["open"])


def test_a_message_whose_reply_was_lost_is_sent_again_as_the_same_one(shopper):
    page, sent = opened(shopper()), []

    def lose_first(route):
        response = route.fetch()
        sent.append((json.loads(route.request.post_data)["request_id"], response.json()["turn_id"]))
        route.fulfill(response=response) if sent[1:] else route.abort()

    page.route("**/widget/ask", lose_first, times=2)
    page.get_by_role("button", name="When is the shop open").click()
    expect(bubbles(page, ".bot").nth(1)).to_have_text("Nine to five.")
    assert sent[0] == sent[1]
    busy = {"status": 429, "json": {"code": "RESOURCE_EXHAUSTED"}, "headers": {"Access-Control-Allow-Origin": "*"}}
    page.route("**/widget/ask", lambda route: route.fulfill(**busy), times=1)
    say(page, "How long does delivery take?")
    page.get_by_role("button", name="Send again").click()
    expect(bubbles(page).last).to_have_text("Three days.")
    expect(bubbles(page)).to_have_count(5)


def test_it_works_by_keyboard_and_an_input_method_sends_nothing(shopper):
    page = shopper()
    launcher, box = page.get_by_role("button", name="Open chat"), page.get_by_role("textbox", name="Message")
    launcher.press("Enter")
    expect(box).to_be_focused()
    expect(page.get_by_role("dialog", name="Fernlight").get_by_role("log")).to_have_css("font-size", "15px")
    page.keyboard.type("who pays")
    expect(page.get_by_role("option")).to_have_text(["Who pays for return postage?"])
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(bubbles(page).last).to_have_text("We do.")

    devtools = page.context.new_cdp_session(page)
    devtools.send("Input.imeSetComposition", {"text": "nihao", "selectionStart": 5, "selectionEnd": 5})
    for key in ("Enter", "Escape"):
        devtools.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": key, "windowsVirtualKeyCode": 229})
    devtools.send("Input.insertText", {"text": "你好"})
    expect(box).to_have_value("你好")
    expect(bubbles(page, ".user")).to_have_count(1)
    page.keyboard.press("Escape")
    expect(launcher).to_be_focused()
    expect(box).to_be_hidden()


def test_on_a_phone_it_fills_the_screen_and_speaks_the_language_that_is_asked_for(shopper, site):
    site.attributes = 'data-language="zh-CN" data-title="小灯客服"'
    page = shopper(**PHONE)
    page.get_by_role("button", name="打开在线咨询").tap()
    assert page.get_by_role("dialog", name="小灯客服").bounding_box() == {"x": 0, "y": 0, **PHONE["viewport"]}
    expect(page.locator("dialog:modal").get_by_role("log")).to_be_focused()
    expect(bubbles(page)).to_have_text(["您好，有什么可以帮您？"])


def test_a_customer_s_conversation_is_gone_once_they_sign_out(shopper, site):
    def token(user, seconds=600):
        return jwt.encode({"sub": user, "exp": time.time() + seconds}, jwt.Key.load(SECRET, "HS256"))

    def load(user):
        site.attributes = f'data-token="{token(user)}"' if user else ""
        page.reload()
        expect(page.get_by_role("dialog")).to_be_visible()

    page = opened(shopper())
    for next_user in ("bob", ""):
        load("ann")
        say(page, "When is the shop open?")
        expect(bubbles(page)).to_have_count(3)
        load("ann")
        expect(bubbles(page)).to_have_count(3)
        load(next_user)
        eventually(lambda: page.evaluate("localStorage.length") == 0)
        expect(bubbles(page)).to_have_count(1)

    # A tab from before the sign-in shows nothing of it, and leaves it alone.
    stale, page = page, page.context.new_page()
    site.attributes = f'data-token="{token("ann")}"'
    page.goto(site.url)
    say(opened(page), "When is the shop open?")
    expect(bubbles(page)).to_have_count(3)
    stale.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    expect(bubbles(stale)).to_have_count(1)
    assert stale.evaluate("localStorage.length") == 1

    # A page that signs in and out without loading again, and whose first token has expired.
    signing_in = "tokens => { window.botmuxToken = async () => tokens.shift(); return botmux.identify() }"
    page.evaluate(signing_in, [token("bob", -60), token("bob")])
    say(page, "When is the shop open?")
    expect(bubbles(page).last).to_have_text("Nine to five.")
    page.get_by_role("textbox").fill("My card is")
    page.evaluate("botmux.identify()")
    expect(bubbles(page)).to_have_count(1)
    expect(page.get_by_role("textbox")).to_have_value("")


def test_the_console_previews_it_while_it_is_off_and_gives_the_tag(visit, server):
    page = visit(server, "widget")
    expect(page.get_by_text("The widget is off")).to_be_visible()
    page.get_by_label("Title").fill('Ask "Fern"')
    page.get_by_label("Public address").fill("https://chat.example.org/")
    tag = '<script src="https://chat.example.org/widget.js" async data-title="Ask &#34;Fern&#34;"></script>'
    expect(page.locator(".widget-snippet")).to_have_text(tag)
    page.get_by_role("dialog", name='Ask "Fern"').get_by_role("textbox").fill("When is the shop open?")
    page.get_by_role("button", name="Send").click()
    expect(bubbles(page).last).to_have_text("Nine to five.")


def test_an_agent_can_answer_the_preview(visit, site):
    page = visit(site.servers[0], "widget")
    page.get_by_role("textbox", name="Message").fill("Let me talk to a person")
    page.keyboard.press("Enter")
    call(site.servers[1], "reply_to_handoff", key=taken(site.servers[1]), text="Hello.")
    expect(bubbles(page, ".agent")).to_have_text(["Hello."])
