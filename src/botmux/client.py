"""Calls a botmux router. It needs only grpcio and protobuf.

with Client("127.0.0.1:50051") as client:
    reply = client.ask("Who pays for return postage?")
    client.ask("And how long does it take?", session_id=reply.session_id)
"""

import asyncio
import json
import threading
import time
import uuid
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator, Mapping
from contextlib import asynccontextmanager, closing, contextmanager, suppress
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
    FeedbackRequest,
    ForgetSessionRequest,
    ForgetUserRequest,
    HandoffMessage,
    HandoffMode,
    MessageKind,
    Rating,
    ReceiveRequest,
    ReleaseSessionRequest,
    Silence,
    Speech,
    SuggestRequest,
)
from botmux.v1.router_pb2_grpc import RouterServiceStub

__all__ = [
    "AskResponse",
    "AsyncClient",
    "Call",
    "Candidate",
    "Client",
    "ConverseResponse",
    "HandoffMessage",
    "HandoffMode",
    "MessageKind",
    "Options",
    "Outcome",
    "Rating",
    "Tls",
]

DEFAULT_ADDRESS = "127.0.0.1:50051"
# Every turn carries a session id and a request id, so a repeat gets the first reply. The other calls are idempotent.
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
# Shorter than the time after which proxies usually drop a silent request.
_WAIT_SECONDS = 25
_PAUSE_SECONDS = 1
_TRANSIENT = (grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.DEADLINE_EXCEEDED, grpc.StatusCode.RESOURCE_EXHAUSTED)

Response = TypeVar("Response")
Reply = TypeVar("Reply")
Suggestions = TypeVar("Suggestions")
Released = TypeVar("Released")
Done = TypeVar("Done")
Later = Coroutine[None, None, Response]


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
    reply_to: str
    handoff_mode: HandoffMode.ValueType


def _request(text: str, options: Options) -> AskRequest:
    request = AskRequest(text=text, **options)
    request.session_id = request.session_id or uuid.uuid4().hex
    request.request_id = request.request_id or uuid.uuid4().hex
    return request


class Call(Generic[Response]):
    """One conversation over Converse. Each method sends an event and gives its response.

    Every event carries all the options and both ids, so one whose stream broke is sent again on a new stream.
    """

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


def _failure(code: grpc.StatusCode, details: str) -> grpc.RpcError:
    """AioRpcError is the only RpcError with code() and details() that has a public constructor."""
    return grpc.aio.AioRpcError(code, grpc.aio.Metadata(), grpc.aio.Metadata(), details)


def is_status_lost(code: grpc.StatusCode, details: str | None) -> bool:
    """Whether this is the error that grpc.aio gives instead of a stream's real status, if it ends during a write."""
    return (code, details) == (grpc.StatusCode.INTERNAL, "Internal error from Core")


class _Stream:
    """Opens at the first event, and reopens after any failure, so a late response never answers another event."""

    def __init__(self, connect: Callable[[Any], Any], timeout: float) -> None:
        self._connect, self._timeout = connect, timeout
        self._events: Any = None
        self._responses: Any = None
        self._closed = False

    def _timed_out(self) -> grpc.RpcError:
        return _failure(grpc.StatusCode.DEADLINE_EXCEEDED, f"no response in {self._timeout:g} s")

    def _check(self, deadline: float) -> None:
        if self._closed:
            raise _failure(grpc.StatusCode.CANCELLED, "the call was closed") from None
        if time.monotonic() >= deadline:
            raise self._timed_out() from None

    def _drop(self) -> None:
        responses, self._responses = self._responses, None
        if responses is not None:
            self._events.put_nowait(None)
            responses.cancel()

    @contextmanager
    def _attempt(self, deadline: float) -> Iterator[None]:
        self._check(deadline)
        try:
            yield
        except BaseException as error:
            self._drop()
            if isinstance(error, Exception):
                self._check(deadline)
            raise

    def close(self) -> None:
        self._closed = True
        self._drop()


