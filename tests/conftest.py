import os

# As the command does. With it on, a program that is started while a call is under way may abort.
os.environ["GRPC_ENABLE_FORK_SUPPORT"] = "0"
# The tests already run on every core, where a library's idle threads would spin and slow the others.
os.environ.update(OMP_WAIT_POLICY="PASSIVE", OPENBLAS_NUM_THREADS="1")
# Whatever the developer's locale.
os.environ["LANGUAGE"] = "en"

import pytest
from hypothesis import settings
from servers import Postgres, Valkey, program, running
from support import TINY_FAQ, Talk, botmux, built, faq_sheet

from botmux.runtime.release.store import ReleaseStore
from botmux.runtime.stores.location import Location

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def _example(tmp_path_factory, language):
    root = tmp_path_factory.mktemp(language) / "bot"
    for command in (("init", root, "--language", language), ("build", root)):
        done = botmux(*command)
        assert done.returncode == 0, done.stderr
        assert "warning" not in done.stderr
    return root


@pytest.fixture(scope="session")
def shop_folder(tmp_path_factory):
    """The English example, made by `init` and built. Tests do not change it."""
    return _example(tmp_path_factory, "en")


@pytest.fixture(scope="session")
def shebao_folder(tmp_path_factory):
    return _example(tmp_path_factory, "zh")


@pytest.fixture(scope="session")
def shop(shop_folder):
    yield (talk := Talk(ReleaseStore(shop_folder).current()))
    talk.close()


@pytest.fixture(scope="session")
def shebao(shebao_folder):
    yield (talk := Talk(ReleaseStore(shebao_folder).current()))
    talk.close()


def _needs(*programs):
    if not any(map(program, programs)):
        # CI must never pass by skipping.
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{programs[0]} is not installed. Run: make tools")


@pytest.fixture(scope="session")
def valkey():
    _needs("valkey-server", "redis-server")
    with running(Valkey) as server:
        yield server


@pytest.fixture(scope="session")
def postgres():
    _needs("initdb")
    with running(Postgres) as server:
        yield server


@pytest.fixture
def real_location(valkey, postgres, tmp_path):
    """Empty stores in Valkey and PostgreSQL."""
    valkey.ask("flushall")
    return Location(tmp_path / "state", valkey.url, postgres.new_database())


@pytest.fixture(params=["embedded", "real"])
def location(request, tmp_path):
    """Empty stores of each kind."""
    return request.getfixturevalue("real_location") if request.param == "real" else Location(tmp_path / "state")


@pytest.fixture(scope="session")
def tiny_folder(tmp_path_factory):
    """A built FAQ of a few entries. Tests do not change it."""
    root = tmp_path_factory.mktemp("tiny")
    built(root, {"faq.csv": faq_sheet(TINY_FAQ)})
    return root
