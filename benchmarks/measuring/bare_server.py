"""A gRPC server of one method on bytes. Run as a program with a port, it is the echo.

It imports only grpc, since a peer's environment runs it too.
"""

import asyncio
import sys
from collections.abc import Awaitable, Callable

import grpc

METHOD, READY = "/bare.Bare/Call", "listening"


async def serve(port: int, handle: Callable[[bytes, object], Awaitable[bytes]]) -> None:
    _, service, name = METHOD.split("/")
    server = grpc.aio.server(options=[("grpc.so_reuseport", 0)])
    method: grpc.RpcMethodHandler[bytes, bytes] = grpc.unary_unary_rpc_method_handler(handle)
    server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(service, {name: method})])
    server.add_insecure_port(f"127.0.0.1:{port}")
    await server.start()
    print(READY)
    await server.wait_for_termination()


async def _echo(request: bytes, context: object) -> bytes:
    return request


if __name__ == "__main__":
    asyncio.run(serve(int(sys.argv[1]), _echo))
