"""A WeChat Official Account. WeChat posts each message here, and shows the follower the response.

It waits five seconds for that, and then posts the message again, three times in all. The message's id is the turn's
request id, so each try, on any router, waits for the same turn.
"""

import asyncio
import logging
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress

from aiohttp import web

from botmux.channels.channel import Channel, ChannelContext
from botmux.channels.numbering import meant, numbered
from botmux.channels.receipts import Receipt, Receipts
from botmux.channels.remote import RemoteApi, variables
from botmux.channels.stored_replies import repeated_reply, stored_reply
from botmux.channels.wechat_envelope import MAX_BODY_BYTES, Envelope, write_xml
from botmux.channels.wechat_relay import USER_PREFIX, Relay
from botmux.channels.wechat_sending import Sender, pages
from botmux.content.settings.base import Wording, worded
from botmux.errors import BotmuxError, InvalidRequestError, UnavailableError
from botmux.language.folding import fold
from botmux.messages import tr
from botmux.router.api.conversations import without_markup
from botmux.router.api.limits import MAX_TEXT
from botmux.router.sessions.owner import Owner
from botmux.runtime.background import repeating
from botmux.v1.router_pb2 import HANDOFF_MODE_MESSAGE_ONLY, AskRequest, AskResponse
from botmux.v1.session_pb2 import Session

WAIT_SECONDS = 4.0
_TRIES = 3
_CHECK_SECONDS = 300
# Without its 页, 第1 picks the first of a list.
_PAGE = re.compile(r"(?:page ?|第(?=[0-9]+页))([0-9]{1,2})页?|result|结果")
_log = logging.getLogger(__name__)


def _text_of(message: Mapping[str, str]) -> str:
    """A picture or a place has none, and the bot then asks for words."""
    field = {"text": "Content", "voice": "Recognition", "event": "EventKey"}.get(message.get("MsgType", ""), "")
    return message.get(field, "")[:MAX_TEXT]


