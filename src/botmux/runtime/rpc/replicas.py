"""Client-side load balancing: calls the least busy replica, and retries on another where that is safe.

gRPC's own balancer cannot send a retry to a different replica, nor a call to all of them.
"""

import asyncio
import logging
import os
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any

import grpc
from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message_factory import GetMessageClass

from botmux.client import Tls, is_status_lost
from botmux.errors import UnavailableError
from botmux.messages import tr
from botmux.runtime.background import repeating
from botmux.runtime.rpc.access import first_key, tls_of
from botmux.runtime.rpc.api import CallError
from botmux.runtime.rpc.breaker import CircuitBreaker
from botmux.runtime.rpc.deadline import timeout
from botmux.runtime.rpc.discovery import Target, check_address, discover
from botmux.runtime.rpc.streams import Streams
from botmux.runtime.telemetry import metrics
from botmux.runtime.telemetry.traces import is_tracing, outgoing_headers, span

_LOOKUP_SECONDS = 1
_ATTEMPTS = 3
# How long one replica is waited for while there is another to ask.
_FAILOVER_SECONDS = 3
# A timeout shorter than this is the caller's doing, and does not count against the replica.
_FAIR_TIMEOUT_SECONDS = 1
# After one failure is logged, others are only counted for this long.
_QUIET_SECONDS = 10
_OPTIONS = (
    # A replica that is back is used again within a second, not after two minutes.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.use_local_subchannel_pool", 1),
    ("grpc.enable_retries", 0),
    # Users' messages never go through a proxy that the environment happens to name.
    ("grpc.enable_http_proxy", 0),
)
_Code = grpc.StatusCode
# OK is a stream that ended with no response.
_RETRYABLE = (_Code.OK, _Code.UNAVAILABLE, _Code.DEADLINE_EXCEEDED, _Code.RESOURCE_EXHAUSTED, _Code.CANCELLED)
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Dialing:
    """The credentials with which one service calls another."""

    key: str = field(default="", repr=False)
    tls: Tls | None = None

    @classmethod
    def configured(cls) -> "Dialing":
        return cls(first_key("BOTMUX_SERVICE_KEY"), tls_of(os.environ))


class _Replica:
    def __init__(self, target: Target, dialing: Dialing) -> None:
        options = (*_OPTIONS, ("grpc.default_authority", target.authority)) if target.authority else _OPTIONS
        self.channel = (
            grpc.aio.secure_channel(target.address, dialing.tls.credentials(), options)
            if dialing.tls
            else grpc.aio.insecure_channel(target.address, options)
        )
        self.breaker, self.busy, self.last_used = CircuitBreaker(), 0, 0
        self._headers = (("authorization", f"Bearer {dialing.key}"),) if dialing.key else ()
        self._stubs: dict[MethodDescriptor, Any] = {}
        # The open streams of each method. None if the replica has no streaming version of it.
        self._streams: dict[MethodDescriptor, Streams | None] = {}

    def is_connected(self) -> bool:
        connected = self.channel.get_state(try_to_connect=True) == grpc.ChannelConnectivity.READY
        for streams in filter(None, self._streams.values()):
            streams.trim(connected)
        return connected

    async def call(self, method: MethodDescriptor, request: Any, seconds: float) -> Any:
        """Raises CallError."""
        if method not in self._stubs:
            self._prepare(method)
        self.busy += 1
        try:
            # Traced calls are unary, since trace context travels in headers, which a stream sends only once.
            if (streams := self._streams.get(method)) and not is_tracing():
                try:
                    return await streams.call(request, seconds)
                except CallError as error:
                    if error.code == _Code.UNIMPLEMENTED:
                        self._streams[method] = None
                    elif not is_status_lost(error.code, error.details):
                        raise
            with span(_name(method)):
                headers = self._headers + outgoing_headers() or None
                return await self._stubs[method](request, timeout=seconds, metadata=headers)
        except grpc.aio.AioRpcError as error:
            raise CallError(error.code(), error.details() or "") from None
        except TimeoutError:
            raise CallError(_Code.DEADLINE_EXCEEDED, "") from None
        finally:
            self.busy -= 1

    async def drain(self) -> None:
        try:
            while self.busy:
                await asyncio.sleep(_LOOKUP_SECONDS)
        finally:
            await self.channel.close()

    def _prepare(self, method: MethodDescriptor) -> None:
        request, response = GetMessageClass(method.input_type), GetMessageClass(method.output_type)
        coding: Any = request.SerializeToString, response.FromString
        self._stubs[method] = self.channel.unary_unary(f"/{_name(method)}", *coding)
        if twin := method.containing_service.methods_by_name.get(f"{method.name}Each"):
            stub: Any = self.channel.stream_stream(f"/{_name(twin)}", *coding)
            self._streams[method] = Streams(lambda: stub(metadata=self._headers or None))


