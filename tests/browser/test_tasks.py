import pytest
from browser.steps import press, say, settled
from playwright.sync_api import expect
from support import serving


@pytest.fixture(scope="module")
def shop_server(shop_folder, tmp_path_factory):
    with serving(shop_folder, "--state", tmp_path_factory.mktemp("state")) as served:
        yield served


def test_a_flow_is_drawn_with_its_branches_and_leads_to_the_next_task(visit, shop_server):
    page = visit(shop_server, "tasks", viewport={"width": 360, "height": 640})
    page.get_by_label("Task").select_option("book_fitter")
    expect(page.locator(".write-step")).to_contain_text("POST http://127.0.0.1:9000/shop/visits")
    expect(page.locator(".lane .say-step")).to_contain_text("Installation is free with order {order}.")
    assert page.evaluate("() => document.documentElement.scrollWidth") <= 360
    page.get_by_role("link", name="Book a call").click()
    expect(page.get_by_label("Task")).to_have_value("call_back")
    press(page, "中文")
    expect(page.locator(".ask-step").first).to_contain_text("询问")


def test_the_yes_under_an_earlier_confirmation_is_refused(visit, shop_server):
    settled(page := visit(shop_server, "chat"))
    earlier = say(page, "cancel order FL20481")
    say(page, "no, FL20482")
    press(earlier, "Yes")
    expect(page.locator(".turn").last).to_contain_text("That button belongs to an earlier question.")
