import pytest
from browser.steps import press, say, settled
from playwright.sync_api import expect
from support import serving, write_files

TASKS = r"""
tasks:
  cancel:
    examples: ["cancel order [FL20481](order)"]
    slots: {order: {pattern: 'FL\d{5}', ask: "Which order?"}}
    steps:
      - {call: done, url: "http://127.0.0.1:9000/orders/{order}", method: DELETE}
      - if: {done.late: true}
        then: [{say: "<b>Too late</b> for {order}."}, {goto: return/post}]
  return/post: {title: Post it back, reply: Use the label.}
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(write_files(tmp_path_factory.mktemp("tasks"), {"tasks.yaml": TASKS})) as served:
        yield served


def test_a_flow_is_drawn_with_its_branches_and_leads_to_the_next_task(visit, server):
    page = visit(server, "tasks", viewport={"width": 360, "height": 640})
    expect(page.locator(".write-step")).to_contain_text("DELETE http://127.0.0.1:9000/orders/{order}")
    expect(page.locator(".lane .say-step")).to_contain_text("<b>Too late</b> for {order}.")
    assert page.evaluate("() => document.documentElement.scrollWidth") <= 360
    page.get_by_role("link", name="Post it back").click()
    expect(page.get_by_label("Task")).to_have_value("return/post")
    press(page, "中文")
    expect(page.locator(".say-step")).to_contain_text("告知")
    page.get_by_label("任务").select_option("cancel")
    expect(page.locator(".ask-step")).to_contain_text("Which order?")


def test_the_yes_under_an_earlier_confirmation_is_refused(visit, server):
    settled(page := visit(server, "chat"))
    earlier = say(page, "cancel order FL20481")
    say(page, "no, FL20482")
    press(earlier, "Yes")
    expect(page.locator(".turn").last).to_contain_text("That button belongs to an earlier question.")
