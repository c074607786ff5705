"""The files of a format 1 release. None of today's readers is used, so those are free to change."""

from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from botmux.errors import BotmuxError
from botmux.messages import tr
from botmux.runtime.release.files import checksum, read_json


class OldRelease:
    def __init__(self, root: Path) -> None:
        manifest = read_json(root / "manifest.json")
        self.root, self.parts, self.settings = root, manifest["parts"], manifest["settings"]

    def path(self, name: str) -> Path:
        part, _, file = name.partition("/")
        if not (path := self.root / name).is_file() or checksum(path) != self.parts[part]["files"].get(file):
            raise BotmuxError(
                tr("its {name} is damaged, and the bot folder has changed. Restore either from a backup.", name=name)
            )
        return path

    def json(self, name: str) -> Any:
        return read_json(self.path(name))

    def array(self, name: str) -> Any:
        return np.load(self.path(f"{name}.npy"))

    def strings(self, data: str, starts: str) -> list[str]:
        joined = self.array(data).tobytes()
        return [joined[start:end].decode() for start, end in pairwise(self.array(starts).tolist())]

    def questions(self, part: str) -> list[list[str]]:
        """Each entry's written questions, folded. After them come the messages to decline."""
        stored = self.json(f"{part}/matcher/questions.json")
        entries, generated = (self.array(f"{part}/matcher/{name}") for name in ("entries", "titles"))
        grouped: list[list[str]] = [[] for _ in range(stored["entries"])]
        for index in np.flatnonzero(~generated):
            grouped[entries[index]].append(stored["texts"][index])
        return grouped
