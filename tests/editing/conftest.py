import shutil
from contextlib import ExitStack, closing

import pytest
from support import Talk

from botmux.content.editing.editor import Editor
from botmux.runtime.release.store import ReleaseStore
from botmux.runtime.stores.location import Location


class Desk(Talk):
    """An assistant in this process, and an editor of it whose calls need no await."""

    def __init__(self, release, location=None):
        super().__init__(release, location=location)
        self.editor = Editor(self.assistant.loader.edits, lambda: release)

    def __getattr__(self, name):
        return lambda *arguments: self.runner.run(getattr(self.editor, name)(*arguments))

    def refresh(self):
        self.runner.run(self.assistant.loader.edits.refresh())


@pytest.fixture
def desk():
    """Opens a bot folder's current release, by default with its edits in memory."""
    with ExitStack() as stack:

        def opened(folder, location=None, release=None):
            return stack.enter_context(closing(Desk(release or ReleaseStore(folder).current(), location)))

        yield opened


@pytest.fixture
def own():
    """The stores that the commands use for a bot folder."""
    return lambda folder: Location(folder / ".botmux")


@pytest.fixture
def copied(tmp_path):
    return lambda folder: shutil.copytree(folder, tmp_path / "bot", ignore=shutil.ignore_patterns("*.db*"))
