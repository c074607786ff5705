"""botmux handoffs"""

import asyncio
from argparse import ArgumentParser, Namespace

from botmux.admin.accounts.audit import open_audit_log
from botmux.cli.audit import os_user
from botmux.cli.options import add_folder, add_state
from botmux.cli.printing import print_line, when
from botmux.cli.remote import EITHER, admin_call, is_address
from botmux.cli.staff import stores_of
from botmux.errors import BotmuxError
from botmux.messages import tr
from botmux.router.handoff import transfer as handoff
from botmux.router.handoff.events import handoff_json
from botmux.v1.router_pb2 import ReleaseSessionRequest
from botmux.v1.router_pb2_grpc import RouterServiceStub
from botmux.v1.staff_pb2 import ListHandoffsRequest, WaitingSession
from botmux.v1.staff_pb2_grpc import StaffServiceStub


def arguments(parser: ArgumentParser) -> None:
    add_folder(parser, EITHER)
    parser.add_argument("--release", metavar="SESSION", help=tr("let the bot answer it again"))
    parser.add_argument("--json", action="store_true", help=tr("one JSON object a line"))
    add_state(parser)


async def _release(options: Namespace) -> bool:
    target = options.folder
    if not is_address(target):
        async with stores_of(options) as stores:
            if released := await handoff.release(stores, options.release):
                await (await open_audit_log(stores.database)).add(os_user(), "release_session")
            return released
    request = ReleaseSessionRequest(session_id=options.release)
    return bool(admin_call(target, RouterServiceStub, "ReleaseSession", request).released)


async def _waiting(options: Namespace) -> list[WaitingSession]:
    if is_address(options.folder):
        return list(admin_call(options.folder, StaffServiceStub, "ListHandoffs", ListHandoffsRequest()).sessions)
    async with stores_of(options) as stores:
        return await handoff.waiting(stores)


def _show(waiting: list[WaitingSession], as_json: bool) -> None:
    for session in waiting:
        details = session.handoff
        if as_json:
            print_line({"session_id": session.session_id, "since": session.since, **handoff_json(details)})
            continue
        print_line(
            tr(
                "{when}  session {session_id}  {task}",
                when=when(session.since),
                session_id=session.session_id,
                task=details.task,
            )
        )
        for name, value in sorted(details.slots.items()):
            print_line(f"  {name} = {value}")
        for line in details.transcript:
            print_line(f"  {line.speaker}: {line.text}")
    if not waiting and not as_json:
        print(tr("No session waits for a person."))


def run(options: Namespace) -> None:
    if options.release is None:
        _show(asyncio.run(_waiting(options)), options.json)
    elif asyncio.run(_release(options)):
        print(tr("Released."))
    else:
        raise BotmuxError(tr("session {release} is not with a person.", release=options.release))
