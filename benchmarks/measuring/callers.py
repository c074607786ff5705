"""Connections to a server on loopback. By default every message opens a new session."""

import uuid
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any

import aiohttp
import grpc
from google.protobuf.json_format import ParseDict

from botmux.v1.router_pb2 import AskRequest, AskResponse, ConverseRequest, ConverseResponse
from botmux.v1.router_pb2_grpc import RouterServiceStub

from .load import Ask
from .processes import HOST, CommandError

_TIMEOUT_SECONDS = 120


def _channel(port: int) -> grpc.aio.Channel:
    # Channels to one address would otherwise share a connection, and so reach only one of several workers.
    return grpc.aio.insecure_channel(f"{HOST}:{port}", [("grpc.use_local_subchannel_pool", 1)])


@asynccontextmanager
async def unary(port: int, one_session: bool = False) -> AsyncIterator[Ask]:
    kept = uuid.uuid4().hex if one_session else ""
    async with _channel(port) as channel:
        call = RouterServiceStub(channel).Ask
        yield lambda text: call(AskRequest(text=text, session_id=kept or uuid.uuid4().hex), timeout=_TIMEOUT_SECONDS)


@asynccontextmanager
async def streaming(port: int) -> AsyncIterator[Ask]:
    """A stream is one session."""
    async with _channel(port) as channel:
        stream = RouterServiceStub(channel).Converse()

        async def ask(text: str) -> AskResponse:
            await stream.write(ConverseRequest(ask=AskRequest(text=text)))
            response = await stream.read()
            if not isinstance(response, ConverseResponse) or response.error:
                raise CommandError(f"the stream gave no reply: {response}")
            return response.reply

        yield ask
        await stream.done_writing()


@asynccontextmanager
async def raw(port: int, method: str, read: Callable[[bytes], AskResponse]) -> AsyncIterator[Ask]:
    """For a gRPC method that takes the text's bytes."""
    async with _channel(port) as channel:
        call: Callable[..., Awaitable[bytes]] = channel.unary_unary(method)

        async def ask(text: str) -> AskResponse:
            return read(await call(text.encode(), timeout=_TIMEOUT_SECONDS))

        yield ask


@asynccontextmanager
async def posting(
    port: int, path: str, write: Callable[[str], object], read: Callable[[Any], AskResponse]
) -> AsyncIterator[Ask]:
    """For JSON over one HTTP connection that is kept open."""
    timeout = aiohttp.ClientTimeout(_TIMEOUT_SECONDS)
    async with aiohttp.ClientSession(f"http://{HOST}:{port}", timeout=timeout, raise_for_status=True) as session:

        async def ask(text: str) -> AskResponse:
            async with session.post(path, json=write(text)) as response:
                return read(await response.json())

        yield ask


@asynccontextmanager
async def http(port: int) -> AsyncIterator[Ask]:
    def write(text: str) -> object:
        return {"text": text, "session_id": uuid.uuid4().hex}

    async with posting(port, "/v1/ask", write, lambda body: ParseDict(body, AskResponse())) as ask:
        yield ask
