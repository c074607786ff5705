"""Calls a method over streams that stay open, one request at a time on each. That costs about half of a unary call."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import grpc

from botmux.runtime.rpc.api import CallError

_MOST_IDLE = 32
# The codes with which an idle stream ends when its server has stopped or restarted.
_STALE = (grpc.StatusCode.OK, grpc.StatusCode.UNAVAILABLE, grpc.StatusCode.CANCELLED)


class Streams:
    """Only for calls with no side effect. Raises CallError, or TimeoutError."""

    def __init__(self, open_stream: Callable[[], Any]) -> None:
        self._open = open_stream
        self._idle: list[Any] = []

    async def call(self, request: object, seconds: float) -> Any:
        async with asyncio.timeout(seconds):
            if self._idle:
                try:
                    return await self._exchange(self._idle.pop(), request)
                except CallError as error:
                    if error.code not in _STALE:
                        raise
            return await self._exchange(self._open(), request)

    async def _exchange(self, stream: Any, request: object) -> Any:
        try:
            with suppress(grpc.aio.AioRpcError, asyncio.InvalidStateError):
                await stream.write(request)
                if (response := await stream.read()) is not grpc.aio.EOF:
                    self._idle.append(stream)
                    return response
            raise CallError(await stream.code(), await stream.details())
        except BaseException:
            stream.cancel()  # Its late response must never be taken for another request's.
            raise

    def trim(self, connected: bool) -> None:
        """Closes idle streams, which would otherwise delay a server's graceful stop."""
        while len(self._idle) > _MOST_IDLE * connected:
            self._idle.pop(0).cancel()
