"""botmux handoffs"""

import asyncio
from argparse import ArgumentParser, Namespace

from botmux.cli.options import add_folder, add_state
from botmux.cli.printing import print_line, when
from botmux.cli.remote import admin_call, is_address
from botmux.cli.staff import stores_of
from botmux.errors import BotmuxError
from botmux.router.handoff import transfer as handoff
from botmux.v1.router_pb2 import ReleaseSessionRequest
from botmux.v1.router_pb2_grpc import RouterServiceStub


def arguments(parser: ArgumentParser) -> None:
    add_folder(parser, "the bot folder; with --release it may be a router's HOST:PORT")
    parser.add_argument("--release", metavar="SESSION", help="let the bot answer it again")
    parser.add_argument("--json", action="store_true", help="one JSON object a line")
    add_state(parser)


async def _release(options: Namespace) -> bool:
    target = options.folder
    if not is_address(target):
        async with stores_of(options) as stores:
            return await handoff.release(stores, options.release)
    request = ReleaseSessionRequest(session_id=options.release)
    return bool(admin_call(target, RouterServiceStub, "ReleaseSession", request).released)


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
