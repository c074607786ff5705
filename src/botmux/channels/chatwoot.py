"""Chatwoot's agent bot. Chatwoot posts each event of an inbox here, and takes the replies through its API.

A conversation's status says whose it is. The bot has it while it is pending, and hands it off by opening it.
"""

import asyncio
import hmac
import re
from collections.abc import Iterable
from typing import Any

from aiohttp import web
from pydantic import AliasPath, BaseModel, Field, ValidationError

from botmux.channels.channel import Channel, ChannelContext
from botmux.channels.numbering import meant, numbered
from botmux.channels.receipts import Receipt, Receipts
from botmux.channels.remote import RemoteApi, check_signature, variables
from botmux.channels.stored_replies import stored_reply
from botmux.errors import InvalidRequestError, UnavailableError
from botmux.messages import Lazy, tr
from botmux.router.api.limits import MAX_TEXT
from botmux.router.handoff.transfer import release
from botmux.v1.answer_pb2 import OUTCOME_HANDOFF
from botmux.v1.router_pb2 import HANDOFF_MODE_OWN, AskRequest, AskResponse

# Chatwoot waits five seconds for a response.
WAIT_SECONDS = 4.0
# Its workers post a burst of messages side by side, so an earlier one may arrive just after a later one.
SETTLE_SECONDS = 0.1
_WIDGET, _EMAIL = "Channel::WebWidget", "Channel::Email"
# These channels drop a message whose buttons are over their limits. WhatsApp's, below, are the narrowest.
_MESSENGERS = ("Channel::Whatsapp", "Channel::Telegram", "Channel::FacebookPage")
_MOST_BUTTONS, _LONGEST_LABEL, _LONGEST_BODY = 3, 20, 1024
# Chatwoot runs an outgoing message as a Liquid template, and a note can call on staff. A reply may quote the customer.
_ACTIVE = re.compile(r"\{(?=[{%])|mention(?=://)")
_NOTE = Lazy("The assistant passed this conversation on.")


def _attribute(*path: str | int) -> Any:
    return Field(None, validation_alias=AliasPath("content_attributes", *path))


class _Conversation(BaseModel):
    id: int
    status: str
    channel: str | None = None
    inbox_id: int = 0
    contact: int = Field(validation_alias=AliasPath("meta", "sender", "id"))


class _Message(BaseModel):
    event: str
    id: int
    account: int = Field(validation_alias=AliasPath("account", "id"))
    conversation: _Conversation
    message_type: str
    content_type: str | None = None
    private: bool = False
    content: str | None = None
    # An e-mail's text without the thread that it quotes.
    unquoted: str | None = _attribute("email", "text_content", "reply")
    is_auto_reply: bool | None = _attribute("email", "auto_reply")
    # The web widget reports a pressed button as a change to the message that offered it.
    label: str | None = _attribute("submitted_values", 0, "title")
    button: str | None = _attribute("submitted_values", 0, "value")

    @property
    def is_press(self) -> bool:
        return (self.event, self.content_type) == ("message_updated", "input_select") and bool(self.label)

    @property
    def is_for_bot(self) -> bool:
        is_new = (self.event, self.message_type) == ("message_created", "incoming") and not self.is_auto_reply
        return (is_new or self.is_press) and not self.private and self.conversation.status == "pending"


class _Event(BaseModel):
    event: str


def _inert(text: str) -> str:
    """Breaks each Liquid tag and mention with an invisible word joiner, so that Chatwoot shows it as text."""
    return _ACTIVE.sub("\\g<0>\u2060", text)


def _buttons(reply: AskResponse, channel: str | None, text: str) -> list[dict[str, str]]:
    labels = reply.suggestions
    if channel == _WIDGET:
        return [{"title": label, "value": f"{reply.turn_id}:{place}"} for place, label in enumerate(labels)]
    fits = len(labels) <= _MOST_BUTTONS and len(text) <= _LONGEST_BODY
    if channel in _MESSENGERS and fits and all(len(label) <= _LONGEST_LABEL for label in labels):
        return [{"title": label, "value": label} for label in labels]
    return []


