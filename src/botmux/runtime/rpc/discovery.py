"""Finds the replicas behind an address."""

import asyncio
import re
import socket
from dataclasses import dataclass
from pathlib import Path

from botmux.errors import BotmuxError
from botmux.messages import tr
from botmux.runtime.rpc.host import address_of

_ONE = re.compile(r"(?:\[(?P<v6>[0-9a-fA-F:.]+)\]|(?P<host>[\w.-]+)):(?P<port>\d{1,5})")


@dataclass(frozen=True, slots=True)
class Target:
    address: str
    # The name that its certificate must have.
    authority: str = ""


def check_address(address: str) -> None:
    if not address.startswith(("file:", "unix:")) and not all(map(_ONE.fullmatch, address.split(","))):
        raise BotmuxError(
            tr("{address} is not HOST:PORT, several joined by commas, file:PATH or unix:PATH.", address=address)
        )


async def _targets(address: str) -> list[Target]:
    if not (match := _ONE.fullmatch(address)):
        return [Target(address)] if address.startswith("unix:") else []
    host, port = match["host"] or match["v6"], int(match["port"])
    try:
        found = await asyncio.get_running_loop().getaddrinfo(host, port, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        return []
    return [Target(address_of(str(row[4][0]), port), address) for row in found]


async def discover(address: str) -> list[Target]:
    """Every address of each name, as a headless Service has one for each pod. A file lists them one a line."""
    if address.startswith("file:"):
        try:
            address = Path(address.removeprefix("file:")).read_text("utf-8-sig")
        except (OSError, UnicodeError):
            return []
    found = await asyncio.gather(*map(_targets, address.replace(",", " ").split()))
    return list(dict.fromkeys(target for targets in found for target in targets))
