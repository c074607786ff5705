"""Arguments that several commands take."""

import math
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from pathlib import Path

from botmux.messages import Lazy, tr

_BOT_FOLDER = Lazy("the bot folder")
TESTS_ONLY = Lazy("If the content changed, it is built for this use alone: no server takes it up.")


def port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise ArgumentTypeError(tr("a port is a number from 0 to 65535"))
    return int(text)


def count(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise ArgumentTypeError(tr("{text} is not a whole number above 0", text=text))
    return int(text)


def number(least: float, most: float = math.inf) -> Callable[[str], float]:
    def number(text: str) -> float:
        value = float(text.removesuffix("%") if most == 100 else text)
        if not least <= value <= most or math.isinf(value):
            if math.isinf(most):
                raise ArgumentTypeError(tr("{text} is not a number from {least:g}", text=text, least=least))
            raise ArgumentTypeError(
                tr("{text} is not a number from {least:g} to {most:g}", text=text, least=least, most=most)
            )
        return value

    return number


def pair(text: str) -> tuple[str, str]:
    name, _, value = text.partition("=")
    if not name or not value:
        raise ArgumentTypeError(tr("{text} is not NAME=VALUE", text=text))
    return name, value


def add_folder(parser: ArgumentParser, what: str | Lazy = _BOT_FOLDER) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help=str(what))


def add_state(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--state", type=Path, metavar="FOLDER", help=tr("where the stores that have no URL are (default: DIR/.botmux)")
    )
