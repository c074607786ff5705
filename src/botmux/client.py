"""Calls a botmux router. It needs only grpcio and protobuf.

with Client("127.0.0.1:50051") as client:
    reply = client.ask("Who pays for return postage?")
    client.ask("And how long does it take?", session_id=reply.session_id)
"""

import json
import uuid
from collections.abc import Mapping
from typing import Self

import grpc

from botmux.v1.answer_pb2 import Candidate, Outcome
from botmux.v1.router_pb2 import AskRequest, AskResponse
from botmux.v1.router_pb2_grpc import RouterServiceStub

__all__ = ["AskResponse", "AsyncClient", "Candidate", "Client", "Outcome"]

DEFAULT_ADDRESS = "127.0.0.1:50051"
# Every request carries a session id and a request id, so a repeat gets the first reply and does nothing twice.
_RETRY = {
    "maxAttempts": 4,
    "initialBackoff": "0.2s",
    "maxBackoff": "2s",
    "backoffMultiplier": 3,
    "retryableStatusCodes": ["UNAVAILABLE"],
}
_OPTIONS = (
    ("grpc.service_config", json.dumps({"methodConfig": [{"name": [{}], "retryPolicy": _RETRY}]})),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
)


def _request(
    text: str, session_id: str, request_id: str, metadata: Mapping[str, str] | None, explain: bool
) -> AskRequest:
    return AskRequest(
        text=text,
        session_id=session_id or uuid.uuid4().hex,
        request_id=request_id or uuid.uuid4().hex,
        metadata=metadata,
        explain=explain,
    )


class Client:
    """`timeout` is each call's deadline in seconds, retries included. A failed call raises grpc.RpcError."""

    def __init__(self, address: str = DEFAULT_ADDRESS, timeout: float = 30) -> None:
        self._channel = grpc.insecure_channel(address, _OPTIONS)
        self._stub = RouterServiceStub(self._channel)
        self._timeout = timeout

    def ask(
        self,
        text: str,
        *,
        session_id: str = "",
        request_id: str = "",
        metadata: Mapping[str, str] | None = None,
        explain: bool = False,
    ) -> AskResponse:
        """One turn. Pass the reply's session_id to go on with the conversation."""
        return self._stub.Ask(_request(text, session_id, request_id, metadata, explain), timeout=self._timeout)

    def close(self) -> None:
        self._channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncClient:
    """Client, for asyncio."""

    def __init__(self, address: str = DEFAULT_ADDRESS, timeout: float = 30) -> None:
        self._channel = grpc.aio.insecure_channel(address, _OPTIONS)
        self._stub = RouterServiceStub(self._channel)
        self._timeout = timeout

    async def ask(
        self,
        text: str,
        *,
        session_id: str = "",
        request_id: str = "",
        metadata: Mapping[str, str] | None = None,
        explain: bool = False,
    ) -> AskResponse:
        return await self._stub.Ask(_request(text, session_id, request_id, metadata, explain), timeout=self._timeout)

    async def close(self) -> None:
        await self._channel.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
