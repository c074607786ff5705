"""Calls an operator's webhook once: signed, with an idempotency key, and within a time limit."""

import asyncio
import hmac
import json
import os
import ssl
import time
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from typing import Any
from urllib.parse import urlsplit

from botmux.content.settings.webhook import SECRET, Webhook
from botmux.errors import BotmuxError
from botmux.messages import worded_in
from botmux.runtime.rpc.webhook_responses import MAX_RESPONSE_BYTES, Delivery, decoded, delivery_of
from botmux.runtime.rpc.webhook_secrets import redacted, secrets_of

_LOOPBACK = ("127.0.0.1", "::1", "localhost")

Mock = Callable[[Webhook, str, Mapping[str, Any]], Awaitable[Delivery]]
_MOCK: ContextVar[Mock | None] = ContextVar("mock", default=None)


@dataclass(frozen=True, slots=True)
class HttpRequest:
    url: str
    # Secrets still stand as ${NAME}.
    headers: Mapping[str, str]
    method: str = "POST"
    # None sends botmux's own payload.
    body: str | None = None


def signature(secret: str, timestamp: str, key: str, body: bytes) -> str:
    return "v1=" + hmac.new(secret.encode(), f"{timestamp}.{key}.".encode() + body, "sha256").hexdigest()


@cache
def _tls() -> ssl.SSLContext:
    """Loaded with the HTTP client on the first call, so that a bot without actions pays for neither."""
    import httpx

    return httpx.create_ssl_context()


def _headers(hook: Webhook, key: str, request: HttpRequest, body: bytes, secrets: Mapping[str, str]) -> dict[str, str]:
    timestamp = str(int(time.time()))
    headers = {"accept": "application/json", "accept-encoding": "identity"}
    headers |= {"content-type": "application/json"} if body else {}
    for name, value in request.headers.items():
        headers[name.lower()] = SECRET.sub(lambda match: secrets[match[1]], value).strip()
    headers |= {"Idempotency-Key": key, "Botmux-Timestamp": timestamp}
    if signing := os.environ.get(hook.secret_env):
        # Where the operator shapes the request, its values may be in the URL, so that is signed too.
        target = "" if request.body is None else f"{request.method} {request.url}\n"
        headers["Botmux-Signature"] = signature(signing, timestamp, key, target.encode() + body)
    elif not secrets and urlsplit(request.url).hostname not in _LOOPBACK:
        raise BotmuxError(f"{hook.secret_env} is not set, and only loopback is called unsigned")
    return headers


async def _send(hook: Webhook, key: str, request: HttpRequest, body: bytes) -> Delivery:
    try:
        secrets = secrets_of(request.headers, hook.url)
        headers = _headers(hook, key, request, body, secrets)
    except BotmuxError as error:
        return Delivery("failed", f"not called: {worded_in('en', error)}")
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
            client.stream(
                request.method, request.url, content=body, headers=headers, extensions={"trace": watch}
            ) as got,
        ):
            raw = bytearray()
            async for chunk in got.aiter_raw():
                raw += chunk
                if len(raw) > MAX_RESPONSE_BYTES:
                    break
    except (httpx.HTTPError, httpx.InvalidURL, TimeoutError) as error:
        # Once the request is on its way, an error's message may quote it.
        cause = type(error).__name__ if sent else repr(error)
        cause = f"no answer in {hook.timeout:g} s" if isinstance(error, TimeoutError) else cause
        return Delivery("unknown" if sent else "failed", cause)
    content = decoded(bytes(raw), got.headers.get("Content-Encoding", ""))
    return delivery_of(got.status_code, content and redacted(content, secrets.values()))


async def call_webhook(
    hook: Webhook, key: str, payload: Mapping[str, Any], request: HttpRequest | None = None
) -> Delivery:
    """By default the payload is posted to the hook's URL. A mock gets the payload, whatever the request."""
    if mock := _MOCK.get():
        return await mock(hook, key, payload)
    request = request or HttpRequest(hook.url, hook.headers)
    body = json.dumps(payload, ensure_ascii=False) if request.body is None else request.body
    return await _send(hook, key, request, body.encode())


@contextmanager
def mocked_webhooks(mock: Mock) -> Iterator[None]:
    """Within the block, `mock` answers in place of every webhook."""
    token = _MOCK.set(mock)
    try:
        yield
    finally:
        _MOCK.reset(token)
