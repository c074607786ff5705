import json
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import cycle
from types import SimpleNamespace

import httpx
import pytest
from support import TINY_FAQ, built, faq_sheet, write_files

from botmux.client import Client
from botmux.runtime.release.store import ReleaseStore

QUESTIONS = [asked for asked, _ in TINY_FAQ.values()]
ANSWERS = [answer for _, answer in TINY_FAQ.values()]
CONTENT = {
    # As sure as ever, with every answer one row off.
    "bad": dict(zip(TINY_FAQ, zip(QUESTIONS, ANSWERS[1:] + ANSWERS[:1], strict=True), strict=True)),
    "good": TINY_FAQ | {"gifts": ("Do you sell gift cards?", "From $10.")},
    "stable": TINY_FAQ,
}


@pytest.fixture(scope="session")
def three_releases(tmp_path_factory):
    root = tmp_path_factory.mktemp("releases")
    write_files(root, {"tests/cases.csv": "question,answer\n" + "".join(f"{q},{a}\n" for q, a in TINY_FAQ.values())})
    return root, {name: built(root, {"faq.csv": faq_sheet(entries)}).id for name, entries in CONTENT.items()}


@pytest.fixture
def bot(three_releases, tmp_path, monkeypatch):
    """A bot folder of its own, with a stable release that is current, a good one and a bad one."""
    root, ids = three_releases
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    folder = shutil.copytree(root, tmp_path / "bot")
    return SimpleNamespace(folder=folder, store=ReleaseStore(folder), questions=QUESTIONS, answers=ANSWERS, **ids)


@pytest.fixture
def admin():
    def call(server, name, **body):
        response = httpx.post(f"{server.url}/v1/{name}", json=body, timeout=120)
        return json.loads(response.text, object_hook=lambda fields: SimpleNamespace(**fields))

    return call


@pytest.fixture
def load():
    @contextmanager
    def callers(*servers):
        """Yields a growing list of replies. A call that fails fails the test."""
        replies, stop = [], threading.Event()

        def call(server):
            with Client(server.address) as client:
                for question in cycle(QUESTIONS):
                    if stop.wait(0.005):
                        return
                    replies.append(client.ask(question))

        with ThreadPoolExecutor(2 * len(servers)) as pool:
            calling = [pool.submit(call, server) for server in servers * 2]
            try:
                yield replies
            finally:
                stop.set()
        for one in calling:
            one.result()

    return callers
