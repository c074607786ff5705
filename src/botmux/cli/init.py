"""botmux init"""

import shlex
import shutil
from argparse import Namespace
from importlib.resources import as_file, files

from botmux.errors import BotmuxError

_EXAMPLES = {"en": "shop", "zh": "shebao"}


def run(options: Namespace) -> None:
    folder = options.folder
    if folder.exists() and (not folder.is_dir() or any(not path.name.startswith(".") for path in folder.iterdir())):
        raise BotmuxError(f"{folder} is not empty. Name a new folder.")
    with as_file(files("botmux.examples") / _EXAMPLES[options.language]) as example:
        shutil.copytree(
            example, folder, ignore=shutil.ignore_patterns(".*"), copy_function=shutil.copyfile, dirs_exist_ok=True
        )
    print(f"Made a bot in {folder}. Edit its files, delete those that you do not need, and try it:")
    print(f"  botmux chat {shlex.quote(str(folder))}")
