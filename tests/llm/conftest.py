import shutil
from pathlib import Path

import pytest
from stand_in_llm import stand_in, teaching
from support import ROOT, Talk, built, write_files

from botmux.cli.main import main
from botmux.runtime.release.store import ReleaseStore


@pytest.fixture
def llm():
    with stand_in() as server:
        yield server


@pytest.fixture(scope="session")
def broadband():
    """Model-written wordings and near misses for tests/answers/en, by title."""
    lines = (line.split(" =") for line in Path(__file__).with_name("broadband.txt").read_text().splitlines())
    return {title: (ask.strip().split("|"), miss.strip().split("|")) for title, ask, miss in lines}


@pytest.fixture(scope="session")
def enriched_folder(tmp_path_factory, broadband):
    """A whole assistant, enriched by the command and built after the LLM has gone. Tests do not change it."""
    root = shutil.copytree(ROOT / "tests/answers/en", tmp_path_factory.mktemp("enriched") / "bot")
    with stand_in() as server:
        server.reply = teaching(broadband.__getitem__)
        write_files(root, {"bot.yaml": f"{(root / 'bot.yaml').read_text()}llm: {{url: '{server.url}', model: m}}\n"})
        assert main(["enrich", str(root)]) == 0
    built(root, {})
    return root


@pytest.fixture(scope="session")
def enriched(enriched_folder):
    yield (talk := Talk(ReleaseStore(enriched_folder).current()))
    talk.close()
