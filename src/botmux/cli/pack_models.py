"""botmux pack-models"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from botmux.cli.build import check_can_build
from botmux.cli.printing import progress_printer
from botmux.content.files.folder import BotFolder
from botmux.content.settings.bot import Settings
from botmux.content.settings.reading import read_settings
from botmux.errors import warn
from botmux.language.detection import Language
from botmux.messages import tr

_LANGUAGES: tuple[Language, ...] = ("en", "zh")


def arguments(parser: ArgumentParser) -> None:
    parser.epilog = tr("The machine that unpacks it needs the same version of botmux.")
    parser.add_argument("out", metavar="FILE", type=Path, help=tr("the tar file to write"))
    parser.add_argument("--language", choices=_LANGUAGES, help=tr("only for bots in English, or with Chinese"))
    parser.add_argument("--bot", type=Path, metavar="DIR", help=tr("also the hub models that its bot.yaml names"))


def run(options: Namespace) -> None:
    check_can_build()
    from botmux.building.packing import pack_models

    settings = read_settings(BotFolder(options.bot, warn)) if options.bot else Settings()
    languages = [language for language in _LANGUAGES if options.language in (None, language)]
    names = pack_models(options.out, languages, settings, options.bot or Path(), progress_printer())
    print(*names, sep="\n")
    print(tr("{out} has {size} MB. On the other machine, run:", out=options.out, size=options.out.stat().st_size >> 20))
    print(f"  mkdir -p ~/.cache/botmux && tar -C ~/.cache/botmux -xf {options.out.name}")
