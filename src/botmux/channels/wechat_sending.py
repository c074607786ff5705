"""WeChat's customer-service messages: the only way to reach a follower other than the response to their message."""

import asyncio
import logging
import time
from collections.abc import Mapping
from typing import Any

from botmux.channels.remote import NotSentError, RemoteApi
from botmux.errors import UnavailableError
from botmux.messages import tr

# WeChat takes 2,048 bytes of text. The rest is room for the line that says how to get the next page.
PAGE_BYTES = 1850
_SEND = "/cgi-bin/message/custom/send"
_STALE_TOKEN = (40001, 40014, 42001)
# No permission, and an address that is not on the account's IP list.
_NOT_ALLOWED = (48001, 76022, 40164)
_BUSY, _OVER_QUOTA = -1, 45009
_PASSING = (_BUSY, _OVER_QUOTA, *_NOT_ALLOWED, *_STALE_TOKEN)
_log = logging.getLogger(__name__)


class RefusedError(NotSentError):
    """WeChat takes nothing more for this follower until they write again."""


def pages(text: str) -> list[str]:
    """Cut after a line, or else a sentence or a word, in the second half of each page."""
    found = []
    while len(text.encode()) > PAGE_BYTES:
        most = text.encode()[:PAGE_BYTES].decode(errors="ignore")
        ends = (most.rfind(end, len(most) // 2) + len(end) for end in ("\n", "。", ". ", "，", " "))
        cut = next((end for end in ends if end > len(most) // 2), len(most))
        found.append(text[:cut].strip())
        text = text[cut:]
    return list(filter(None, (*found, text.strip())))


class Sender:
    def __init__(self, api: RemoteApi, app_id: str, secret: str) -> None:
        self._api, self._credentials = api, {"grant_type": "client_credential", "appid": app_id, "secret": secret}
        self._token, self._expires, self._renewing = "", 0.0, asyncio.Lock()
        # Whether the account may send at all. Only a verified one may.
        self.works = False

    async def check(self) -> None:
        """Asks for the call's quota, which sends nothing and fails as sending would."""
        try:
            result = await self._call("/cgi-bin/openapi/quota/get", {"cgi_path": _SEND}, repeatable=True)
            if result.get("errcode") in _NOT_ALLOWED:
                raise NotSentError(_failure(result))
        except UnavailableError as error:
            self.works = False
            _log.error("WeChat takes no customer-service messages, so no follower is promised a person: %s", error)
        else:
            self.works = self.works or result.get("errcode") not in (_BUSY, _OVER_QUOTA)

    async def send(self, follower: str, text: str) -> None:
        result = await self._call(_SEND, {"touser": follower, "msgtype": "text", "text": {"content": text}})
        if code := result.get("errcode"):
            self.works = self.works and code not in _NOT_ALLOWED
            raise (NotSentError if code in _PASSING else RefusedError)(_failure(result))

    async def _call(self, path: str, body: object, repeatable: bool = False) -> Any:
        result = await self._api.post(path, body, repeatable, access_token=await self._access_token())
        if result.get("errcode") in (_BUSY, *_STALE_TOKEN):
            self._expires = 0
            result = await self._api.post(path, body, repeatable, access_token=await self._access_token())
        return result

    async def _access_token(self) -> str:
        """The stable kind is the same for all routers, and leaves the tokens of the account's other programs valid."""
        async with self._renewing:
            if time.monotonic() >= self._expires:
                try:
                    result = await self._api.post("/cgi-bin/stable_token", self._credentials, repeatable=True)
                except UnavailableError as error:
                    raise NotSentError(str(error)) from None
                if "access_token" not in result:
                    raise NotSentError(_failure(result))
                self._token, self._expires = result["access_token"], time.monotonic() + result["expires_in"] - 60
            return self._token


def _failure(result: Mapping[str, Any]) -> str:
    return tr("WeChat's error {code}: {cause}", code=result.get("errcode"), cause=result.get("errmsg"))
