"""Lists the files of a bot folder."""

import os
from pathlib import Path

from botmux.errors import BotmuxError
from botmux.messages import tr


def list_files(root: Path) -> list[Path]:
    """Every file, but for hidden ones and the lock files that Office leaves."""
    if not root.is_dir():
        raise BotmuxError(tr("{root} is not a folder. Make a bot with: botmux init {root}", root=root))
    found: list[Path] = []
    for folder, folders, names in os.walk(root, followlinks=True):
        here = Path(folder)
        above = {parent.resolve() for parent in (here, *here.parents)}
        folders[:] = [name for name in folders if name[0] != "." and (here / name).resolve() not in above]
        found += [here / name for name in names if not name.startswith((".", "~$")) and (here / name).is_file()]
    return sorted(found)
