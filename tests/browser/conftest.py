"""Headless Chromium against real servers. A script error or a breach of the page's policy fails any test."""

import re
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright
from support import TINY_FAQ, botmux, faq_sheet, serving, write_files

# The limit only ends a test that would hang. A build is waited for too.
_WAIT_MILLISECONDS = 180_000


@pytest.fixture(scope="session")
def browser():
    found = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    assert found, "Chromium is not on the PATH. On Debian: apt-get install chromium fonts-noto-cjk"
    expect.set_options(timeout=_WAIT_MILLISECONDS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=found)


@pytest.fixture
def visit(browser):
    """Opens a page of a server's console in a new profile."""
    contexts, faults = [], []

    def note(message):
        # The browser also reports each call that was refused, which the console handles, and its own fetch of the icon.
        if message.type == "error" and not re.search("/v1/|icon.svg", message.location["url"]):
            faults.append(message.text)

    def open_page(server, name="", **options):
        contexts.append(browser.new_context(**{"locale": "en-GB", **options}))
        page = contexts[-1].new_page()
        page.set_default_timeout(_WAIT_MILLISECONDS)
        page.on("console", note)
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("request", lambda request: server.url in request.url or faults.append(request.url))
        page.goto(f"{server.url}/#/{name}")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture(scope="session")
def tiny_server(tmp_path_factory):
    """Serves a built FAQ of a few entries from a folder of its own, which is the server's `root`."""
    source = tmp_path_factory.mktemp("built")
    # By the command, since Playwright has this thread's event loop.
    done = botmux("build", write_files(source, {"faq.csv": faq_sheet(TINY_FAQ)}))
    assert done.returncode == 0, done.stderr

    @contextmanager
    def serve(*arguments, **options):
        root = shutil.copytree(source, tmp_path_factory.mktemp("served") / "bot")
        with serving(root, *arguments, **options) as server:
            server.root = root
            yield server

    return serve


@pytest.fixture(scope="module")
def server(tiny_server):
    with tiny_server() as served:
        yield served
