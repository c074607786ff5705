"""The folder that an import reads from."""

from pathlib import Path

from botmux.content.files.folder import BotFolder


class Source(BotFolder):
    """Its files are named one by one, not found, so the limit on their size is held as each is read."""

    def read_text(self, path: Path) -> str:
        return super().read_text(self._use([path])[0])
