"""Calls a botmux router. It needs only grpcio and protobuf.

with Client("127.0.0.1:50051") as client:
    reply = client.ask("Who pays for return postage?")
    client.ask("And how long does it take?", session_id=reply.session_id)
"""

import asyncio
import json
import threading
import uuid
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from queue import SimpleQueue
from typing import Any, Generic, Self, TypedDict, TypeVar, Unpack

import grpc

from botmux.v1.answer_pb2 import Candidate, Outcome
from botmux.v1.router_pb2 import (
    Alternative,
    AskRequest,
    AskResponse,
    ConverseRequest,
    ConverseResponse,
    ReleaseSessionRequest,
    Silence,
    Speech,
)
from botmux.v1.router_pb2_grpc import RouterServiceStub

__all__ = ["AskResponse", "AsyncClient", "Call", "Candidate", "Client", "ConverseResponse", "Options", "Outcome", "Tls"]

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
    # Where the name has several addresses, as a headless Service has, all are used and new ones are found.
    ("grpc.lb_policy_name", "round_robin"),
    ("grpc.dns_min_time_between_resolutions_ms", 1000),
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
)

Response = TypeVar("Response")


@dataclass(frozen=True)
class Tls:
    """Paths of PEM files. With no `ca` the usual public ones are trusted. `cert` and `key` are for mutual TLS."""

    ca: str | Path = ""
    cert: str | Path = ""
    key: str | Path = ""

    def read(self) -> tuple[bytes | None, bytes | None, bytes | None]:
        ca, key, cert = (Path(path).read_bytes() if path else None for path in (self.ca, self.key, self.cert))
        return ca, key, cert

    def credentials(self) -> grpc.ChannelCredentials:
        return grpc.ssl_channel_credentials(*self.read())


class Options(TypedDict, total=False):
    """The fields of AskRequest beside the text."""

    session_id: str
    request_id: str
    user_id: str
    metadata: Mapping[str, str] | None
    explain: bool
    time_zone: str
    known_slots: Mapping[str, str] | None
    plain_text: bool


def _request(text: str, options: Options) -> AskRequest:
    request = AskRequest(text=text, **options)
    request.session_id = request.session_id or uuid.uuid4().hex
    request.request_id = request.request_id or uuid.uuid4().hex
    return request


class Call(Generic[Response]):
    """One Converse stream. Each method sends an event and gives its response, to be awaited with AsyncClient."""

    def __init__(self, exchange: Callable[[ConverseRequest], Response], options: Options) -> None:
        self.session_id = options.get("session_id") or uuid.uuid4().hex
        self._exchange, self._options = exchange, options

    def _ask(self, text: str, request_id: str) -> AskRequest:
        return _request(text, self._options | {"session_id": self.session_id, "request_id": request_id})

    def type(self, text: str, *, request_id: str = "") -> Response:
        return self._exchange(ConverseRequest(ask=self._ask(text, request_id)))

    def speak(self, *alternatives: tuple[str, float], request_id: str = "") -> Response:
        """Each alternative is the words and the recogniser's score."""
        speech = Speech(alternatives=[Alternative(text=text, score=score) for text, score in alternatives])
        return self._exchange(ConverseRequest(ask=self._ask("", request_id), speech=speech))

    def press(self, digits: str, *, request_id: str = "") -> Response:
        return self._exchange(ConverseRequest(ask=self._ask("", request_id), digits=digits))

    def silence(self) -> Response:
        return self._exchange(ConverseRequest(ask=self._ask("", ""), silence=Silence()))


class Client:
    """`timeout` is each call's deadline in seconds, retries included. A failed call raises grpc.RpcError."""

    def __init__(
        self, address: str = DEFAULT_ADDRESS, timeout: float = 30, *, api_key: str = "", tls: Tls | None = None
    ) -> None:
        self._channel = (
            grpc.secure_channel(address, tls.credentials(), _OPTIONS)
            if tls
            else grpc.insecure_channel(address, _OPTIONS)
        )
        self._headers = (("authorization", f"Bearer {api_key}"),) if api_key else None
        self._stub = RouterServiceStub(self._channel)
        self._timeout = timeout

    def ask(self, text: str, **options: Unpack[Options]) -> AskResponse:
        """One turn. Pass the reply's session_id to go on with the conversation."""
        return self._stub.Ask(_request(text, options), timeout=self._timeout, metadata=self._headers)

    @contextmanager
    def converse(self, **options: Unpack[Options]) -> Iterator[Call[ConverseResponse]]:
        """The stream has no deadline, but is cancelled if one event takes longer than the timeout."""
        events: SimpleQueue[ConverseRequest | None] = SimpleQueue()
        responses: Any = self._stub.Converse(iter(events.get, None), metadata=self._headers)

        def exchange(event: ConverseRequest) -> ConverseResponse:
            events.put(event)
            timer = threading.Timer(self._timeout, responses.cancel)
            timer.start()
            try:
                response: ConverseResponse = next(responses)
            finally:
                timer.cancel()
            return response

        try:
            yield Call(exchange, options)
        finally:
            events.put(None)
            responses.cancel()

    def release(self, session_id: str) -> bool:
        """Takes a session back from a person. False if it was not with one."""
        return self._stub.ReleaseSession(
            ReleaseSessionRequest(session_id=session_id), timeout=self._timeout, metadata=self._headers
        ).released

    def close(self) -> None:
        self._channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncClient:
    """Client, for asyncio."""

    def __init__(
        self, address: str = DEFAULT_ADDRESS, timeout: float = 30, *, api_key: str = "", tls: Tls | None = None
    ) -> None:
        self._channel = (
            grpc.aio.secure_channel(address, tls.credentials(), _OPTIONS)
            if tls
            else grpc.aio.insecure_channel(address, _OPTIONS)
        )
        self._headers = (("authorization", f"Bearer {api_key}"),) if api_key else None
        self._stub = RouterServiceStub(self._channel)
        self._timeout = timeout

    async def ask(self, text: str, **options: Unpack[Options]) -> AskResponse:
        return await self._stub.Ask(_request(text, options), timeout=self._timeout, metadata=self._headers)

    @asynccontextmanager
    async def converse(
        self, **options: Unpack[Options]
    ) -> AsyncIterator[Call[Coroutine[None, None, ConverseResponse]]]:
        """An event that takes longer than the timeout raises TimeoutError, and ends the stream."""
        events: asyncio.Queue[ConverseRequest] = asyncio.Queue()

        async def sent() -> AsyncIterator[ConverseRequest]:
            while True:
                yield await events.get()

        stream: Any = self._stub.Converse(sent(), metadata=self._headers)
        one_at_a_time = asyncio.Lock()

        async def exchange(event: ConverseRequest) -> ConverseResponse:
            async with one_at_a_time, asyncio.timeout(self._timeout):
                events.put_nowait(event)
                response: ConverseResponse = await stream.read()
            return response

        try:
            yield Call(exchange, options)
        finally:
            stream.cancel()

    async def release(self, session_id: str) -> bool:
        request = ReleaseSessionRequest(session_id=session_id)
        return (await self._stub.ReleaseSession(request, timeout=self._timeout, metadata=self._headers)).released

    async def close(self) -> None:
        await self._channel.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
