"""Reads the replies that the router keeps for retries, so that a connector needs to store no text of its own."""

import asyncio
from contextlib import suppress

from botmux.channels.channel import ChannelContext
from botmux.errors import UnavailableError
from botmux.v1.router_pb2 import AskResponse
from botmux.v1.session_pb2 import Session

_POLL_SECONDS = 0.05


async def stored_reply(context: ChannelContext, session_id: str, request_id: str = "") -> tuple[AskResponse, Session]:
    """What a request was answered, and the session as it is now. Each is empty if it cannot be had."""
    with suppress(UnavailableError):
        loaded = await context.stores.sessions.load(session_id, request_id)
        return loaded.reply.response if loaded.reply else AskResponse(), loaded.session
    return AskResponse(), Session()


async def repeated_reply(context: ChannelContext, session_id: str, request_id: str) -> AskResponse | None:
    """The stored reply if the request is a repeat, once any action of it is over.

    Asking the router again would fail: the session has moved on, so a number may now stand for another choice, and the
    router refuses the same request id with another text.
    """
    while True:
        reply, session = await stored_reply(context, session_id, request_id)
        if not reply.turn_id or session.busy_until <= context.stores.clock():
            return reply if reply.turn_id else None
        await asyncio.sleep(_POLL_SECONDS)
