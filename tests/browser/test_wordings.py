import json

from browser.steps import call, press
from playwright.sync_api import expect
from stand_in_llm import Raw, stand_in, teaching
from support import write_files


def test_wordings_are_written_previewed_and_published(visit, server):
    page = visit(server, "publish")
    expect(page.get_by_role("button", name="Download faq.csv")).to_be_visible()
    expect(page.get_by_role("button", name="Write wordings")).to_be_hidden()
    with stand_in() as llm:
        write_files(server.root, {"bot.yaml": json.dumps({"llm": {"url": llm.url, "model": "m"}})})
        page.reload()
        llm.reply = lambda asked: Raw(400, "<b>no credit</b>")
        press(page, "Write wordings")
        expect(page.get_by_role("alert")).to_contain_text("gave 400: <b>no credit</b>")
        llm.reply = teaching(lambda title: (["locked out"] if "password" in title else [f"so {title}"], []))
        press(page, "Go on writing")
        expect(page.get_by_text("4 of 4 items, 100 tokens in and 10 out")).to_be_visible()
    press(page, "Preview the wordings")
    expect(page.locator(".change", has_text="Model-written wordings")).to_contain_text("locked out")
    assert not (server.root / "wordings.csv").exists()
    page.get_by_label("I mean to do this").check()
    press(page, "Publish")
    expect(page.get_by_role("link", name="Try it in the chat")).to_be_visible()
    expect(page.get_by_role("button", name="Preview the wordings")).to_be_hidden()
    assert "wordings" in [step["name"] for step in call(server, "ask", text="locked out", explain=True)["steps"]]
