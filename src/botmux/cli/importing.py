"""botmux import"""

import shlex
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from pydantic import ValidationError

from botmux.content.importing.reading import NO_WEBHOOK, read_source
from botmux.content.importing.saving import save
from botmux.content.settings.webhook import Webhook

_NAMED = 10


def _url(text: str) -> str:
    try:
        return Webhook(url=text).url
    except ValidationError as error:
        raise ArgumentTypeError(error.errors()[0]["msg"].removeprefix("Value error, ")) from None


def _names(text: str) -> list[str]:
    return [name.strip().lower() for name in text.split(",")]


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "source", metavar="SOURCE", type=Path, help="a Rasa 2 or 3 project, or QnA Maker's .qna, .tsv or .xlsx files"
    )
    parser.add_argument("folder", metavar="DIR", type=Path, help="the bot folder; no file in it is overwritten")
    parser.add_argument(
        "--webhook", type=_url, default=NO_WEBHOOK, metavar="URL", help="tasks with a custom action call URL/TASK"
    )
    parser.add_argument(
        "--only-for",
        type=_names,
        metavar="NAME,NAME",
        help="QnA Maker's metadata that limits who sees an entry, or '' (default: all but labels such as category)",
    )


def run(options: Namespace) -> None:
    draft = read_source(options.source, options.webhook, options.only_for)
    held, report = save(draft, options.folder)
    print(f"Imported into {options.folder}", *(f"  {line}" for line in held), *draft.report.lines(_NAMED), sep="\n")
    print(f"\nThe whole list is in {report}. Try the bot:\n  botmux chat {shlex.quote(str(options.folder))}")
