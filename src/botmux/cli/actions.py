"""botmux actions"""

import asyncio
from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from botmux.cli.options import add_folder, add_state
from botmux.cli.printing import print_line, when
from botmux.cli.staff import stores_of
from botmux.errors import BotmuxError
from botmux.messages import Lazy, terms, tr

_STATUSES = terms(Lazy("done"), Lazy("rejected"), Lazy("failed"), Lazy("unknown"))


def arguments(parser: ArgumentParser) -> None:
    add_folder(parser)
    parser.add_argument("--all", action="store_true", help=tr("also those that are done, rejected or resolved"))
    parser.add_argument("--resolve", metavar="KEY", help=tr("take one off the list, once it has been dealt with"))
    parser.add_argument("--json", action="store_true", help=tr("one JSON object a line"))
    add_state(parser)


async def _run(options: Namespace) -> None:
    async with stores_of(options) as stores:
        if options.resolve:
            if not await stores.ledger.resolve(options.resolve):
                raise BotmuxError(tr("there is no action with the key {resolve}.", resolve=options.resolve))
            print(tr("Resolved."))
            return
        entries = await stores.ledger.entries(options.all)
    for entry in entries:
        if options.json:
            print_line(asdict(entry))
            continue
        status = str(_STATUSES[entry.status]) + tr(", resolved") * entry.resolved
        print_line(
            tr(
                "{when}  {name}: {status} ({detail}), attempts: {attempts}",
                when=when(entry.started),
                name=entry.name,
                status=status,
                detail=entry.detail,
                attempts=entry.attempts,
            )
        )
        print_line(tr("  key {key}, session {session_id}", key=entry.key, session_id=entry.session_id))
        for name, value in entry.slots.items():
            print_line(f"  {name}: {value}")
    if not entries and not options.json:
        print(tr("No actions.") if options.all else tr("No action needs attention."))


def run(options: Namespace) -> None:
    asyncio.run(_run(options))
