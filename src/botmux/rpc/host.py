"""Hosts one gRPC service, with health, reflection and a graceful stop."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from botmux.errors import BotmuxError

GRACE_SECONDS = 10
MAX_REQUEST_BYTES = 2**20
_OPTIONS = (
    # Otherwise a second server binds the same port without a word, and takes half of the calls.
    ("grpc.so_reuseport", 0),
    ("grpc.max_receive_message_length", MAX_REQUEST_BYTES),
)


def address_of(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


@asynccontextmanager
async def hosting(
    service: str, register: Callable[[grpc.aio.Server], None], host: str, port: int
) -> AsyncIterator[str]:
    """Serves while the block runs, and yields the address. Port 0 takes a free one. Calls under way may finish."""
    server = grpc.aio.server(options=_OPTIONS)
    register(server)
    checks = health.aio.HealthServicer()
    health_pb2_grpc.add_HealthServicer_to_server(checks, server)
    reflection.enable_server_reflection((service, health.SERVICE_NAME, reflection.SERVICE_NAME), server)
    try:
        port = server.add_insecure_port(address_of(host, port))
    except RuntimeError:
        raise BotmuxError(
            f"cannot listen on {address_of(host, port)}. If it is in use, choose another --port."
        ) from None
    await checks.set(service, health_pb2.HealthCheckResponse.SERVING)
    await server.start()
    try:
        yield address_of(host, port)
    finally:
        await checks.enter_graceful_shutdown()
        await server.stop(GRACE_SECONDS)
