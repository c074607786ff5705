"""botmux accounts"""

import asyncio
import sys
from argparse import ArgumentParser, Namespace
from getpass import getpass
from typing import Any

from botmux.admin.accounts.store import Accounts, prepare_accounts
from botmux.cli.audit import as_os_user
from botmux.cli.options import add_folder, add_state
from botmux.cli.printing import print_line, when
from botmux.cli.remote import EITHER, admin_call, is_address
from botmux.cli.staff import stores_of
from botmux.errors import BotmuxError
from botmux.messages import tr
from botmux.runtime.rpc.roles import STAFF_ROLES, number_of, role_of
from botmux.runtime.wiring.current import location_of
from botmux.v1 import accounts_pb2 as pb
from botmux.v1.accounts_pb2_grpc import AccountServiceStub
from botmux.v1.roles_pb2 import ROLE_UNSPECIFIED


def arguments(parser: ArgumentParser) -> None:
    parser.epilog = tr("A password is asked for, or is read from standard input. It is never an argument.")
    steps = parser.add_subparsers(required=True, dest="step", metavar="STEP")
    for name, summary in {
        "list": tr("list the accounts"),
        "add": tr("add an account"),
        "role": tr("change an account's role"),
        "password": tr("set a new password, and sign the account out everywhere"),
        "remove": tr("remove an account"),
    }.items():
        add_folder(step := steps.add_parser(name, help=summary), EITHER)
        if name != "list":
            step.add_argument("name", metavar="NAME", help=tr("the account's name"))
        if name in ("add", "role"):
            step.add_argument("role", choices=STAFF_ROLES, help=tr("each may do all that those before it may"))
        add_state(step)


def _new_password() -> str:
    if not sys.stdin.isatty():
        return sys.stdin.readline().rstrip("\r\n")
    password = getpass(tr("New password: "))
    if getpass(tr("The same again: ")) != password:
        raise BotmuxError(tr("the two passwords differ."))
    return password


async def _call_here(options: Namespace, method: str, request: object) -> Any:
    async with stores_of(options) as stores:
        await prepare_accounts(location_of(options.folder, options.state), stores.database)
        return await as_os_user(stores.database, Accounts(stores.database), method, request)


def _call(options: Namespace, method: str, request: object) -> Any:
    if is_address(options.folder):
        return admin_call(options.folder, AccountServiceStub, method.title().replace("_", ""), request)
    return asyncio.run(_call_here(options, method, request))


def _change(options: Namespace) -> None:
    name, role = options.name, number_of(options.role) if "role" in options else ROLE_UNSPECIFIED
    password = _new_password() if options.step in ("add", "password") else ""
    if options.step == "add":
        _call(options, "add_account", pb.AddAccountRequest(name=name, role=role, password=password))
        print_line(tr("{name} can sign in.", name=name))
    elif options.step == "remove":
        _call(options, "remove_account", pb.RemoveAccountRequest(name=name))
        print_line(tr("{name} is removed.", name=name))
    else:
        _call(options, "change_account", pb.ChangeAccountRequest(name=name, role=role, password=password))
        print_line(tr("{name} is changed.", name=name))


def run(options: Namespace) -> None:
    if options.step != "list":
        _change(options)
        if is_address(options.folder):  # A router with no keys refuses further calls once it has an account.
            return
    accounts = _call(options, "list_accounts", pb.ListAccountsRequest()).accounts
    if options.step == "list":
        for account in accounts:
            signed_in = when(account.signed_in) if account.signed_in else tr("never signed in")
            print_line(f"{role_of(account.role):8}{account.name}  {signed_in}")
    if not accounts:
        print(tr("There are no accounts. A router with no keys is open to every program on its machine."))
    elif all(role_of(account.role) != "admin" for account in accounts):
        print(tr("No account is an admin, so only this command and the admin key can change accounts or settings."))
