"""botmux forget"""

import asyncio
import os
from argparse import ArgumentParser, Namespace

from botmux.cli.audit import as_os_user
from botmux.cli.options import add_folder, add_state
from botmux.cli.remote import EITHER, admin_call, is_address
from botmux.cli.staff import stores_of
from botmux.messages import tr
from botmux.router.api.staff import Staff
from botmux.runtime.rpc.access import first_key
from botmux.v1.router_pb2 import ForgetSessionRequest, ForgetUserRequest
from botmux.v1.router_pb2_grpc import RouterServiceStub
from botmux.v1.staff_pb2 import ForgetRequest
from botmux.v1.staff_pb2_grpc import StaffServiceStub


def arguments(parser: ArgumentParser) -> None:
    add_folder(parser, EITHER)
    parser.add_argument("id", metavar="ID", help=tr("a session's id"))
    parser.add_argument("--user", action="store_true", help=tr("ID is a user_id: forget all of that user's sessions"))
    add_state(parser)


async def _forget_here(options: Namespace, request: ForgetRequest) -> bool:
    async with stores_of(options) as stores:
        return bool((await as_os_user(stores.database, Staff(stores), "forget", request)).files_cleared)


def run(options: Namespace) -> None:
    target, subject = options.folder, "user" if options.user else "session"
    named = {f"{subject}_id": options.id}
    what = tr("user") if options.user else tr("session")
    is_client = not first_key("BOTMUX_ADMIN_KEY") and (first_key("BOTMUX_API_KEY") or os.environ.get("BOTMUX_TLS_CERT"))
    if not is_address(target):
        cleared = asyncio.run(_forget_here(options, ForgetRequest(**named)))
    elif is_client:
        request = (ForgetUserRequest if options.user else ForgetSessionRequest)(**named)
        cleared = admin_call(target, RouterServiceStub, f"Forget{subject.title()}", request).files_cleared
        what = tr("{subject} under this key", subject=what)
    else:
        cleared = admin_call(target, StaffServiceStub, "Forget", ForgetRequest(**named)).files_cleared
    if cleared:
        print(tr("Nothing of that {subject} is left.", subject=what))
    else:
        print(
            tr(
                "All of that {subject} is deleted. Old copies may lie in a store's files: see docs/stores.md.",
                subject=what,
            )
        )
