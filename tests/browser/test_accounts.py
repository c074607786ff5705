"""Signing in, what each role sees, and losing access."""

import re

import pytest
from accounts.staff import PASSWORD, Person
from browser.steps import go, press, say, settled, submit
from playwright.sync_api import expect

KEY = "an-admin-key-for-tests"


@pytest.fixture(scope="module")
def owner(tiny_server):
    with tiny_server(env={"BOTMUX_ADMIN_KEY": KEY, "BOTMUX_API_KEYS": "app:a-client-key-for-tests"}) as server:
        yield Person(server, KEY)


def sign_in(page, name, password=PASSWORD):
    dialog = page.get_by_role("dialog", name="Sign in to botmux")
    dialog.get_by_label("Name").fill(name)
    dialog.get_by_label("Password").fill(password)
    press(dialog, "Sign in")


def hired(visit, owner, name, role, page_name=""):
    owner.hire(name, role)
    sign_in(page := visit(owner.server, page_name), name)
    settled(page)
    return page


def link(page, name):
    return page.get_by_role("navigation", name="Pages").get_by_role("link", name=name)


def test_the_first_account_closes_an_open_console_and_adds_the_others(visit, server):
    page = visit(server, "accounts")
    press(page, "Add an account")
    page.get_by_label("Name").fill("Ann")
    password = page.get_by_label("Password").input_value()
    press(page.get_by_role("dialog"), "Add")
    sign_in(page, "ann", "a wrong password")
    expect(page.get_by_role("alert")).to_contain_text("The name or the password is wrong")
    with page.expect_navigation():
        sign_in(page, "ann", password)
    expect(page.get_by_role("button", name="Ann · Admin")).to_be_visible()
    assert password not in str(page.context.storage_state())

    press(page, "Add an account")
    page.get_by_label("Name").fill("王芳")
    page.get_by_role("radio", name="Agent").check()
    submit(page, "Add")
    expect(page.get_by_role("row", name="王芳")).to_contain_text("Agent")
    press(page.get_by_role("row", name="Ann"), "Remove")
    press(page.get_by_role("dialog"), "Remove")
    expect(page.get_by_role("alert")).to_contain_text("needs an account with the admin role")
    submit(page, "Cancel")
    press(page.get_by_role("row", name="王芳"), "Remove")
    submit(page, "Remove")
    go(page, "Activity")
    expect(page.get_by_role("row").nth(1)).to_contain_text("AnnRemoved an account 王芳")

    other_tab = page.context.new_page()
    other_tab.goto(page.url)
    settled(other_tab)
    press(other_tab, "Sign out")
    expect(other_tab.get_by_role("dialog")).to_be_visible()
    link(page, "Answers").click()
    expect(page.get_by_role("dialog")).to_contain_text("Your sign-in has ended")


def test_a_viewer_chats_and_reads_and_is_offered_nothing_that_would_be_refused(visit, owner):
    page = hired(visit, owner, "vi", "viewer", "accounts")
    expect(link(page, "Chat")).to_have_attribute("aria-current", "page")
    turn = say(page, "When is the shop open?")
    expect(turn.locator(".bot")).to_have_text("Nine to five.")
    press(turn, "This did not help")
    expect(turn.get_by_role("button", name="This did not help")).to_have_attribute("aria-pressed", "true")
    for name in ("Inbox", "Sheets", "Publish", "Accounts"):
        expect(link(page, name)).to_have_count(0)
    expect(page.get_by_role("button", name="Write an answer")).to_have_count(0)

    refused = []
    page.on("response", lambda response: response.status == 403 and refused.append(response.url))
    for name in page.get_by_role("navigation", name="Pages").get_by_role("link").all_inner_texts():
        go(page, name)
        settled(page)
        expect(page.locator("main a[href='#/publish']")).to_have_count(0)
        expect(page.get_by_role("button", name=re.compile("New entry|Dismiss|Undo|Canary a service"))).to_have_count(0)
    assert not refused

    owner("change_account", name="vi", role="ROLE_EDITOR")
    go(page, "Answers")
    expect(link(page, "Publish")).to_be_visible()
    expect(link(page, "Accounts")).to_have_count(0)


def test_work_outlasts_a_new_password_but_not_a_removal(visit, owner):
    page = hired(visit, owner, "ed", "editor", "answers")
    page.locator(".entry", has_text="Nine to five.").click()
    page.get_by_role("textbox", name="Answer", exact=True).fill("Ten to six.")
    owner("change_account", name="ed", password="another long password")
    press(page.get_by_role("dialog"), "Save")
    sign_in(page, "ed", "another long password")
    expect(page.locator(".entry", has_text="Ten to six.")).to_be_visible()
    assert owner("list_edits")["edits"][0]["author"] == "ed"

    page.locator(".entry", has_text="Ten to six.").click()
    page.get_by_role("textbox", name="Answer", exact=True).fill("Never.")
    owner("remove_account", name="ed")
    press(page.get_by_role("dialog"), "Save")
    press(page, "Use the admin key")
    page.get_by_label("Admin key").fill(KEY)
    with page.expect_navigation():
        press(page, "Sign in")
    expect(link(page, "Accounts")).to_be_visible()
    expect(page.locator(".entry", has_text="Ten to six.")).to_be_visible()
    owner("undo_edit", number=owner("list_edits")["edits"][0]["number"])


def test_one_changes_one_s_own_password_in_chinese(visit, owner):
    elsewhere = owner.hire("李雷", "agent")
    page = visit(owner.server, locale="zh-CN")
    page.get_by_label("用户名").fill("李雷")
    page.get_by_label("密码", exact=True).fill(PASSWORD)
    submit(page, "登录")
    press(page, "李雷 · 客服")
    page.get_by_label("当前密码").fill("不是这个")
    for label in ("新密码", "再输入一次"):
        page.get_by_label(label, exact=True).fill("床前明月光疑是地上霜举头望明月")
    press(page.get_by_role("dialog"), "修改密码")
    expect(page.get_by_role("alert")).to_have_text("当前密码不正确。")
    page.get_by_label("当前密码").fill(PASSWORD)
    submit(page, "修改密码")
    assert elsewhere.over_http("get_caller") == "UNAUTHENTICATED"
    page.reload()
    settled(page)
