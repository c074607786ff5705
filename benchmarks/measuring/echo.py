"""The cost of a gRPC call that does nothing: the unit that lets figures from two machines be compared."""

import sys
from functools import partial
from pathlib import Path

from botmux.v1.router_pb2 import AskResponse

from . import bare_server, callers
from .load import Speed, load
from .processes import Command, free_port

_CALLS = 6000


def measure_echo(work: Path) -> Speed:
    port = free_port()
    connect = partial(callers.raw, port, bare_server.METHOD, lambda reply: AskResponse())
    with Command([sys.executable, bare_server.__file__, port], work / "echo.log").serving(bare_server.READY) as server:
        return load(server, connect, ["where is my order?"] * _CALLS).speed