class _BlockingStream(_Stream):
    def __init__(self, connect: Callable[[Any], Any], timeout: float) -> None:
        super().__init__(connect, timeout)
        self._one_at_a_time = threading.Lock()

    def exchange(self, event: ConverseRequest) -> ConverseResponse:
        with self._one_at_a_time:
            deadline = time.monotonic() + self._timeout
            # gRPC retries a stream only until its first response.
            if self._responses is not None:
                with suppress(grpc.RpcError):
                    return self._send(event, deadline)
            return self._send(event, deadline)

    def _send(self, event: ConverseRequest, deadline: float) -> ConverseResponse:
        with self._attempt(deadline):
            if self._responses is None:
                self._events = SimpleQueue()
                self._responses = self._connect(iter(self._events.get, None))
            self._events.put_nowait(event)
            timer = threading.Timer(deadline - time.monotonic(), self._responses.cancel)
            timer.start()
            try:
                return _received(next(self._responses, None))
            finally:
                timer.cancel()


class _AsyncStream(_Stream):
    def __init__(self, connect: Callable[[Any], Any], timeout: float) -> None:
        super().__init__(connect, timeout)
        self._one_at_a_time = asyncio.Lock()

    async def exchange(self, event: ConverseRequest) -> ConverseResponse:
        async with self._one_at_a_time:
            deadline = time.monotonic() + self._timeout
            if self._responses is not None:
                with suppress(grpc.RpcError):
                    return await self._send(event, deadline)
            while True:
                try:
                    return await self._send(event, deadline)
                except grpc.aio.AioRpcError as error:
                    if not is_status_lost(error.code(), error.details()):
                        raise

    async def _send(self, event: ConverseRequest, deadline: float) -> ConverseResponse:
        with self._attempt(deadline):
            if self._responses is None:
                self._events = asyncio.Queue()
                self._responses = self._connect(_until_none(self._events))
            self._events.put_nowait(event)
            try:
                return _received(await asyncio.wait_for(self._responses.read(), deadline - time.monotonic()))
            except TimeoutError:
                # The event loop's clock may be a little ahead of the deadline's.
                raise self._timed_out() from None


async def _until_none(events: asyncio.Queue[ConverseRequest | None]) -> AsyncIterator[ConverseRequest]:
    while (event := await events.get()) is not None:
        yield event


def _received(response: object) -> ConverseResponse:
    if not isinstance(response, ConverseResponse):
        raise _failure(grpc.StatusCode.UNAVAILABLE, "the router ended the stream")
    return response


class _Calls(ABC, Generic[Reply, Suggestions, Released, Done]):
    """What both clients can do. The type parameters are the results, or coroutines of them."""

    _grpc: Any

    def __init__(
        self,
        address: str = DEFAULT_ADDRESS,
        timeout: float = 30,
        *,
        api_key: str = "",
        tls: Tls | None = None,
        language: str = "",
    ) -> None:
        """`timeout` is in seconds for each call or event, retries included. A failed call raises grpc.RpcError.

        With `language="zh"`, errors and the steps of an explanation are in Chinese. It has no effect on replies.
        """
        api_key = api_key.strip()
        if not (api_key.isascii() and api_key.isprintable()):
            # gRPC's own complaint would quote the key.
            raise ValueError("An API key is one line of printable ASCII.")
        self._channel = (
            self._grpc.secure_channel(address, tls.credentials(), _OPTIONS)
            if tls
            else self._grpc.insecure_channel(address, _OPTIONS)
        )
        headers = {"authorization": api_key and f"Bearer {api_key}", "accept-language": language}
        self._headers = tuple((name, value) for name, value in headers.items() if value)
        self._stub: Any = RouterServiceStub(self._channel)
        self._timeout = timeout

    @abstractmethod
    def _call(self, method: Any, request: object, result: Callable[[Any], object]) -> Any: ...

    def _connect(self, events: object) -> Any:
        return self._stub.Converse(events, metadata=self._headers)

    def _receive(self, request: ReceiveRequest) -> Any:
        request.wait_seconds = _WAIT_SECONDS
        return self._stub.Receive(request, timeout=_WAIT_SECONDS + self._timeout, metadata=self._headers)

    def ask(self, text: str, **options: Unpack[Options]) -> Reply:
        """One turn. Pass the reply's session_id to go on with the conversation."""
        reply: Reply = self._call(self._stub.Ask, _request(text, options), lambda response: response)
        return reply

    def suggest(
        self, text: str, *, limit: int = 0, metadata: Mapping[str, str] | None = None, session_id: str = ""
    ) -> Suggestions:
        """Questions to offer while a user types."""
        request = SuggestRequest(text=text, limit=limit, metadata=metadata, session_id=session_id)
        suggestions: Suggestions = self._call(self._stub.Suggest, request, lambda response: list(response.suggestions))
        return suggestions

    def feedback(
        self,
        session_id: str,
        turn_id: str,
        rating: Rating.ValueType = Rating.RATING_UNSPECIFIED,
        *,
        chosen_id: str = "",
        chosen_bot: str = "",
        user_id: str = "",
    ) -> Done:
        """Records a thumb for a reply, or the candidate that the user picked."""
        request = FeedbackRequest(
            session_id=session_id,
            turn_id=turn_id,
            rating=rating,
            chosen_id=chosen_id,
            chosen_bot=chosen_bot,
            user_id=user_id,
        )
        done: Done = self._call(self._stub.Feedback, request, lambda _: None)
        return done

    def release(self, session_id: str) -> Released:
        """Takes a session back from a person. False if it was not with one."""
        request = ReleaseSessionRequest(session_id=session_id, request_id=uuid.uuid4().hex)
        released: Released = self._call(self._stub.ReleaseSession, request, lambda response: response.released)
        return released

    def forget(self, session_id: str, *, user_id: str = "") -> Done:
        """Deletes all that a conversation left."""
        request = ForgetSessionRequest(session_id=session_id, user_id=user_id)
        done: Done = self._call(self._stub.ForgetSession, request, lambda _: None)
        return done

    def forget_user(self, user_id: str) -> Done:
        """Deletes all that a user's conversations left."""
        done: Done = self._call(self._stub.ForgetUser, ForgetUserRequest(user_id=user_id), lambda _: None)
        return done


