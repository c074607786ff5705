"""Two assistants as a team first writes them: one question an entry, a sheet, articles and tasks on one subject."""

import shutil
from pathlib import Path

import pytest
from support import Talk, built


def _assistant(tmp_path_factory, language):
    root = shutil.copytree(Path(__file__).with_name(language), tmp_path_factory.mktemp("first-day") / language)
    talk = Talk(built(root, {}))
    yield talk
    talk.close()


@pytest.fixture(scope="session")
def en(tmp_path_factory):
    yield from _assistant(tmp_path_factory, "en")


@pytest.fixture(scope="session")
def zh(tmp_path_factory):
    yield from _assistant(tmp_path_factory, "zh")


@pytest.fixture
def bot(request):
    return request.getfixturevalue(request.param)
