"""The one place where a handler meets gRPC: its deadline, and its errors as status codes."""

import logging
from collections.abc import Awaitable
from typing import Any, TypeVar

import grpc

from botmux.errors import InvalidRequestError, UnavailableError
from botmux.rpc.deadline import set_time_left

Response = TypeVar("Response")

_log = logging.getLogger(__name__)


async def handle(work: Awaitable[Response], context: "grpc.aio.ServicerContext[Any, Any]") -> Response:
    set_time_left(context.time_remaining())
    try:
        return await work
    except InvalidRequestError as error:
        code, details = grpc.StatusCode.INVALID_ARGUMENT, str(error)
    except UnavailableError as error:
        code, details = grpc.StatusCode.UNAVAILABLE, str(error)
    except Exception:
        _log.exception("a call failed")
        code, details = grpc.StatusCode.INTERNAL, "the server failed; its log says why"
    return await context.abort(code, details)
