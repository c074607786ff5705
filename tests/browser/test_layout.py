import re

import pytest
from browser.steps import PAGES, call, press, settled
from playwright.sync_api import expect


@pytest.mark.parametrize("locale", ["en-GB", "zh-CN"])
def test_every_page_loads_in_one_language_and_fits_a_narrow_window(visit, server, locale):
    call(server, "ask", text="w" * 300)
    call(server, "add_entry", entry={"questions": [locale + "q" * 300], "answers": ["a" * 300]})
    for name in PAGES:
        page = visit(server, name, locale=locale, viewport={"width": 360, "height": 640})
        settled(page)
        expect(page.get_by_role("alert")).to_have_count(0)
        assert page.evaluate("() => document.documentElement.scrollWidth") <= 360, name
        shown = page.locator("main").inner_text()
        assert bool(re.search("[一-鿿]", shown)) == (locale == "zh-CN"), name
        assert not re.search("undefined|NaN|null|false|object Object", shown), name
        page.close()


def test_the_chosen_language_is_remembered(visit, server):
    page = visit(server, "releases")
    press(page, "中文")
    page.reload()
    expect(page.get_by_role("heading", level=1)).to_have_text("版本")
    expect(page.locator("html")).to_have_attribute("lang", "zh-CN")
