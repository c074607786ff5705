"""What `actions` and `handoffs` share: opening a bot's stores without loading its models, and printing a line."""

import json
import re
from argparse import Namespace
from contextlib import AbstractAsyncContextManager
from datetime import datetime

from botmux.errors import BotmuxError
from botmux.release.store import WORK_FOLDER, Release, ReleaseStore, is_release
from botmux.router.stores import Stores, open_stores


def stores_of(options: Namespace) -> AbstractAsyncContextManager[Stores]:
    root = options.folder
    release = Release.open(root) if is_release(root) else ReleaseStore(root).current()
    if release is None:
        raise BotmuxError(f"{root} is not a bot folder that has been built.")
    state = options.state or root / WORK_FOLDER
    if not state.is_dir():
        raise BotmuxError(f"{state} is not a folder. Give --state as it was given to botmux serve.")
    return open_stores(state, release.manifest.settings.router)


def when(seconds: float) -> str:
    return datetime.fromtimestamp(seconds).astimezone().isoformat(" ", "seconds")


def print_line(line: str | dict[str, object]) -> None:
    """Users' text can neither move the cursor nor pass for a line of its own."""
    text = line if isinstance(line, str) else json.dumps(line, ensure_ascii=False)
    print(re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]", " ", text))
