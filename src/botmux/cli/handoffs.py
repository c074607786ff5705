"""botmux handoffs"""

import asyncio
from argparse import Namespace

from botmux.cli.remote import answered, is_address
from botmux.cli.staff import print_line, stores_of, when
from botmux.client import AsyncClient
from botmux.errors import BotmuxError
from botmux.router import handoff


async def _release(options: Namespace) -> bool:
    target = options.folder
    if not is_address(target):
        async with stores_of(options) as stores:
            return await handoff.release(stores, options.release)
    async with AsyncClient(str(target)) as client:
        return await answered(target, client.release(options.release))


async def _list(options: Namespace) -> None:
    async with stores_of(options) as stores:
        waiting = await handoff.waiting(stores)
    for entry, session in waiting:
        details = handoff.handoff_of(session)
        if options.json:
            print_line({"session_id": entry.session_id, "since": entry.started, **handoff.as_json(details)})
            continue
        print_line(f"{when(entry.started)}  session {entry.session_id}  {details.task}")
        for name, value in sorted(details.slots.items()):
            print_line(f"  {name} = {value}")
        for line in details.transcript:
            print_line(f"  {line.speaker}: {line.text}")
    if not waiting and not options.json:
        print("No session waits for a person.")


def run(options: Namespace) -> None:
    if options.release is None:
        asyncio.run(_list(options))
    elif asyncio.run(_release(options)):
        print("Released.")
    else:
        raise BotmuxError(f"session {options.release} is not with a person.")
