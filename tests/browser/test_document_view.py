from browser.steps import press, settled
from playwright.sync_api import expect
from support import botmux, serving, write_files

MARKUP = "<img src=x onerror=alert(1)>"
PAGE = """<h1>水壶</h1><h2>除垢 &lt;img src=x onerror=alert(1)&gt;</h2><ol><li>倒入白醋。<li>烧开。</ol>
<table><tr><th>型号<th>功率<th>重量<tr><td>K1<td>2000瓦<td>1千克</table><p hidden>内部折扣码是X9。"""


def test_a_document_is_shown_as_it_was_read_in_both_languages(visit, tmp_path):
    assert botmux("build", write_files(tmp_path, {"docs/帮助/100% #1.html": PAGE})).returncode == 0
    with serving(tmp_path) as server:
        page = visit(server, "documents", viewport={"width": 360, "height": 640})
        expect(page.get_by_role("row").last).to_contain_text("Hidden text")
        page.get_by_role("link", name="帮助/100% #1.html").click()
        expect(page.get_by_role("heading", name=f"除垢 {MARKUP}")).to_be_visible()
        expect(page.locator(".passage")).to_contain_text(["1. 倒入白醋。", "型号：K1；功率：2000瓦"])
        expect(page.get_by_text("内部折扣码是X9。")).to_be_visible()
        press(page, "中文")
        settled(page)
        expect(page.locator(".left-out")).to_contain_text("隐藏文字")
        assert page.evaluate("() => document.documentElement.scrollWidth") <= 360
