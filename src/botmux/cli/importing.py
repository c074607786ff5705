"""botmux import"""

import shlex
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from urllib.parse import unquote, urlsplit

from httpx import URL

from botmux.cli.options import count
from botmux.content.importing.reading import NO_WEBHOOK, read_source
from botmux.content.importing.report import Report
from botmux.content.importing.saving import save
from botmux.content.importing.site.addresses import Site, resolve
from botmux.content.importing.site.importer import import_site
from botmux.content.settings.webhook import fixed_url
from botmux.errors import BotmuxError
from botmux.messages import tr

_NAMED = 10


def _url(text: str) -> str:
    try:
        return fixed_url(text)
    except ValueError as error:
        raise ArgumentTypeError(str(error)) from None


def _names(text: str) -> list[str]:
    return [name.strip().lower() for name in text.split(",")]


def arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "source",
        metavar="SOURCE",
        help=tr(
            "the web address of a help centre's sitemap or start page, a Rasa 2 or 3 project, or QnA Maker's .zip,"
            " .qna, .tsv or .xlsx files"
        ),
    )
    parser.add_argument("folder", metavar="DIR", type=Path, help=tr("the bot folder; no file of yours is overwritten"))
    parser.add_argument(
        "--webhook", type=_url, default=NO_WEBHOOK, metavar="URL", help=tr("tasks with a custom action call URL/TASK")
    )
    parser.add_argument(
        "--only-for",
        type=_names,
        metavar="NAME,NAME",
        help=tr("QnA Maker's metadata that limits who sees an entry, or '' (default: all but labels such as category)"),
    )
    site = parser.add_argument_group(tr("for a web address"))
    site.add_argument("--max-pages", type=count, default=1000, metavar="N", help=tr("PDFs count too (default: 1000)"))
    site.add_argument("--minutes", type=count, default=60, metavar="N", help=tr("stop after this long (default: 60)"))
    site.add_argument("--under", default="", metavar="PATH", help=tr("stay in this folder (default: the start page's)"))
    site.add_argument(
        "--exclude",
        action="append",
        default=[],
        metavar="PATTERN",
        help=tr("leave out paths such as '/fr/*'; may repeat"),
    )


def _site(options: Namespace) -> Site:
    start = resolve(URL(), options.source)
    if not start or URL(options.source).userinfo:
        raise BotmuxError(tr("give a web address such as https://example.com/help/, with no name or password in it."))
    under = options.under and "/" + unquote(urlsplit(options.under).path).lstrip("/")
    return Site(start, options.max_pages, options.minutes, under, options.exclude)


def run(options: Namespace) -> None:
    if options.folder.exists() and not options.folder.is_dir():
        raise BotmuxError(tr("{folder} is a file. Name a folder for the bot.", folder=options.folder))
    if options.source.lower().startswith(("http://", "https://")):
        remarks = Report()
        held, report = import_site(_site(options), options.folder, remarks)
    else:
        draft = read_source(Path(options.source), options.webhook, options.only_for)
        (held, report), remarks = save(draft, options.folder), draft.report
    print(
        tr("Imported into {folder}", folder=options.folder),
        *(f"  {line}" for line in held),
        *remarks.lines(_NAMED),
        sep="\n",
    )
    print(
        tr(
            "\nThe whole list is in {report}. Try the bot:\n  botmux chat {folder}",
            report=report,
            folder=shlex.quote(str(options.folder)),
        )
    )
