"""The widget's public endpoint. Each call is a POST of JSON to /widget/NAME."""

import random
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress

from aiohttp import web
from aiohttp.typedefs import Handler

from botmux.channels.channel import Channel, ChannelContext
from botmux.channels.widget.handoffs import handoff_mode, received
from botmux.channels.widget.limits import Limits
from botmux.channels.widget.origins import Origins
from botmux.channels.widget.replies import shown_reply
from botmux.channels.widget.script import Script
from botmux.channels.widget.visitors import Visit, Visitors
from botmux.language.values.time_zones import time_zone
from botmux.router.api.handlers import RouterHandlers
from botmux.router.sessions.owner import Owner
from botmux.v1 import router_pb2 as pb

Result = Mapping[str, object]

# Below the 30 s after which some proxies give up. It varies, so that visitors who came together drift apart.
_WAIT_SECONDS = 20, 28
_RATINGS = {"": pb.RATING_UNSPECIFIED, "up": pb.RATING_UP, "down": pb.RATING_DOWN}


def _for_page(result: Result, request: web.Request) -> web.Response:
    return web.json_response(result, headers={"Access-Control-Allow-Origin": request.headers["Origin"]})


class Widget(Channel):
    def __init__(self, context: ChannelContext, origins: Origins) -> None:
        self._context, self._router, self._limits = context, RouterHandlers(context.conversations), Limits()
        self._visitors, self._script = Visitors(context, origins, self._limits), Script(context.settings)

    def routes(self) -> list[web.RouteDef]:
        calls = self.ask, self.suggest, self.feedback, self.receive, self.leave
        return [
            web.get("/widget.js", self.script),
            web.post("/widget/session", self.session),
            *(web.post(f"/widget/{call.__name__}", self._in_session(call)) for call in calls),
        ]

    def _in_session(self, call: Callable[[Visit], Awaitable[Result]]) -> Handler:
        async def handle(request: web.Request) -> web.Response:
            return _for_page(await call(await self._visitors.in_session(request)), request)

        return handle

    async def script(self, request: web.Request) -> web.Response:
        if self._script.settings is not self._context.settings:
            self._script = Script(self._context.settings)
        return self._script.response(request)

    async def session(self, request: web.Request) -> web.Response:
        return _for_page({"session": await self._visitors.new_session(request)}, request)

    async def ask(self, visit: Visit) -> Result:
        self._limits.visitor_messages.admit(visit.visitor)
        self._limits.address_messages.admit(visit.address)
        fields, customer = visit.fields, visit.customer
        request = pb.AskRequest(
            text=fields.text,
            session_id=visit.session_id,
            request_id=fields.request_id,
            reply_to=fields.reply_to,
            user_id=customer.user_id,
            metadata=customer.metadata,
            known_slots=customer.known_slots,
            handoff_mode=handoff_mode(self._context.settings),
        )
        with suppress(ValueError):  # Some browsers name a zone that does not exist.
            time_zone(fields.time_zone)
            request.time_zone = fields.time_zone
        reply = await self._context.ask(request, early=fields.early)
        return await shown_reply(reply, self._context.settings.replies)

    async def suggest(self, visit: Visit) -> Result:
        metadata = {**visit.customer.metadata, "channel": self._context.name}
        request = pb.SuggestRequest(text=visit.fields.text, metadata=metadata, session_id=visit.session_id)
        with self._context.admitted():
            return {"suggestions": list((await self._router.suggest(request)).suggestions)}

    async def feedback(self, visit: Visit) -> Result:
        # Each stores a row, as a message does.
        self._limits.address_messages.admit(visit.address)
        request = pb.FeedbackRequest(
            session_id=visit.session_id,
            user_id=visit.customer.user_id,
            turn_id=visit.fields.turn_id,
            rating=_RATINGS[visit.fields.rating],
        )
        with self._context.admitted():
            await self._router.feedback(request)
        return {}

    async def receive(self, visit: Visit) -> Result:
        owner = Owner.of(self._context.caller, visit.customer.user_id)
        seconds = random.uniform(*_WAIT_SECONDS) if visit.fields.wait else 0
        with self._limits.waiting(visit.address):
            return await received(self._context.stores, visit.session_id, owner, visit.fields.after, seconds)

    async def leave(self, visit: Visit) -> Result:
        with self._context.admitted():
            await self._router.release_session(pb.ReleaseSessionRequest(session_id=visit.session_id))
        return {}


async def open_widget(context: ChannelContext) -> Widget | None:
    origins = Origins.configured(context.environment)
    return Widget(context, origins) if origins.listed else None
