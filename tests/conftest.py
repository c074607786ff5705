import pytest
from hypothesis import settings
from support import Talk, botmux

from botmux.release.store import ReleaseStore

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
