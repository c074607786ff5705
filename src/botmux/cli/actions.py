"""botmux actions"""

import asyncio
from argparse import Namespace
from dataclasses import asdict

from botmux.cli.staff import print_line, stores_of, when
from botmux.errors import BotmuxError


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