class WeChat:
    def __init__(self, context: ChannelContext, envelope: Envelope, receipts: Receipts, sender: Sender | None) -> None:
        self._context, self._envelope, self._receipts, self._sender = context, envelope, receipts, sender
        self.relay = Relay(context, sender) if sender else None

    def routes(self) -> Iterable[web.AbstractRouteDef]:
        return [web.get("/wechat", self._verify), web.post("/wechat", self._receive)]

    async def _verify(self, request: web.Request) -> web.Response:
        self._envelope.check(request.query, self._context.stores.clock())
        return web.Response(text=request.query.get("echostr", ""), headers={"X-Content-Type-Options": "nosniff"})

    async def _receive(self, request: web.Request) -> web.Response:
        body, now = await request.clone(client_max_size=MAX_BODY_BYTES).read(), self._context.stores.clock()
        message = self._envelope.open(request.query, body, now)
        if not (follower := message.get("FromUserName")):
            raise InvalidRequestError(tr("the message names no sender. In safe mode, set BOTMUX_WECHAT_AES_KEY"))
        if not (text := await self._respond(follower, message)):
            return web.Response(text="success")
        ends = {"ToUserName": follower, "FromUserName": message.get("ToUserName", "")}
        xml = write_xml(**ends, CreateTime=int(now), MsgType="text", Content=text)
        return web.Response(text=self._envelope.seal(xml, int(now)), content_type="application/xml")

    async def _respond(self, follower: str, message: Mapping[str, str]) -> str:
        context, event = self._context, message.get("Event")
        session_id = await context.session_id(follower)
        if event == "subscribe":
            return await without_markup(self._worded(context.settings.widget.greeting, Session()))
        if event == "unsubscribe":  # WeChat's terms require it.
            context.spawn(context.stores.forget.session(session_id, Owner.of(context.caller, USER_PREFIX + follower)))
        if event not in (None, "CLICK"):
            return ""
        position = int(1e6 * context.stores.clock())
        if page := await self._page_asked_for(_text_of(message), session_id, position):
            return page
        # An event has no id.
        receipt = Receipt("", message.get("MsgId") or f"at{message.get('CreateTime', '')}", position)
        with suppress(UnavailableError):  # The request id alone still keeps a turn from being taken twice.
            receipt = await self._receipts.arrive(session_id, receipt.message, position)
        return "" if receipt.deferred else await self._in_time(follower, message, session_id, receipt)

    async def _in_time(self, follower: str, message: Mapping[str, str], session_id: str, receipt: Receipt) -> str:
        turn = asyncio.create_task(self._take_turn(follower, message, session_id, receipt))
        await asyncio.wait([self._context.spawn(asyncio.wait([turn]))], timeout=WAIT_SECONDS)
        if not turn.done():
            if self._sender and self._sender.works:
                with suppress(UnavailableError):
                    if await self._receipts.defer(receipt):
                        self._context.spawn(_send_when_done(self._sender, follower, turn))
                    return ""
            if receipt.tries >= _TRIES:
                _, session = await stored_reply(self._context, session_id)
                return self._worded(self._context.settings.replies.still_working, session)
        # If this comes too late, WeChat has hung up, and its next try gets the reply.
        return await turn

    async def _take_turn(self, follower: str, message: Mapping[str, str], session_id: str, receipt: Receipt) -> str:
        context, replies = self._context, self._context.settings.replies
        try:
            async with self._receipts.in_order(receipt) as early:
                if not (reply := await repeated_reply(context, session_id, receipt.message)):
                    reply = await context.ask(await self._request(follower, message, session_id, receipt), early=early)
        except BotmuxError as error:
            _log.warning("a WeChat message got no answer: %s", error)
            return self._worded(replies.unavailable, Session())
        if self.relay:
            context.spawn(self.relay.resume(session_id))
        if "Event" in message and reply.HasField("handoff"):  # A press on the menu opens the way for only a minute.
            reply.text += f"\n{worded(replies.write_first, reply.language)}"
        return await self._page(reply, session_id, 1)

    async def _request(
        self, follower: str, message: Mapping[str, str], session_id: str, receipt: Receipt
    ) -> AskRequest:
        last, session = await self._latest(session_id, receipt.position)
        text = meant(_text_of(message), last, session)
        if session.handoff_key and not text:
            text = f"[{message.get('MsgType')}] {message.get('PicUrl') or message.get('Label', '')}"
        request = AskRequest(
            text=text, session_id=session_id, request_id=receipt.message, user_id=USER_PREFIX + follower
        )
        if not (self._sender and self._sender.works):
            request.handoff_mode = HANDOFF_MODE_MESSAGE_ONLY
        return request

    async def _latest(self, session_id: str, before: int) -> tuple[AskResponse, Session]:
        request_id = ""
        with suppress(UnavailableError):
            request_id = await self._receipts.latest(session_id, before)
        return await stored_reply(self._context, session_id, request_id)

    async def _page_asked_for(self, text: str, session_id: str, position: int) -> str:
        """A further page of the last reply, or that reply if it came too late. Empty for any other message."""
        if not (asked := _PAGE.fullmatch(fold(text).strip(' .。"“”'))):
            return ""
        last, session = await self._latest(session_id, position)
        if session.busy_until > self._context.stores.clock():
            return self._worded(self._context.settings.replies.still_working, session)
        return await self._page(last, session_id, int(asked[1] or 1))

    async def _page(self, reply: AskResponse, session_id: str, number: int) -> str:
        replies, (_, session) = self._context.settings.replies, await stored_reply(self._context, session_id)
        reply.text = await without_markup(reply.text)
        found = pages(numbered(reply, session, replies))
        if 0 < number < len(found):
            more = worded(replies.next_page, reply.language).replace("{page}", str(number + 1))
            return f"{found[number - 1]}\n{more}"
        return found[-1] if found and number == len(found) else ""

    def _worded(self, wording: Wording, session: Session) -> str:
        languages = self._context.settings.languages
        return worded(wording, session.language or ("zh" if "zh" in languages else "en"))


async def _send_when_done(sender: Sender, follower: str, turn: "asyncio.Task[str]") -> None:
    if text := await turn:
        await sender.send(follower, text)


async def open_wechat(context: ChannelContext) -> Channel | None:
    environment, sender = context.environment, None
    if not (values := variables(environment, "BOTMUX_WECHAT_APP_ID", "BOTMUX_WECHAT_TOKEN", "BOTMUX_WECHAT_AES_KEY")):
        return None
    envelope = Envelope(*values)
    if secret := environment.get("BOTMUX_WECHAT_APP_SECRET", "").strip():
        api = RemoteApi(context, environment.get("BOTMUX_WECHAT_API_URL") or "https://api.weixin.qq.com")
        sender = Sender(api, values[0], secret)
        context.spawn(sender.check())
        await context.stack.enter_async_context(repeating("reaching WeChat", _CHECK_SECONDS, sender.check))
    channel = WeChat(context, envelope, await Receipts.open(context), sender)
    if channel.relay:
        await channel.relay.start()
    return channel
