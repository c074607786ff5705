"""OpenAI's chat completions, for the chat front ends and messenger bridges that speak them.

A client resends the whole chat, and names no session. The words cannot name one either, since two customers can say
the same and get the same replies. So each reply ends in an invisible mark, which comes back with the history. It names
the chat and the request that it answered, and the next request's id is made from that and the new message. A retry or
a regenerated reply therefore repeats an id, and gets the stored reply.
"""

import hashlib
import json
import re
import secrets
from collections.abc import Iterable, Iterator
from typing import Annotated, Any

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import BaseModel, Field, ValidationError

from botmux.channels.channel import Channel, ChannelContext
from botmux.channels.numbering import meant, numbered
from botmux.channels.stored_replies import repeated_reply, stored_reply
from botmux.content.files.validation import validation_fault
from botmux.content.settings.base import worded
from botmux.errors import BotmuxError, ForbiddenError, InvalidRequestError, NotFoundError
from botmux.messages import labelled, tr
from botmux.router.api.limits import check_ids, check_text
from botmux.runtime.rpc.access import Caller
from botmux.runtime.rpc.api import call_error
from botmux.runtime.rpc.http import error_response
from botmux.v1.router_pb2 import HANDOFF_MODE_MESSAGE_ONLY, AskRequest

_MAX_MESSAGES, _MAX_PARTS = 1000, 32
_CHAT_DIGITS, _REQUEST_DIGITS = 20, 12
# A word joiner, and then a variation selector for each hexadecimal digit. None has a shape, or counts as a space.
_HEX, _SELECTORS = "0123456789abcdef", "".join(map(chr, range(0xFE00, 0xFE10)))
_HIDE, _SHOW = str.maketrans(_HEX, _SELECTORS), str.maketrans(_SELECTORS, _HEX)
_MARK = re.compile(f"\u2060([\ufe00-\ufe0f]{{{_CHAT_DIGITS + _REQUEST_DIGITS}}})")
_NO_USAGE = {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0}


class _Part(BaseModel):
    text: str | None = None


class _Message(BaseModel):
    role: str
    content: str | Annotated[list[_Part], Field(max_length=_MAX_PARTS, fail_fast=True)] | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "\n".join(part.text for part in self.content if part.text)
        return self.content or ""


class _StreamOptions(BaseModel):
    include_usage: bool | None = None


class _Completion(BaseModel):
    """The request. Its other fields steer a language model, and are ignored."""

    messages: list[_Message] = Field(max_length=_MAX_MESSAGES, fail_fast=True)
    stream: bool | None = None
    stream_options: _StreamOptions | None = None
    safety_identifier: str | None = None
    user: str | None = None


def _parsed(body: bytes) -> _Completion:
    try:
        return _Completion.model_validate_json(body)
    except ValidationError as error:
        first = error.errors()[0]
        keys = ".".join(map(str, first["loc"])) or "body"
        raise InvalidRequestError(labelled(keys, validation_fault(first))) from None


def _last_exchange(messages: list[_Message]) -> tuple[str, str]:
    """The mark of the reply that the user's last message follows, if there is one, and that message."""
    history = reversed(messages)
    if not (said := next((message for message in history if message.role == "user"), None)):
        raise InvalidRequestError(tr("messages has none with the role user"))
    marks = (_MARK.findall(message.text) for message in history if message.role == "assistant")
    return next(filter(None, marks), [""])[-1].translate(_SHOW), _MARK.sub("", said.text)


def _chunks(head: dict[str, Any], text: str, include_usage: bool) -> Iterator[dict[str, Any]]:
    """The reply is whole before it is sent. In one piece, it cannot be stopped short of its mark."""
    head = head | {"object": "chat.completion.chunk"} | ({"usage": None} if include_usage else {})
    for delta, reason in (({"role": "assistant", "content": ""}, None), ({"content": text}, None), ({}, "stop")):
        yield head | {"choices": [{"index": 0, "delta": delta, "logprobs": None, "finish_reason": reason}]}
    if include_usage:
        yield head | {"choices": [], "usage": _NO_USAGE}


def _with_openai_errors(handler: Handler) -> Handler:
    async def handle(request: web.Request) -> web.StreamResponse:
        try:
            return await handler(request)
        except web.HTTPRequestEntityTooLarge:
            status, code, message = 413, "request_too_large", tr("the chat is too long. Begin a new one")
        except BotmuxError as error:
            failure = call_error("/v1/chat/completions" if request.method == "POST" else "/v1/models", error)
            status, code, message = error_response(failure).status, failure.code.name.lower(), failure.details
        kind = "server_error" if status >= 500 else "invalid_request_error"
        body = {"error": {"message": message, "type": kind, "param": None, "code": code}}
        return web.json_response(body, status=status)

    return handle


