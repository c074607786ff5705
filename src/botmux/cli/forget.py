"""botmux forget"""

import asyncio
from argparse import ArgumentParser, Namespace

from botmux.cli.options import add_folder, add_state
from botmux.cli.remote import EITHER, admin_call, is_address
from botmux.cli.staff import stores_of
from botmux.v1.router_pb2 import ForgetSessionRequest
from botmux.v1.router_pb2_grpc import RouterServiceStub


def arguments(parser: ArgumentParser) -> None:
    add_folder(parser, EITHER)
    parser.add_argument("session", metavar="SESSION", help="its id")
    add_state(parser)


async def _forget(options: Namespace) -> None:
    async with stores_of(options) as stores:
        await stores.forget(options.session, None)


def run(options: Namespace) -> None:
    if is_address(options.folder):
        admin_call(options.folder, RouterServiceStub, "ForgetSession", ForgetSessionRequest(session_id=options.session))
    else:
        asyncio.run(_forget(options))
    print("Nothing of that session is left.")
