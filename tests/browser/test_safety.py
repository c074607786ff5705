"""Markup stays text, the key is needed, and another page gets nowhere."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

from browser.steps import call, go, press, say, submit, upload
from playwright.sync_api import expect

from botmux.content.files.writing import table_bytes

MARKUP = """"><img id=planted src=x onerror=alert(1)><b id=planted>bold</b> &amp {{7*7}}"""
KEY = "an-admin-key-for-tests"


def test_markup_is_shown_as_it_was_typed(visit, server):
    page = visit(server)

    def check(selector):
        expect(page.locator(selector).first).to_contain_text(MARKUP)
        assert page.locator("#planted").count() == 0

    say(page, MARKUP)
    check(".bubble.user")
    check(".explanation")
    go(page, "Gaps")
    check(".gap")
    press(page, "Write an answer")
    expect(page.get_by_role("textbox", name="Question", exact=True)).to_have_value(MARKUP)
    page.get_by_role("textbox", name="Answer", exact=True).fill(f"Reply {MARKUP}")
    submit(page, "Save")
    call(server, "add_entry", entry={"questions": ["Buttons"], "answers": ["Here"], "follow_ups": [MARKUP]})
    go(page, "Answers")
    page.get_by_role("searchbox").fill("Reply bold")
    check(".entry")
    go(page, "History")
    check("ins")
    go(page, "Chat")
    expect(say(page, MARKUP).locator(".bot")).to_have_text(f"Reply {MARKUP}")
    check(".candidates")
    say(page, "Buttons")
    check(".turn:last-child .chip")
    page.get_by_role("combobox").fill(MARKUP[:20])
    check("[role=option]")
    go(page, "Publish")
    name = "<img id=planted src=x>.csv"
    upload(page, name, table_bytes(".csv", ("question", "answer"), [(MARKUP, "One"), (MARKUP, "Two")]))
    check(".change")
    check(".notice")
    expect(page.get_by_text(name, exact=True)).to_be_visible()


def test_the_key_is_asked_for_and_is_kept_by_the_tab_alone(visit, tiny_server):
    with tiny_server(env={"BOTMUX_ADMIN_KEY": KEY, "BOTMUX_API_KEYS": "app:a-client-key-for-tests"}) as server:
        page = visit(server, "answers")
        box = page.get_by_label("Admin key")
        for wrong in ("a-client-key-for-tests", "密钥"):
            box.fill(wrong)
            box.press("Enter")
            expect(page.get_by_role("alert")).to_have_text("That is not the admin key.")
            page.keyboard.press("Escape")
            expect(page.get_by_role("alert")).to_have_count(0)
        expect(page.locator(".entry")).to_have_count(0)
        box.fill(KEY)
        submit(page, "Sign in")
        page.reload()
        expect(page.locator(".entry")).to_have_count(4)
        assert KEY not in str(page.context.storage_state())
        press(page, "Sign out")
        expect(box).to_be_visible()


def test_another_page_can_neither_call_nor_frame_it(browser, server, tmp_path):
    (tmp_path / "index.html").write_text(f'<iframe src="{server.url}/"></iframe>')
    attempts = """url => Promise.allSettled([
        {headers: {"Content-Type": "application/json"}},
        {headers: {"Content-Type": "application/json"}, mode: "no-cors"},
        {headers: {"Content-Type": "text/plain; application/json"}},
    ].map(options => fetch(url, {method: "POST", body: '{"id": "hours"}', ...options})))"""
    with (
        ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as other,
        browser.new_page() as page,
    ):
        threading.Thread(target=other.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{other.server_port}/")
        page.evaluate(attempts, f"{server.url}/v1/delete_entry")
        assert page.frames[1].locator("#app").count() == 0
        other.shutdown()
    assert call(server, "get_entry", id="hours")["served"]["entry"]["answers"] == ["Nine to five."]
