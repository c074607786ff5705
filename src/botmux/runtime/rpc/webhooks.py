"""Calls an operator's webhook once: signed, with an idempotency key, and within a time limit."""

import asyncio
import hmac
import json
import os
import ssl
import time
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Literal
from urllib.parse import urlsplit

from botmux.content.settings.webhook import Webhook

MAX_RESPONSE_BYTES = 2**20
_LOOPBACK = ("127.0.0.1", "::1", "localhost")


@dataclass(frozen=True, slots=True)
class Delivery:
    # "failed" means that it certainly had no effect, and "unknown" that it may have had one.
    status: Literal["done", "failed", "unknown"]
    # For staff.
    detail: str = ""
    body: Mapping[str, Any] = field(default_factory=dict)


Sender = Callable[[Webhook, str, Mapping[str, Any]], Awaitable[Delivery]]


def signature(secret: str, timestamp: str, key: str, body: bytes) -> str:
    return "v1=" + hmac.new(secret.encode(), f"{timestamp}.{key}.".encode() + body, "sha256").hexdigest()


@cache
def _tls() -> ssl.SSLContext:
    """Loaded with the HTTP client on the first call, so that a bot without actions pays for neither."""
    import httpx

    return httpx.create_ssl_context()


def _delivery(code: int, content: bytes) -> Delivery:
    body = None
    with suppress(ValueError, RecursionError):
        # Numbers stay as the backend wrote them: 19.90 is a price.
        body = json.loads(content, parse_float=str)
    # A 303 says that the request was handled, and a 409 that this key may still be under way.
    refused = code == 503 or code in (301, 307, 308) or (400 <= code < 500 and code != 409)
    status: Literal["done", "failed", "unknown"] = "done" if 200 <= code < 300 else "failed" if refused else "unknown"
    return Delivery(status, f"HTTP {code}", body if isinstance(body, dict) else {})


async def _post(hook: Webhook, key: str, payload: Mapping[str, Any]) -> Delivery:
    body, timestamp = json.dumps(payload, ensure_ascii=False).encode(), str(int(time.time()))
    headers = {
        "Content-Type": "application/json",
        "Accept-Encoding": "identity",
        "Idempotency-Key": key,
        "Botmux-Timestamp": timestamp,
    }
    if secret := os.environ.get(hook.secret_env):
        headers["Botmux-Signature"] = signature(secret, timestamp, key, body)
    elif urlsplit(hook.url).hostname not in _LOOPBACK:
        return Delivery("failed", f"not called: {hook.secret_env} is not set, and only loopback is called unsigned")
    tls = await asyncio.to_thread(_tls)
    import httpx

    sent = False

    async def watch(event: str, _: object) -> None:
        nonlocal sent
        sent = sent or "send_request" in event

    try:
        # No proxy and no redirect: the request goes where the operator said, and nowhere else.
        async with (
            asyncio.timeout(hook.timeout),
            httpx.AsyncClient(verify=tls, trust_env=False, timeout=None) as client,
            client.stream("POST", hook.url, content=body, headers=headers, extensions={"trace": watch}) as response,
        ):
            content = bytearray()
            async for chunk in response.aiter_raw():
                content += chunk
                if len(content) > MAX_RESPONSE_BYTES:
                    return _delivery(response.status_code, b"")
            return _delivery(response.status_code, bytes(content))
    except (httpx.HTTPError, httpx.InvalidURL, TimeoutError) as error:
        cause = f"no answer in {hook.timeout:g} s" if isinstance(error, TimeoutError) else repr(error)
        return Delivery("unknown" if sent else "failed", cause)


_SENDER: ContextVar[Sender] = ContextVar("sender", default=_post)


async def call_webhook(hook: Webhook, key: str, payload: Mapping[str, Any]) -> Delivery:
    return await _SENDER.get()(hook, key, payload)


@contextmanager
def mocked_webhooks(sender: Sender) -> Iterator[None]:
    """Within the block, `sender` answers in place of every webhook."""
    token = _SENDER.set(sender)
    try:
        yield
    finally:
        _SENDER.reset(token)
