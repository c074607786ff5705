"""Hosts the same APIs as HTTP and JSON: POST /v1/ask is RouterService.Ask."""

import errno
import json
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from contextlib import asynccontextmanager
from typing import Any

from aiohttp import web
from google.protobuf import json_format
from grpc import StatusCode

from botmux.messages import LANGUAGE, preferred_language, tr
from botmux.runtime.rpc.access import Caller, is_loopback
from botmux.runtime.rpc.api import Api, CallError, Method
from botmux.runtime.rpc.deadline import set_time_left
from botmux.runtime.rpc.gate import Gate
from botmux.runtime.rpc.host import GRACE_SECONDS, MAX_REQUEST_BYTES, Listener, address_of, cannot_listen
from botmux.runtime.rpc.roles import is_at_least

DEFAULT_PORT = 8051
# For the calls that upload content.
MAX_ADMIN_BYTES = 2**27
_STATUS = {
    StatusCode.INVALID_ARGUMENT: 400,
    StatusCode.UNAUTHENTICATED: 401,
    StatusCode.PERMISSION_DENIED: 403,
    StatusCode.NOT_FOUND: 404,
    StatusCode.FAILED_PRECONDITION: 409,
    StatusCode.OUT_OF_RANGE: 413,
    StatusCode.RESOURCE_EXHAUSTED: 429,
    StatusCode.UNAVAILABLE: 503,
}
_HEADERS = {"X-Content-Type-Options": "nosniff", "Cache-Control": "no-store"}


def _json(body: object, status: int = 200) -> web.Response:
    return web.json_response(text=json.dumps(body, ensure_ascii=False), status=status, headers=_HEADERS)


def error_response(error: CallError) -> web.Response:
    return _json({"code": error.code.name, "message": error.details}, _STATUS.get(error.code, 500))


def _check_sender(request: web.Request, keyless: bool) -> None:
    """Blocks CSRF and DNS rebinding: a browser needs a preflight to send JSON across origins, and cannot fake Host."""
    if request.content_type != "application/json":
        raise CallError(StatusCode.INVALID_ARGUMENT, tr("send JSON, with Content-Type: application/json"))
    if not keyless:
        return
    own = f"{request.scheme}://{request.host}"
    name = request.host.rpartition(":")[0] if request.host.rpartition(":")[2].isdecimal() else request.host
    if request.headers.get("Origin", own) != own or not (request.secure or is_loopback(name.strip("[]"))):
        raise CallError(
            StatusCode.PERMISSION_DENIED, tr("with no key, only this machine's own programs and console may call")
        )


def _certified(request: web.Request) -> str:
    certificate = request.get_extra_info("peercert") or {}
    names = [value for part in certificate.get("subject", ()) for name, value in part if name == "commonName"]
    return str(next(iter(names or [value for _, value in certificate.get("subjectAltName", ())]), ""))


async def _parsed(request: web.Request, method: Method) -> Any:
    limit = (
        MAX_ADMIN_BYTES if method.role == "admin" and is_at_least(method.least_role, "editor") else MAX_REQUEST_BYTES
    )
    try:
        body = await request.clone(client_max_size=limit).read()
        return json_format.Parse(body.decode("utf-8-sig") or "{}", method.request_type())
    except web.HTTPRequestEntityTooLarge:
        raise CallError(
            StatusCode.OUT_OF_RANGE, tr("the request is over the limit of {limit} MB", limit=limit // 2**20)
        ) from None
    except (json_format.ParseError, UnicodeError) as error:
        raise CallError(StatusCode.INVALID_ARGUMENT, ascii(str(error))[1:-1][:500]) from None


def _handler(method: Method, gate: Gate) -> Callable[[web.Request], Awaitable[web.Response]]:
    async def identify(request: web.Request) -> Caller:
        if method.role == "anyone":
            return Caller(role="anyone", address=request.remote or "")
        return await method.caller(gate, request.headers, _certified(request))

    async def handle(request: web.Request) -> web.Response:
        set_time_left(None)
        LANGUAGE.set(preferred_language(request.headers.get("Accept-Language", "")))
        try:
            caller = await identify(request)
            _check_sender(request, caller.is_keyless and method.role != "anyone")
            response = await method.call(method.handler, await _parsed(request, method), caller, gate, request.headers)
        except CallError as error:
            return error_response(error)
        return _json(
            json_format.MessageToDict(
                response, always_print_fields_with_no_presence=True, preserving_proto_field_name=True
            )
        )

    return handle


@asynccontextmanager
async def hosting_http(
    apis: Sequence[Api], listener: Listener, port: int | None, pages: Iterable[web.AbstractRouteDef] = ()
) -> AsyncIterator[str]:
    """Yields the URL. With no port it takes the default one, or a free one if that is in use."""
    gate, app = listener.gate, web.Application()
    gate.access.check_host(listener.host, apis[0].role)
    methods = [method for api in apis for method in api.methods() if not method.descriptor.client_streaming]
    app.add_routes([*(web.post(f"/v1/{method.name}", _handler(method, gate)) for method in methods), *pages])
    runner = web.AppRunner(app, access_log=None, shutdown_timeout=GRACE_SECONDS, auto_decompress=False)
    await runner.setup()
    try:
        for wanted in (DEFAULT_PORT, 0) if port is None else (port,):
            try:
                tls = gate.access.ssl_context()
                await web.TCPSite(runner, listener.host, wanted, ssl_context=tls, reuse_port=listener.shared).start()
                break
            except OSError as error:
                if port is not None or error.errno != errno.EADDRINUSE:
                    raise cannot_listen(listener.host, wanted) from None
        yield f"http{'s' * bool(gate.access.tls)}://{address_of(listener.host, runner.addresses[0][1])}"
    finally:
        await runner.cleanup()
