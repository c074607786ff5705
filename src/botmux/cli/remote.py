"""Reaching a running router, for the commands that take its HOST:PORT in place of a folder."""

import re
from collections.abc import Awaitable
from pathlib import Path
from typing import TypeVar

import grpc

from botmux.errors import BotmuxError

Result = TypeVar("Result")

_ADDRESS = re.compile(r"[\w.\-\[\]:]+:\d+")


def is_address(target: Path) -> bool:
    return not target.exists() and bool(_ADDRESS.fullmatch(str(target)))


async def answered(target: Path, call: Awaitable[Result]) -> Result:
    try:
        return await call
    except grpc.aio.AioRpcError as error:
        raise BotmuxError(f"{target} gave {error.code().name}: {error.details()}") from None