class Chatwoot:
    def __init__(self, context: ChannelContext, api: RemoteApi, secret: str, receipts: Receipts) -> None:
        self._context, self._api, self._secret, self._receipts = context, api, secret.encode(), receipts

    def routes(self) -> Iterable[web.AbstractRouteDef]:
        return [web.post("/chatwoot", self._receive)]

    async def _receive(self, request: web.Request) -> web.Response:
        """After a 500 Chatwoot tries again, and after any other failure it opens the conversation for its agents."""
        body, timestamp = await request.read(), request.headers.get("X-Chatwoot-Timestamp", "")
        digest = hmac.new(self._secret, f"{timestamp}.".encode(errors="replace") + body, "sha256").hexdigest()
        given = request.headers.get("X-Chatwoot-Signature", "")
        check_signature(given, f"sha256={digest}", timestamp, self._context.stores.clock())
        try:
            event = _Event.model_validate_json(body).event
            if event in ("message_created", "message_updated"):
                return await self._take(_Message.model_validate_json(body))
            if event in ("conversation_status_changed", "conversation_resolved"):
                await self._take_back(_Conversation.model_validate_json(body))
        except ValidationError:
            raise InvalidRequestError(tr("this is not an event of a Chatwoot agent bot")) from None
        except UnavailableError:
            raise web.HTTPInternalServerError from None
        return web.Response()

    async def _session_id(self, conversation: _Conversation) -> str:
        """With the contact, because merging two contacts gives the conversation another user."""
        return await self._context.session_id(f"{conversation.inbox_id}:{conversation.id}:{conversation.contact}")

    async def _take_back(self, conversation: _Conversation) -> None:
        if conversation.status in ("pending", "resolved"):
            await release(self._context.stores, await self._session_id(conversation), self._context.caller)

    async def _take(self, message: _Message) -> web.Response:
        if not message.is_for_bot:
            return web.Response()
        session_id = await self._session_id(message.conversation)
        receipt = await self._receipts.arrive(session_id, str(message.id), message.id)
        if receipt.tries > 1:
            return web.Response()
        stranded = asyncio.Event()

        async def answer_or_open() -> None:
            try:
                async with self._receipts.in_order(receipt, SETTLE_SECONDS) as early:
                    if message.is_press or not await self._receipts.is_handed_off(receipt):
                        await self._answer(message, session_id, receipt, early)
            except Exception:
                stranded.set()
                await self._open(message)
                stranded.clear()
                raise

        await asyncio.wait([self._context.spawn(answer_or_open())], timeout=WAIT_SECONDS)
        return web.Response(status=502 if stranded.is_set() else 200)

    async def _answer(self, message: _Message, session_id: str, receipt: Receipt, early: bool) -> None:
        context, conversation, channel = self._context, message.conversation, message.conversation.channel
        last, session = await stored_reply(context, session_id, await self._receipts.latest(session_id, message.id))
        if session.handoff_key:
            await self._take_back(conversation)
        text = ((message.label if message.is_press else message.unquoted or message.content) or "")[:MAX_TEXT]
        request = AskRequest(
            text=text if channel == _WIDGET else meant(text, last, session),
            session_id=session_id,
            request_id=receipt.message,
            user_id=f"chatwoot:{conversation.contact}",
            metadata={"inbox": str(conversation.inbox_id), "medium": (channel or "").removeprefix("Channel::").lower()},
            plain_text=channel not in (_WIDGET, _EMAIL),
            reply_to=(message.button or "").partition(":")[0] if message.is_press else "",
            handoff_mode=HANDOFF_MODE_OWN,
        )
        reply = await context.ask(request, early=early)
        _, session = await stored_reply(context, session_id)
        text = reply.text if channel == _WIDGET else numbered(reply, session, context.settings.replies)
        if buttons := _buttons(reply, channel, text):
            await self._say(message, text, content_type="input_select", content_attributes={"items": buttons})
        elif text:
            await self._say(message, text)
        if reply.outcome == OUTCOME_HANDOFF:
            await self._open(message)
            slots = (f"- {name}: {value}" for name, value in sorted(reply.handoff.slots.items()))
            note = "\n".join(filter(None, (_NOTE.worded(reply.language), reply.handoff.task, *slots)))
            # Messages that were written before the note still say that the conversation is pending.
            await self._receipts.hand_off(receipt, await self._say(message, note, private=True))

    async def _say(self, to: _Message, text: str, **fields: object) -> int:
        body = {"content": _inert(text), "message_type": "outgoing", **fields}
        return int((await self._api.post(f"{_path(to)}/messages", body))["id"])

    async def _open(self, message: _Message) -> None:
        await self._api.post(f"{_path(message)}/toggle_status", {"status": "open"}, repeatable=True)


def _path(message: _Message) -> str:
    return f"/api/v1/accounts/{message.account}/conversations/{message.conversation.id}"


async def open_chatwoot(context: ChannelContext) -> Channel | None:
    names = "BOTMUX_CHATWOOT_URL", "BOTMUX_CHATWOOT_TOKEN", "BOTMUX_CHATWOOT_SECRET"
    if not (values := variables(context.environment, *names)):
        return None
    url, token, secret = values
    # Chatwoot's docs spell it with underscores, which nginx drops.
    api = RemoteApi(context, url, {"Api-Access-Token": token})
    return Chatwoot(context, api, secret, await Receipts.open(context))
