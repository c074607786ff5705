"""A Chinese team, with Chinese content, reads no English: not the console's, and not the server's."""

import re
import shutil

import pytest
from browser.steps import PAGES, go, press, say, settled, upload
from playwright.sync_api import expect
from support import serving

# Files, ids, commands, settings and abbreviations are not English. Two words in a row are.
NAMES = re.compile(r"botmux \w+|\w+: true|\S*\w[._/@-]\w\S*")
ENGLISH = re.compile(r"\b[A-Za-z][a-z]+[,:.]? [a-z]{2,}\b")
MESSAGES = ("余额咋查", "你好呀", "失业保险能领几个月", "医保中心的电话", "今天股票涨了吗", "社保卡丢了要挂失")


@pytest.fixture(scope="module")
def server(tmp_path_factory, shebao_folder):
    with serving(shutil.copytree(shebao_folder, tmp_path_factory.mktemp("chinese") / "社保")) as served:
        yield served


def english_in(page):
    return ENGLISH.findall(NAMES.sub("…", page.locator("body").inner_text()))


def test_the_steps_of_each_bot_and_every_page(visit, server):
    page = visit(server, "chat", locale="zh-CN")
    for message in MESSAGES:
        say(page, message)
        expect(page.locator(".steps")).to_be_visible()
        assert not english_in(page), message
    for name in dict.fromkeys((*PAGES, "accounts", "widget")):
        page.goto(f"{server.url}/#/{name}")
        page.reload()
        settled(page)
        assert not english_in(page), name


def test_a_faulty_upload_its_preview_and_its_build(visit, server):
    page = visit(server, "publish", locale="zh-CN")
    upload(page, "bot.yaml", "max_risk: 很高\n")
    expect(page.get_by_role("alert")).to_contain_text("bot.yaml 第 1 行：max_risk：应是数字")
    press(page, "取消 bot.yaml")

    upload(page, "chitchat.csv", "问题,答案\n你好,\n")
    expect(page.get_by_role("alert")).to_contain_text("第 2 行：这个问题没有答案")
    assert not english_in(page)

    upload(page, "chitchat.csv", "问题,答案,编号\n你好,您好！,甲\n你好,欢迎光临！,乙\n")
    expect(page.locator(".notice").first).to_contain_text("对应了两个不同的答案")
    expect(page.locator("ins").first).to_contain_text("答：")
    assert not english_in(page)

    page.get_by_label("我确认要这样做").check()
    press(page, "发布")
    expect(page.get_by_text("正在读取内容")).to_be_visible()
    assert not english_in(page)
    # The build is under way, and whoever looks at it reads their own language.
    press(page, "English")
    expect(page.get_by_text("reading the content")).to_be_visible()
    press(page, "中文")
    expect(page.get_by_role("link", name="去对话试试")).to_be_visible()

    go(page, "版本")
    settled(page)
    expect(page.locator(".item").first).to_contain_text("2 个条目，2 个问题")
    assert not english_in(page)


def test_a_refused_edit(visit, server):
    page = visit(server, "answers", locale="zh-CN")
    press(page, "新建条目")
    editor = page.get_by_role("dialog")
    editor.get_by_label("问题").first.fill("长" * 2001)
    editor.get_by_label("答案").first.fill("太长了。")
    press(editor, "保存")
    expect(editor).to_contain_text("问题不能超过 2,000 个字符")
    assert not english_in(page)
