"""What the connectors share in dealing with another product: its variables, its signatures and its API."""

import asyncio
import hmac
import json
from collections.abc import Mapping
from functools import partial
from typing import Any
from urllib.parse import urlsplit

import aiohttp

from botmux.channels.channel import ChannelContext
from botmux.errors import BotmuxError, UnauthenticatedError, UnavailableError
from botmux.messages import tr

REPLAY_SECONDS = 300
PAUSES = (0.5, 2.0, 5.0)
_TIMEOUT = aiohttp.ClientTimeout(total=10, connect=5)
# With these, the request has not been carried out.
_TURNED_AWAY = (429, 502, 503)


class NotSentError(UnavailableError):
    """The other product has certainly not carried a request out. After any other failure, it may have."""


def variables(environment: Mapping[str, str], *names: str) -> list[str] | None:
    """None if none of them is set, which leaves the connector off."""
    values = [environment.get(name, "").strip() for name in names]
    if any(values) and (missing := [name for name, value in zip(names, values, strict=True) if not value]):
        raise BotmuxError(tr("a connector is half set up. Set {missing:and} too.", missing=missing))
    return values if any(values) else None


def check_signature(given: str, expected: str, timestamp: str, now: float) -> None:
    if not hmac.compare_digest(given.encode(errors="replace"), expected.encode()):
        raise UnauthenticatedError(tr("the signature is wrong or missing"))
    if not timestamp.isdecimal() or abs(now - float(timestamp)) > REPLAY_SECONDS:
        raise UnauthenticatedError(tr("the request is too old, or one of the two clocks is wrong"))


class RemoteApi:
    def __init__(self, context: ChannelContext, url: str, headers: Mapping[str, str] | None = None) -> None:
        if urlsplit(url).scheme not in ("http", "https"):
            raise BotmuxError(tr("the address of {name} must begin with https:// or http://", name=context.name))
        self._url = url.rstrip("/")
        # WeChat shows a \u escape to the customer as it stands.
        dumps = partial(json.dumps, ensure_ascii=False)
        self._client = aiohttp.ClientSession(headers=headers, timeout=_TIMEOUT, json_serialize=dumps)
        context.stack.push_async_callback(self._client.close)

    async def post(self, path: str, body: object, repeatable: bool = False, **query: str) -> Any:
        """Tries again where the request cannot have been carried out, or if doing it twice does no harm."""
        for pause in PAUSES:
            try:
                return await self._post(path, body, query)
            except UnavailableError as error:
                if not (repeatable or isinstance(error, NotSentError)):
                    raise
            await asyncio.sleep(pause)
        return await self._post(path, body, query)

    async def _post(self, path: str, body: object, query: Mapping[str, str]) -> Any:
        cause: object
        try:
            async with self._client.post(self._url + path, params=query, json=body, allow_redirects=False) as response:
                if response.status < 300:
                    return await response.json(content_type=None)
                cause = f"HTTP {response.status}"
                kind = NotSentError if response.status in _TURNED_AWAY else UnavailableError
        except (aiohttp.ClientError, TimeoutError, ValueError) as error:
            # Its message may quote the query, which holds WeChat's access token.
            cause = type(error).__name__
            is_unsent = isinstance(error, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError)
            kind = NotSentError if is_unsent else UnavailableError
        raise kind(tr("{path} failed: {cause}", path=path, cause=cause))
