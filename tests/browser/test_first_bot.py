"""From a spreadsheet with two columns to a bot that has learned what it lacked, in either language."""

import pytest
from browser.steps import go, press, say, submit
from playwright.sync_api import expect
from support import TINY_FAQ, serving

from botmux.content.files.writing import write_table

ENGLISH = {
    "locale": "en-GB",
    "sheet": (("Question", "Answer"), list(TINY_FAQ.values())),
    "known": ("how many days does delivery take", "Three days."),
    "lacking": ("Can I bring my dog along?", "Dogs are welcome."),
    "reworded": "may I bring a dog with me",
    "words": ("Gaps", "Chat", "Write an answer", "Save", "Answer", "No gaps"),
}
CHINESE = {
    "locale": "zh-CN",
    "sheet": (
        ("问题", "答案"),
        [
            ("退货运费谁出？", "我们承担。"),
            ("多久能送到？", "三天。"),
            ("怎么重置密码？", "点击链接。"),
            ("几点开门？", "九点。"),
        ],
    ),
    "known": ("退货的运费由谁出", "我们承担。"),
    "lacking": ("可以开发票吗？", "可以，请在订单页申请。"),
    "reworded": "能不能开发票",
    "words": ("待补充", "对话", "补充答案", "保存", "答案", "没有待补充的问题"),
}


@pytest.mark.parametrize("story", [ENGLISH, CHINESE], ids=["en", "zh"])
def test_a_gap_is_seen_and_filled_in_the_browser(visit, tmp_path, story):
    gaps, chat, write, save, answer_label, no_gaps = story["words"]
    question, answer = story["lacking"]
    write_table(tmp_path / "faq.xlsx", *story["sheet"])
    with serving(tmp_path) as server:
        page = visit(server, locale=story["locale"])
        expect(say(page, story["known"][0]).locator(".bot")).to_have_text(story["known"][1])
        expect(say(page, question).get_by_role("button", name=write)).to_be_visible()

        go(page, gaps)
        press(page.locator(".gap", has_text=question), write)
        page.get_by_role("textbox", name=answer_label, exact=True).fill(answer)
        submit(page, save)
        expect(page.get_by_role("heading", name=no_gaps)).to_be_visible()

        go(page, chat)
        for asked in (question, story["reworded"]):
            expect(say(page, asked).locator(".bot")).to_have_text(answer)