class OpenAiChat:
    def __init__(self, context: ChannelContext, model: str) -> None:
        self._context, self._name = context, model
        self._model = {"id": model, "object": "model", "created": int(context.stores.clock()), "owned_by": "botmux"}

    def routes(self) -> Iterable[web.AbstractRouteDef]:
        return [
            web.get("/v1/models", _with_openai_errors(self._list_models)),
            web.get("/v1/models/{model:.+}", _with_openai_errors(self._get_model)),
            web.post("/v1/chat/completions", _with_openai_errors(self._complete)),
        ]

    def _caller(self, request: web.Request) -> Caller:
        caller = self._context.gate.access.caller("client", request.headers.get("Authorization", ""), "")
        if caller.role != "client":
            raise ForbiddenError(tr("the public port takes only the keys in BOTMUX_API_KEYS"))
        return caller

    async def _list_models(self, request: web.Request) -> web.Response:
        self._caller(request)
        return web.json_response({"object": "list", "data": [self._model]})

    async def _get_model(self, request: web.Request) -> web.Response:
        self._caller(request)
        if request.match_info["model"] != self._name:
            raise NotFoundError(tr("the only model is {model}", model=self._name))
        return web.json_response(self._model)

    async def _complete(self, request: web.Request) -> web.Response:
        caller, asked = self._caller(request), _parsed(await request.read())
        user = asked.safety_identifier or asked.user or request.headers.get("X-OpenWebUI-User-Id", "")
        text = await self._reply(caller, user.encode(errors="replace").decode(), *_last_exchange(asked.messages))
        created = int(self._context.stores.clock())
        head = {"id": f"chatcmpl-{secrets.token_hex(12)}", "created": created, "model": self._name}
        if asked.stream:
            chunks = _chunks(head, text, bool(asked.stream_options and asked.stream_options.include_usage))
            events = "".join(f"data: {data}\n\n" for data in (*map(json.dumps, chunks), "[DONE]"))
            return web.Response(text=events, content_type="text/event-stream", headers={"Cache-Control": "no-store"})
        message = {"role": "assistant", "content": text, "refusal": None}
        choice = {"index": 0, "message": message, "logprobs": None, "finish_reason": "stop"}
        return web.json_response(head | {"object": "chat.completion", "choices": [choice], "usage": _NO_USAGE})

    async def _reply(self, caller: Caller, user: str, mark: str, text: str) -> str:
        check_text(text)
        check_ids(user=user)
        context, replies = self._context, self._context.settings.replies
        chat, last_id = mark[:_CHAT_DIGITS] or secrets.token_hex(_CHAT_DIGITS // 2), mark[_CHAT_DIGITS:]
        # A mark that is copied to another user or another key leads to another session.
        session_id = await context.session_id(f"{caller.name}\0{user}\0{chat}")
        request_id = hashlib.sha256(f"{last_id}\0{text}".encode()).hexdigest()[:_REQUEST_DIGITS]
        if not (reply := await repeated_reply(context, session_id, request_id)):
            last, session = await stored_reply(context, session_id, last_id)
            # Turn ids begin with their time. An edited answer to an earlier question must not fill the open slot.
            if last.turn_id and session.asked_in and last.turn_id < min(session.asked_in):
                notice = f"{worded(replies.edited, session.language)}\n{session.awaiting}"
                return _marked(notice, chat, secrets.token_hex(_REQUEST_DIGITS // 2))
            ask = AskRequest(text=meant(text, last, session), session_id=session_id, request_id=request_id)
            ask.user_id, ask.reply_to, ask.handoff_mode = user or chat, last.turn_id, HANDOFF_MODE_MESSAGE_ONLY
            reply = await context.ask(ask, caller)
        _, session = await stored_reply(context, session_id)
        return _marked(numbered(reply, session, replies), chat, request_id)


def _marked(text: str, chat: str, request_id: str) -> str:
    """The space keeps the mark out of an address that ends the text."""
    return f"{text} \u2060{(chat + request_id).translate(_HIDE)}"


async def open_openai_chat(context: ChannelContext) -> Channel | None:
    if not (model := context.environment.get("BOTMUX_OPENAI_SERVE_AS", "").strip()):
        return None
    if not context.gate.access.has_key_for("client"):
        raise BotmuxError(tr("BOTMUX_OPENAI_SERVE_AS needs a key for the front end in BOTMUX_API_KEYS."))
    return OpenAiChat(context, model)
