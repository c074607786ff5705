"""botmux init"""

import shlex
import shutil
from argparse import ArgumentParser, Namespace
from importlib.resources import as_file, files

from botmux.cli.options import add_folder
from botmux.errors import BotmuxError
from botmux.messages import tr

_EXAMPLES = {"en": "shop", "zh": "shebao"}


def arguments(parser: ArgumentParser) -> None:
    add_folder(parser, tr("a new or empty folder"))
    parser.add_argument(
        "--language", choices=_EXAMPLES, default="en", help=tr("en: a lamp shop (default); zh: 社保服务台")
    )


def run(options: Namespace) -> None:
    folder = options.folder
    if folder.exists() and (not folder.is_dir() or any(not path.name.startswith(".") for path in folder.iterdir())):
        raise BotmuxError(tr("{folder} is not empty. Name a new folder.", folder=folder))
    with as_file(files("botmux.examples") / _EXAMPLES[options.language]) as example:
        shutil.copytree(
            example, folder, ignore=shutil.ignore_patterns(".*"), copy_function=shutil.copyfile, dirs_exist_ok=True
        )
    print(tr("Made a bot in {folder}. Edit its files, delete those that you do not need, and try it:", folder=folder))
    print(f"  botmux chat {shlex.quote(str(folder))}")
