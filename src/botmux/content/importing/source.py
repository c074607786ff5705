"""The folder that an import reads from."""

from pathlib import Path

from botmux.content.files.folder import BotFolder


class Source(BotFolder):
    """A folder whose files are opened by name, so the size limit is checked as each is read."""

    def read_text(self, path: Path) -> str:
        return super().read_text(self._use([path])[0])
