"""Hosts APIs over gRPC, with health, reflection and a graceful stop."""

import socket
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import unquote

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from botmux.errors import BotmuxError
from botmux.messages import LANGUAGE, preferred_language, tr
from botmux.runtime.rpc.access import Caller, is_loopback
from botmux.runtime.rpc.api import Api, CallError, Method, StreamHandler
from botmux.runtime.rpc.deadline import set_time_left
from botmux.runtime.rpc.gate import Gate

GRACE_SECONDS = 10
MAX_REQUEST_BYTES = 2**20
_OPTIONS = (("grpc.max_receive_message_length", MAX_REQUEST_BYTES), ("grpc.enable_channelz", 0))
# Limits a connection's age, so that clients resolve the name again and find new replicas. Calls in flight finish.
_RECONNECT = (("grpc.max_connection_age_ms", 30_000),)


@dataclass(frozen=True)
class Listener:
    host: str = "127.0.0.1"
    # 0 takes a free one.
    port: int = 0
    gate: Gate = field(default_factory=Gate)
    # For health checks alone, without TLS, which Kubernetes' probes do not speak, and with a queue of their own.
    health_port: int | None = None
    # SO_REUSEPORT, for several workers. Without it a second server fails to bind, rather than taking half of the calls.
    shared: bool = False


def address_of(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def cannot_listen(host: str, port: int) -> BotmuxError:
    return BotmuxError(
        tr("cannot listen on {address}. If it is in use, choose another port.", address=address_of(host, port))
    )


def check_free(host: str, port: int) -> None:
    """With SO_REUSEPORT, binding would succeed even if another server had the port, so this binds without it."""
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError:
        raise cannot_listen(host, port) from None


def _ip_of(peer: str) -> str:
    """gRPC writes a peer as ipv4:127.0.0.1:5000, or as ipv6:%5B::1%5D:5000."""
    return unquote(peer).partition(":")[2].rpartition(":")[0].strip("[]")


def _handler(method: Method, gate: Gate) -> "grpc.RpcMethodHandler[Any, Any]":
    access = gate.access

    async def identify(context: Any) -> tuple[Caller, Mapping[str, str]]:
        headers = dict(context.invocation_metadata())
        LANGUAGE.set(preferred_language(headers.get("accept-language", "")))
        if method.role == "anyone":
            return Caller(role="anyone", address=_ip_of(context.peer())), headers
        named = context.auth_context() if access.is_mutual else {}
        names = (*named.get("x509_common_name", ()), *named.get("x509_subject_alternative_name", ()))
        return await method.caller(gate, headers, next(filter(None, names), b"").decode(errors="replace")), headers

    async def unary(request: Any, context: Any) -> Any:
        set_time_left(context.time_remaining())
        try:
            caller, headers = await identify(context)
            return await method.call(method.handler, request, caller, gate, headers)
        except CallError as error:
            await context.abort(error.code, error.details)

    async def stream(_: object, context: Any) -> None:
        try:
            caller, headers = await identify(context)
            exchange: StreamHandler = method.handler()
            while (request := await context.read()) is not grpc.aio.EOF:
                set_time_left(context.time_remaining())
                try:
                    response = await method.call(exchange.respond, request, caller, gate, headers)
                except CallError as error:
                    response = exchange.refusal(request, error)
                await context.write(response)
        except CallError as error:
            await context.abort(error.code, error.details)

    coding = method.request_type.FromString, lambda response: response.SerializeToString()
    if method.descriptor.client_streaming:
        return grpc.stream_stream_rpc_method_handler(stream, *coding)
    return grpc.unary_unary_rpc_method_handler(unary, *coding)


def _listen(server: grpc.aio.Server, host: str, port: int, credentials: grpc.ServerCredentials | None = None) -> str:
    address = address_of(host, port)
    try:
        port = server.add_secure_port(address, credentials) if credentials else server.add_insecure_port(address)
    except RuntimeError:
        raise cannot_listen(host, port) from None
    return address_of(host, port)


@asynccontextmanager
async def hosting(apis: Sequence[Api], listener: Listener) -> AsyncIterator[str]:
    """Serves while the block runs, and yields the address. The first API's role decides which key the host needs."""
    host, gate, credentials = listener.host, listener.gate, None
    gate.access.check_host(host, apis[0].role)
    if gate.access.tls:
        ca, key, cert = gate.access.tls.read()
        credentials = grpc.ssl_server_credentials([(key or b"", cert or b"")], ca, require_client_auth=bool(ca))
    reuse = (("grpc.so_reuseport", int(listener.shared)),)
    ageing = _RECONNECT if apis[0].role == "client" and not is_loopback(host) else ()
    servers, checks = [grpc.aio.server(options=(*_OPTIONS, *reuse, *ageing))], health.aio.HealthServicer()
    for api in apis:
        handlers = {method.descriptor.name: _handler(method, gate) for method in api.methods()}
        servers[0].add_generic_rpc_handlers([grpc.method_handlers_generic_handler(api.service.full_name, handlers)])
        await checks.set(api.service.full_name, health_pb2.HealthCheckResponse.SERVING)
    names = (*(api.service.full_name for api in apis), health.SERVICE_NAME, reflection.SERVICE_NAME)
    reflection.enable_server_reflection(names, servers[0])
    address = _listen(servers[0], host, listener.port, credentials)
    if listener.health_port is not None:
        servers.append(grpc.aio.server(options=reuse))
        _listen(servers[1], host, listener.health_port)
    async with AsyncExitStack() as stack:
        for server in servers:
            health_pb2_grpc.add_HealthServicer_to_server(checks, server)
            await server.start()
            stack.push_async_callback(server.stop, GRACE_SECONDS)
        stack.push_async_callback(checks.enter_graceful_shutdown)
        yield address
