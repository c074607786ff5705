"""A Bot in another process."""

from collections.abc import Awaitable
from typing import TypeVar

import grpc

from botmux.bots import Bot
from botmux.errors import UnavailableError
from botmux.rpc.deadline import timeout
from botmux.v1.bot_pb2 import (
    CommitRequest,
    CommitResponse,
    DescribeRequest,
    DescribeResponse,
    ProposeRequest,
    ProposeResponse,
)
from botmux.v1.bot_pb2_grpc import BotServiceStub

Response = TypeVar("Response")

PROPOSE_SECONDS = 20
COMMIT_SECONDS = 90
_OPTIONS = (
    ("grpc.lb_policy_name", "round_robin"),
    # A bot that is back is used again within a second, not after two minutes.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.dns_min_time_between_resolutions_ms", 1000),
    # Users' messages never go through a proxy that the environment happens to name.
    ("grpc.enable_http_proxy", 0),
)


class RemoteBot(Bot):
    """Raises UnavailableError where the call fails. Make it on the event loop that will use it."""

    def __init__(self, name: str, address: str) -> None:
        self._name, self._address = name, address
        self._channel = grpc.aio.insecure_channel(address, _OPTIONS)
        self._stub = BotServiceStub(self._channel)

    async def describe(self) -> DescribeResponse:
        return await self._checked(self._stub.Describe(DescribeRequest(), timeout=PROPOSE_SECONDS))

    async def propose(self, request: ProposeRequest) -> ProposeResponse:
        response = await self._checked(self._stub.Propose(request, timeout=timeout(PROPOSE_SECONDS)))
        if response.HasField("embedding"):
            request.analysis.embedding.CopyFrom(response.embedding)
        return response

    async def commit(self, request: CommitRequest) -> CommitResponse:
        return await self._checked(self._stub.Commit(request, timeout=timeout(COMMIT_SECONDS)))

    async def close(self) -> None:
        await self._channel.close()

    async def _checked(self, call: Awaitable[Response]) -> Response:
        try:
            return await call
        except grpc.aio.AioRpcError as error:
            raise UnavailableError(f"the {self._name} bot at {self._address} gave {error.code().name}") from None
