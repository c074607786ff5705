"""Records what a command does to a bot folder, under the name of the operating system's user."""

import os
import pwd
from typing import Any

from botmux.admin.accounts.audit import open_audit_log
from botmux.admin.accounts.recording import recorded
from botmux.runtime.rpc.access import Caller
from botmux.runtime.rpc.api import CALLER
from botmux.runtime.stores.database import Database


def os_user() -> str:
    """By the process's user id, since anyone can set $USER."""
    try:
        return f"os:{pwd.getpwuid(os.getuid()).pw_name}"
    except KeyError:  # A container's user often has no name.
        return f"os:{os.getuid()}"


async def as_os_user(database: Database, handlers: object, method: str, request: object) -> Any:
    """Makes an admin call with no server. Unless it only lists, it is recorded."""
    CALLER.set(Caller(os_user(), "admin"))
    handler = getattr(handlers, method)
    if not method.startswith("list_"):
        handler = recorded(await open_audit_log(database), method, handler)
    return await handler(request)
