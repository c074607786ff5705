"""Reaching a running router, for the commands that take its HOST:PORT in place of a folder."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import grpc

from botmux.errors import BotmuxError
from botmux.messages import LANGUAGE, Lazy, tr
from botmux.runtime.rpc.access import first_key, tls_of

EITHER = Lazy("a bot folder, or the HOST:PORT of a running router")
_ADDRESS = re.compile(r"[\w.\-\[\]:]+:\d+")
# A promotion runs the bot's test cases.
_ADMIN_SECONDS = 1800
# A list of transcripts can be larger than gRPC's 4 MB.
_LIMITS = [("grpc.max_receive_message_length", -1)]


def is_address(target: Path) -> bool:
    return not target.exists() and bool(_ADDRESS.fullmatch(str(target)))


@contextmanager
def calling(target: Path | str) -> Iterator[None]:
    try:
        yield
    except grpc.RpcError as error:
        raise BotmuxError(
            tr("{target} gave {name}: {details}", target=target, name=error.code().name, details=error.details())
        ) from None


def admin_call(target: Path | str, stub: Callable[[grpc.Channel], object], method: str, request: object) -> Any:
    """With the key and the certificates that the environment names."""
    address, tls, key = str(target), tls_of(os.environ), first_key("BOTMUX_ADMIN_KEY", "BOTMUX_API_KEY")
    channel = (
        grpc.secure_channel(address, tls.credentials(), _LIMITS) if tls else grpc.insecure_channel(address, _LIMITS)
    )
    with channel, calling(target):
        headers = [("accept-language", LANGUAGE.get()), *[("authorization", f"Bearer {key}")] * bool(key)]
        return getattr(stub(channel), method)(request, timeout=_ADMIN_SECONDS, metadata=headers)
