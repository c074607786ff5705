"""botmux actions"""

import asyncio
from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from botmux.cli.options import add_folder, add_state
from botmux.cli.printing import print_line, when
from botmux.cli.staff import stores_of
from botmux.errors import BotmuxError


def arguments(parser: ArgumentParser) -> None:
    add_folder(parser)
    parser.add_argument("--all", action="store_true", help="also those that are done, rejected or resolved")
    parser.add_argument("--resolve", metavar="KEY", help="take one off the list, once it has been dealt with")
    parser.add_argument("--json", action="store_true", help="one JSON object a line")
    add_state(parser)


async def _run(options: Namespace) -> None:
    async with stores_of(options) as stores:
        if options.resolve:
            if not await stores.ledger.resolve(options.resolve):
                raise BotmuxError(f"there is no action with the key {options.resolve}.")
            print("Resolved.")
            return
        entries = await stores.ledger.entries(options.all)
    for entry in entries:
        if options.json:
            print_line(asdict(entry))
            continue
        status = entry.status + ", resolved" * entry.resolved
        print_line(f"{when(entry.started)}  {entry.name}: {status} ({entry.detail}), attempts: {entry.attempts}")
        print_line(f"  key {entry.key}, session {entry.session_id}")
        for name, value in entry.slots.items():
            print_line(f"  {name}: {value}")
    if not entries and not options.json:
        print("No actions." if options.all else "No action needs attention.")


def run(options: Namespace) -> None:
    asyncio.run(_run(options))
