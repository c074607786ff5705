"""A service's handlers, which know neither gRPC nor HTTP, and the one place where their errors become status codes."""

import logging
import re
import time
from collections.abc import Awaitable, Callable, Mapping
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Any, Protocol

from google.protobuf.descriptor import MethodDescriptor, ServiceDescriptor
from google.protobuf.message_factory import GetMessageClass
from grpc import StatusCode

from botmux import errors
from botmux.messages import LANGUAGE, tr, worded_in
from botmux.runtime.rpc.access import CHAT_PREFIX, Caller
from botmux.runtime.rpc.gate import Gate
from botmux.runtime.rpc.roles import Role, is_at_least, least_role_of
from botmux.runtime.telemetry import metrics
from botmux.runtime.telemetry.traces import span

Handler = Callable[[Any], Awaitable[Any]]

# Whose call is being handled.
CALLER: ContextVar[Caller] = ContextVar("caller", default=Caller())  # noqa: B039  (it is frozen)
_CODES = (
    (errors.InvalidRequestError, StatusCode.INVALID_ARGUMENT),
    (errors.ContentError, StatusCode.INVALID_ARGUMENT),
    (errors.UnavailableError, StatusCode.UNAVAILABLE),
    (errors.NotFoundError, StatusCode.NOT_FOUND),
    (errors.UnauthenticatedError, StatusCode.UNAUTHENTICATED),
    (errors.ForbiddenError, StatusCode.PERMISSION_DENIED),
    (errors.BusyError, StatusCode.RESOURCE_EXHAUSTED),
    (errors.BotmuxError, StatusCode.FAILED_PRECONDITION),
)
_CONVERSATION_PROTOS = ("botmux/v1/router.proto", "botmux/v1/widget.proto")
_log = logging.getLogger(__name__)


class CallError(Exception):
    """An error with the status code and message that the caller gets."""

    def __init__(self, code: StatusCode, details: str) -> None:
        # gRPC refuses a subclass of str, which a worded message is.
        self.code, self.details = code, str.__str__(details)


class StreamHandler(Protocol):
    """What a streaming method's handler returns, for one stream. Each request gets one response."""

    async def respond(self, request: Any) -> Any: ...

    def refusal(self, request: Any, error: CallError) -> Any:
        """The in-band response to a failed or refused request. It may raise instead, to end the stream."""


class Repeated(StreamHandler):
    """Serves a unary handler over a stream, one request at a time."""

    def __init__(self, handler: Handler) -> None:
        self._handler = handler

    async def respond(self, request: Any) -> Any:
        return await self._handler(request)

    def refusal(self, request: Any, error: CallError) -> Any:
        raise error


class Method:
    def __init__(self, descriptor: MethodDescriptor, name: str, handler: Any, role: Role, is_chat: bool) -> None:
        self.descriptor, self.name, self.handler, self.role = descriptor, name, handler, role
        # The lowest role that an account needs for this call. `role` is the kind of key that it needs.
        self.least_role: Role = "viewer" if is_chat else least_role_of(descriptor)
        # Decided by the request's type, so that it also covers admin calls that take a RouterService request.
        self._is_conversation = descriptor.input_type.file.name in _CONVERSATION_PROTOS
        self.request_type: Any = GetMessageClass(descriptor.input_type)
        self._span = f"{descriptor.containing_service.full_name}/{descriptor.name}"
        self._succeeded = metrics.CALLS.labels(descriptor.name, "OK")
        self._seconds = metrics.CALL_SECONDS.labels(descriptor.name)
        self._is_long_poll = "wait_seconds" in descriptor.input_type.fields_by_name

    async def caller(self, gate: Gate, headers: Mapping[str, str], certified: str) -> Caller:
        try:
            caller = await gate.access.identify(self.role, headers.get("authorization", ""), certified, gate.staff)
            return self._permitted(caller) if caller.token else caller
        except errors.BotmuxError as error:
            raise self._failure(error) from None

    def _permitted(self, account: Caller) -> Caller:
        """Checks the account's role. In conversation calls, a non-admin acts as a client with sessions of its own."""
        if not is_at_least(account.role, self.least_role):
            raise errors.ForbiddenError(tr("your role does not allow this. An admin can change it."))
        if not self._is_conversation:
            return account
        role: Role = "admin" if account.role == "admin" else "client"
        return replace(account, name=CHAT_PREFIX + account.name, role=role, may_act=is_at_least(account.role, "editor"))

    async def call(self, handler: Handler, request: Any, caller: Caller, gate: Gate, headers: Mapping[str, str]) -> Any:
        """An account is looked up again, since a slow upload, a stream or a long poll could outlast its access."""
        started = time.perf_counter()
        if caller.token:
            caller = await self.caller(gate, headers, "")
        CALLER.set(caller)
        try:
            gate.enter(caller)
            if self._is_long_poll:  # It only waits, so it is neither counted as in flight nor timed.
                gate.leave()
                response = await handler(request)
            else:
                try:
                    # Only client calls are held: the routers' own limits already bound a bot's queue.
                    if self.role == "client" and (held := gate.backlog.hold()):
                        await held
                    with span(self._span, headers):
                        response = await handler(request)
                finally:
                    gate.leave()
                    self._seconds.observe(time.perf_counter() - started)
        except Exception as error:
            raise self._failure(error) from None
        if caller.token and self._is_long_poll:
            await self.caller(gate, headers, "")
        self._succeeded.inc()
        return response

    def _failure(self, error: Exception) -> CallError:
        return call_error(self.descriptor.name, error)


def call_error(method: str, error: Exception) -> CallError:
    """Counts the failure, and logs it if it is the server's own fault."""
    code = next((code for kind, code in _CODES if isinstance(error, kind)), None)
    metrics.CALLS.labels(method, (code or StatusCode.INTERNAL).name).inc()
    if code:
        return CallError(code, worded_in(LANGUAGE.get(), error))
    _log.error("%s failed", method, exc_info=error)
    return CallError(StatusCode.INTERNAL, tr("the server failed; its log says why"))


@dataclass(frozen=True)
class Api:
    """`handlers` has a coroutine for each of the service's calls, named in snake case, from request to response."""

    service: ServiceDescriptor
    handlers: object
    role: Role
    # For a clients' service: the calls that every account may make, to try the bot in sessions of its own.
    chat_calls: tuple[str, ...] = ()

    def methods(self) -> list[Method]:
        names = {re.sub(r"(?<!^)(?=[A-Z])", "_", method.name).lower(): method for method in self.service.methods}
        return [
            Method(method, name, getattr(self.handlers, name), self.role, name in self.chat_calls)
            for name, method in names.items()
        ]