class Client(_Calls[AskResponse, list[str], bool, None]):
    """Threads may share one."""

    _grpc = grpc

    def _call(self, method: Any, request: object, result: Callable[[Any], object]) -> object:
        return result(method(request, timeout=self._timeout, metadata=self._headers))

    def receive(
        self, session_id: str, *, after: int = 0, user_id: str = "", plain_text: bool = False
    ) -> Iterator[HandoffMessage]:
        """An agent's replies and the notices of a hand-off, each once and in order, until the caller stops.

        It waits through outages. `after` is the number of the last message that the user has seen.
        """
        request = ReceiveRequest(session_id=session_id, after=after, user_id=user_id, plain_text=plain_text)
        while True:
            try:
                messages = self._receive(request).messages
            except grpc.RpcError as error:
                if error.code() not in _TRANSIENT:
                    raise
                time.sleep(_PAUSE_SECONDS)
                continue
            for message in messages:
                request.after = message.number
                yield message

    @contextmanager
    def converse(self, **options: Unpack[Options]) -> Iterator[Call[ConverseResponse]]:
        with closing(_BlockingStream(self._connect, self._timeout)) as stream:
            yield Call(stream.exchange, options)

    def close(self) -> None:
        self._channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncClient(_Calls[Later[AskResponse], Later[list[str]], Later[bool], Later[None]]):
    """Client, for asyncio. Make it inside the event loop that will use it."""

    _grpc = grpc.aio

    async def _call(self, method: Any, request: object, result: Callable[[Any], object]) -> object:
        return result(await method(request, timeout=self._timeout, metadata=self._headers))

    async def receive(
        self, session_id: str, *, after: int = 0, user_id: str = "", plain_text: bool = False
    ) -> AsyncIterator[HandoffMessage]:
        request = ReceiveRequest(session_id=session_id, after=after, user_id=user_id, plain_text=plain_text)
        while True:
            try:
                messages = (await self._receive(request)).messages
            except grpc.RpcError as error:
                if error.code() not in _TRANSIENT:
                    raise
                await asyncio.sleep(_PAUSE_SECONDS)
                continue
            for message in messages:
                request.after = message.number
                yield message

    @asynccontextmanager
    async def converse(self, **options: Unpack[Options]) -> AsyncIterator[Call[Later[ConverseResponse]]]:
        with closing(_AsyncStream(self._connect, self._timeout)) as stream:
            yield Call(stream.exchange, options)

    async def close(self) -> None:
        await self._channel.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
