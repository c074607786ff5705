"""Wordings that are written from the console reach the bot folder only through a draft."""

import asyncio
import json
import shutil

import pytest
from stand_in_llm import teaching
from support import eventually, faq_sheet, write_files

from botmux.admin.publishing.enrichment import RunRecord, StoredEnrichment
from botmux.admin.publishing.jobs import Publisher
from botmux.errors import BusyError
from botmux.v1.console_pb2 import CreateDraftRequest


@pytest.fixture
def stored(tmp_path, tiny_folder, llm):
    root = shutil.copytree(tiny_folder, tmp_path / "bot")
    entries = {f"e{n}": (f"Question number {n}?", "An answer.") for n in range(14)}
    settings = {"llm": {"url": llm.url, "model": "m", "parallel": 1}}
    return StoredEnrichment(write_files(root, {"faq.csv": faq_sheet(entries), "bot.yaml": json.dumps(settings)}))


def test_a_run_is_stopped_resumed_and_previewed_and_never_overwrites_a_newer_sheet(stored, llm):
    publisher, refused = Publisher(stored.root), []

    def reply(asked):
        with pytest.raises(BusyError) as second:
            publisher.enrich()
        refused.append(second)
        stored.stop()
        return teaching(lambda title: ([f"ask {title}"], [f"miss {title}"]))(asked)

    def run():
        publisher.enrich()
        eventually(lambda: not stored.status(False).running, 300)
        return stored.status(True)

    llm.reply = reply
    stopped, resumed = run(), run()
    assert [(one.done, one.due, one.input_tokens) for one in (stopped, resumed)] == [(12, 14, 100), (2, 2, 100)]
    assert len(refused) == 2 and resumed.host in llm.url and not (stored.root / "wordings.csv").exists()
    draft = asyncio.run(publisher.preview(CreateDraftRequest(uploads=resumed.files)))
    (change,) = (change for change in draft.changes if change.kind in ("wordings", "files"))
    assert (change.added, change.additions[0].after) == (14, "ask Question number 0?\nDecline: miss Question number 0?")
    assert draft.added_files == ["wordings.csv", "wordings.lock.txt"] and not draft.warnings

    write_files(stored.root, {"wordings.csv": "bot,id,wording,version\nfaq,e0,by hand,\n"})
    assert not stored.status(True).files
    stored.begin()
    assert [path.read_text().count("by hand") for path in stored.folder.glob("wordings*")] == [1]


def test_a_run_whose_process_is_gone_has_failed(stored):
    stored.write(RunRecord(running=True))
    assert not stored.status(False).running and "cut short" in stored.status(False).error
