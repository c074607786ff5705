"""What a person does in the console."""

import httpx
from playwright.sync_api import expect

PAGES = (
    "chat",
    "inbox",
    "answers",
    "answers/history",
    "sheets",
    "documents",
    "tasks",
    "conversations",
    "conversations/cases",
    "gaps",
    "gaps/suggestions",
    "gaps/dismissed",
    "publish",
    "reports",
    "traffic",
    "releases",
)


def call(server, method, **request):
    return httpx.post(f"{server.url}/v1/{method}", json=request, timeout=120).raise_for_status().json()


def press(within, name):
    within.get_by_role("button", name=name, exact=True).first.click()


def go(page, name):
    link = page.get_by_role("navigation").get_by_role("link", name=name, exact=True)
    link.click()
    expect(link).to_have_attribute("aria-current", "page")


def settled(page):
    expect(page.locator("h1")).to_be_visible()
    expect(page.locator(".loading")).to_have_count(0)


def say(page, message):
    """The turn, once it has its reply."""
    box = page.get_by_role("combobox")
    box.fill(message)
    turn = page.locator(".turn").nth(page.locator(".turn").count())
    box.press("Enter")
    expect(turn.locator(".about-turn, .notice")).to_be_visible()
    return turn


def submit(page, name):
    press(page.get_by_role("dialog"), name)
    expect(page.get_by_role("dialog")).to_have_count(0)


def upload(page, name, content):
    data = content if isinstance(content, bytes) else content.encode()
    page.locator("input[type=file]").set_input_files({"name": name, "mimeType": "text/plain", "buffer": data})