def _name(method: MethodDescriptor) -> str:
    return f"{method.containing_service.full_name}/{method.name}"


class Replicas:
    """A failed call raises UnavailableError, without any wait if every replica's breaker is open."""

    def __init__(self, name: str, address: str, dialing: Dialing) -> None:
        check_address(address)
        self.name, self.address, self._dialing = name, address, dialing
        self._replicas: dict[Target, _Replica] = {}
        self._closing: set[asyncio.Task[None]] = set()
        self._calls, self._quiet_until = 0, 0.0

    async def look_up(self) -> None:
        """If nothing is found, those known are kept: it may be the name server that is down."""
        if targets := await discover(self.address):
            old = self._replicas
            self._replicas = {t: old.pop(t) if t in old else _Replica(t, self._dialing) for t in targets}
            for replica in old.values():
                self._closing.add(task := asyncio.create_task(replica.drain()))
                task.add_done_callback(self._closing.discard)
        up = sum(replica.is_connected() and not replica.breaker.is_open for replica in self._replicas.values())
        metrics.PEER_REPLICAS.labels(self.name, "up").set(up)
        metrics.PEER_REPLICAS.labels(self.name, "down").set(len(self._replicas) - up)

    async def call(self, method: MethodDescriptor, request: Any, at_most: float, repeatable: bool) -> Any:
        left = [replica for replica in self._replicas.values() if replica.breaker.allows()]
        left.sort(key=lambda replica: (not replica.is_connected(), replica.busy, replica.last_used))
        if not repeatable:  # It cannot be retried, so it is never used to probe an open breaker.
            left = sorted(left, key=lambda replica: replica.breaker.is_open)[:1]
        failure = tr("has no replica that answers")
        for replica in left[:_ATTEMPTS]:
            seconds = timeout(at_most)
            if replica is not left[-1]:
                seconds = min(_FAILOVER_SECONDS, seconds / 2)
            self._calls += 1
            replica.last_used = self._calls
            replica.breaker.calling(seconds)
            try:
                response = await replica.call(method, request, seconds)
            except CallError as error:
                failure = tr("gave {name}", name=error.code.name)
                self._count(replica, error.code, seconds)
                if error.code not in _RETRYABLE:
                    break
            else:
                replica.breaker.succeeded()
                return response
        raise UnavailableError(
            tr("{name} at {address} {failure}", name=self.name, address=self.address, failure=failure)
        )

    def _count(self, replica: _Replica, code: grpc.StatusCode, seconds: float) -> None:
        """Updates the breaker. An error caused by one bad message does not count against the replica."""
        metrics.PEER_FAILURES.labels(self.name, code.name).inc()
        if code == _Code.UNAVAILABLE or (code == _Code.DEADLINE_EXCEEDED and seconds >= _FAIR_TIMEOUT_SECONDS):
            replica.breaker.failed()
        elif code != _Code.DEADLINE_EXCEEDED:
            replica.breaker.succeeded()
        if time.monotonic() >= self._quiet_until:
            self._quiet_until = time.monotonic() + _QUIET_SECONDS
            _log.error("a replica of %s at %s gave %s", self.name, self.address, code.name)

    async def call_all(self, method: MethodDescriptor, request: Any, seconds: float) -> list[Any]:
        """The responses of the replicas that give one."""
        calls = (replica.call(method, request, seconds) for replica in self._replicas.values())
        return [r for r in await asyncio.gather(*calls, return_exceptions=True) if not isinstance(r, BaseException)]

    async def close(self) -> None:
        for task in self._closing:
            task.cancel()
        for state in ("up", "down"):
            metrics.PEER_REPLICAS.labels(self.name, state).set(0)
        await asyncio.gather(*(replica.channel.close() for replica in self._replicas.values()))


@asynccontextmanager
async def replicas_at(name: str, address: str, dialing: Dialing) -> AsyncIterator[Replicas]:
    """Replicas that come or go while the block runs are noticed within a second or two."""
    replicas = Replicas(name, address, dialing)
    try:
        await replicas.look_up()
        async with repeating(f"looking up {name}", _LOOKUP_SECONDS, replicas.look_up):
            yield replicas
    finally:
        await replicas.close()
