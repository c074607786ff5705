import re
import shutil
import uuid

import pytest
from accounts.staff import Person
from browser.steps import call, go, press, say, submit
from browser.test_accounts import KEY, hired
from playwright.sync_api import expect
from support import botmux, serving, write_files

PERSON = "let me talk to a person"
MARKUP = "<img src=x onerror=alert(1)> **hello**"


@pytest.fixture(scope="module")
def routers(server, tmp_path_factory):
    """Two on the same stores: the customers' and the agents'."""
    root = shutil.copytree(server.root, tmp_path_factory.mktemp("inbox") / "bot")
    done = botmux("build", write_files(root, {"bot.yaml": "router:\n  inbox: true\n"}))
    assert done.returncode == 0, done.stderr
    with serving(root, "--no-build") as front, serving(root, "--no-build") as back:
        front.root = root
        yield front, back


class Customer:
    def __init__(self, server, **options):
        self.name, self._server, self._options = uuid.uuid4().hex[:8], server, options
        self._ids = {"session_id": self.name, "user_id": self.name}

    def say(self, *texts):
        return [call(self._server, "ask", text=text, **self._ids, **self._options) for text in texts][-1]

    def replies(self):
        messages = call(self._server, "receive", **self._ids)["messages"]
        return [message["text"] for message in messages if message["kind"] == "MESSAGE_KIND_REPLY"]

    def entry(self, page):
        return page.get_by_role("region", name="Customers").get_by_role("button", name=self.name)


def reply(page, text):
    page.get_by_role("textbox", name="Reply").fill(text)
    page.keyboard.press("Enter")


def test_without_the_setting_the_page_says_how_to_turn_it_on(visit, server):
    expect(visit(server, "inbox").locator("pre")).to_contain_text("inbox: true")


def test_an_agent_sees_a_customer_arrive_answers_and_gives_back(visit, routers):
    page, customer = visit(routers[1], "inbox"), Customer(routers[0], known_slots={"tier": "gold"})
    expect(page.get_by_text("Choose a customer")).to_be_visible()
    customer.say(MARKUP, PERSON)
    expect(customer.entry(page)).to_contain_text(re.compile(r"0:\d\d"))
    expect(page).to_have_title(re.compile(r"^\(1\) Inbox"))
    customer.entry(page).click()
    expect(page.get_by_role("log")).to_contain_text(MARKUP)
    expect(page.get_by_role("complementary")).to_contain_text("gold")
    press(page, "Take")
    box = page.get_by_role("textbox", name="Reply")
    expect(box).to_be_focused()
    box.fill("One moment.")
    customer.say("how long will the delivery take")
    expect(page.locator(".quote").first).to_have_text("Three days.")
    go(page, "Answers")
    go(page, "Inbox")
    press(page, "Use")
    page.keyboard.press("Enter")
    expect(page.locator(".by-agent")).to_have_count(1)
    assert customer.replies() == ["One moment.\nThree days."]
    press(page, "Give back")
    expect(customer.entry(page)).to_have_count(0)
    assert customer.say("When is the shop open?")["text"] == "Nine to five."

    call(routers[0], "list_transcripts")  # The other router has then written its turns.
    go(page, "Conversations")
    page.locator("a.logged", has_text=MARKUP).click()
    page.get_by_role("link", name="Read the rest in the inbox").click()
    expect(page.locator(".by-agent")).to_contain_text("One moment.")


def test_a_reply_whose_response_is_lost_is_sent_again_and_arrives_once(visit, routers):
    page, customer = visit(routers[1], "inbox"), Customer(routers[0])
    customer.say(PERSON)
    customer.entry(page).click()
    press(page, "Take")
    page.route("**/reply_to_handoff", lambda route: (route.fetch(), route.abort()), times=1)
    reply(page, "Hello")
    expect(page.get_by_role("alert")).to_be_visible()
    press(page, "Send")
    expect(page.get_by_role("textbox", name="Reply")).to_have_value("")
    assert customer.replies() == ["Hello"]
    press(page, "Close")
    expect(page.get_by_text("Back with the assistant")).to_be_visible()


def test_a_left_message_is_listed_until_it_is_done(visit, routers):
    page, customer = visit(routers[1], "inbox"), Customer(routers[0], handoff_mode="HANDOFF_MODE_MESSAGE_ONLY")
    customer.say(PERSON, "My cat ate the label", "jo@example.com")
    entry = page.get_by_role("button", name="jo@example.com")
    entry.click()
    expect(page.locator(".left-message")).to_contain_text("My cat ate the label")
    for name, listed in (("Mark as done", 0), ("Undo", 1)):
        press(page, name)
        expect(entry).to_have_count(listed)


def test_one_person_can_try_it_from_the_chat_page(visit, routers):
    page = visit(routers[0], "chat")
    say(page, PERSON)
    go(page, "Inbox")
    page.get_by_role("button", name="Test chat").click()
    press(page, "Take")
    reply(page, "Hello from the inbox")
    expect(page.locator(".by-agent")).to_have_count(1)
    press(page, "Close")
    go(page, "Chat")
    expect(page.locator(".bubble.bot").last).to_contain_text("This conversation is closed")
    expect(page.get_by_text("Hello from the inbox")).to_have_count(1)


def test_one_agent_has_a_conversation_until_another_takes_it_over(visit, routers, tmp_path):
    keys = {"BOTMUX_ADMIN_KEY": KEY}
    with serving(routers[0].root, "--no-build", "--state", tmp_path, env=keys) as server:
        ann, bob = (hired(visit, Person(server, KEY), name, "agent", "inbox") for name in ("ann", "bob"))
        (customer := Customer(server)).say(PERSON)
        for page in (ann, bob):
            customer.entry(page).click()
        ann.get_by_role("button", name="Take", exact=True).dblclick(delay=200)
        expect(customer.entry(bob)).to_contain_text("ann")
        expect(bob.get_by_role("textbox", name="Reply")).to_be_hidden()
        press(bob, "Take over")
        submit(bob, "Take over")
        reply(bob, "Hello")
        expect(ann.locator(".by-agent")).to_contain_text("bob")
        expect(ann.get_by_role("textbox", name="Reply")).to_be_hidden()
