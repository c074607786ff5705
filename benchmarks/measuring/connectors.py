"""Calls the connectors as their products would. Every message opens a new conversation."""

import hashlib
import hmac
import itertools
import json
import threading
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import aiohttp

from botmux.channels.wechat_envelope import Envelope, read_xml, write_xml
from botmux.v1.router_pb2 import AskResponse

from . import product
from .load import Ask, Load, load
from .processes import HOST, free_port

_SECRET, _APP_ID, _AES_KEY = "s" * 24, "wx0", "A" * 43
_IDS = itertools.count(1)


class _ChatwootApi(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        self.wfile.write(b'HTTP/1.1 200 OK\r\nContent-Length: 8\r\n\r\n{"id":1}')


def _session(port: int) -> aiohttp.ClientSession:
    return aiohttp.ClientSession(f"http://{HOST}:{port}", raise_for_status=True)


@asynccontextmanager
async def openai_chat(port: int) -> AsyncIterator[Ask]:
    async with _session(port) as session:

        async def ask(text: str) -> AskResponse:
            body, headers = {"messages": [{"role": "user", "content": text}]}, {"Authorization": f"Bearer {_SECRET}"}
            async with session.post("/v1/chat/completions", json=body, headers=headers) as response:
                return AskResponse(text=(await response.json())["choices"][0]["message"]["content"])

        yield ask


@asynccontextmanager
async def chatwoot(port: int) -> AsyncIterator[Ask]:
    """The webhook's response comes once the reply has been posted to Chatwoot's API."""
    async with _session(port) as session:

        async def ask(text: str) -> AskResponse:
            number, now = next(_IDS), int(time.time())
            conversation = {"id": number, "status": "pending", "meta": {"sender": {"id": number}}}
            message = {"event": "message_created", "id": number, "message_type": "incoming", "content": text}
            body = json.dumps(message | {"account": {"id": 1}, "conversation": conversation})
            digest = hmac.new(_SECRET.encode(), f"{now}.{body}".encode(), "sha256").hexdigest()
            headers = {"X-Chatwoot-Timestamp": str(now), "X-Chatwoot-Signature": f"sha256={digest}"}
            async with session.post("/chatwoot", data=body, headers=headers):
                return AskResponse()

        yield ask


@asynccontextmanager
async def wechat(port: int) -> AsyncIterator[Ask]:
    envelope = Envelope(_APP_ID, _SECRET, _AES_KEY)
    async with _session(port) as session:

        async def ask(text: str) -> AskResponse:
            number, now = next(_IDS), int(time.time())
            body = envelope.seal(write_xml(FromUserName=f"o{number}", MsgType="text", Content=text, MsgId=number), now)
            sealed = read_xml(body.encode())
            query = {"timestamp": str(now), "nonce": sealed["Nonce"]}
            query["signature"] = hashlib.sha1("".join(sorted((_SECRET, *query.values()))).encode()).hexdigest()
            query["msg_signature"] = sealed["MsgSignature"]
            async with session.post("/wechat", params=query, data=body) as response:
                return AskResponse(text=await response.text())

        yield ask


def served(bot: Path, messages: Sequence[str], caller: product.Caller) -> Load:
    with ThreadingHTTPServer((HOST, 0), _ChatwootApi) as api:
        threading.Thread(target=api.serve_forever, daemon=True).start()
        variables = dict.fromkeys(("API_KEYS", "CHATWOOT_TOKEN", "CHATWOOT_SECRET", "WECHAT_TOKEN"), _SECRET)
        variables |= {"OPENAI_SERVE_AS": "bot", "CHATWOOT_URL": f"http://{HOST}:{api.server_port}"}
        variables |= {"WECHAT_APP_ID": _APP_ID, "WECHAT_AES_KEY": _AES_KEY, "WECHAT_APP_SECRET": ""}
        environment, port = {f"BOTMUX_{name}": value for name, value in variables.items()}, free_port()
        try:
            with product.serving(bot, f"--public-port={port}", "--rate-limit=100000", **environment) as running:
                return load(running.server, partial(caller, port), messages)
        finally:
            api.shutdown()
