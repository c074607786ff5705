"""Sends a follower what an agent writes in the inbox: in order, and from only one of the routers."""

import logging
from contextlib import suppress

from botmux.channels.channel import ChannelContext
from botmux.channels.remote import NotSentError
from botmux.channels.wechat_sending import RefusedError, Sender, pages
from botmux.errors import NotFoundError, UnavailableError
from botmux.router.api.conversations import without_markup
from botmux.runtime.background import repeating
from botmux.runtime.stores.database import Schema, migrate
from botmux.v1.router_pb2 import MESSAGE_KIND_USER

# For each hand-off: how many pages have gone out, the version of it that they bring the follower up to, and until
# when a router has it.
SCHEMA = Schema(
    "wechat",
    [
        """
        CREATE TABLE wechat_relays (
            key TEXT PRIMARY KEY, sent BIGINT NOT NULL DEFAULT 0, version BIGINT NOT NULL DEFAULT 0,
            busy_until DOUBLE PRECISION NOT NULL
        )
        """
    ],
)
USER_PREFIX = "wechat:"
POLL_SECONDS = 0.5
RETRY_SECONDS = 10.0
_LEASE_SECONDS = 120
_SWEEP_SECONDS = 3600
_AT_ONCE = 64
_DUE = (
    "SELECT key, user_id, handoffs.version FROM handoffs LEFT JOIN wechat_relays AS relays USING (key)"
    " WHERE due_at IS NOT NULL AND caller = $1 AND in_inbox = 1 AND user_id > ''"
    f" AND handoffs.version > COALESCE(relays.version, 0) AND COALESCE(busy_until, 0) <= $2 LIMIT {_AT_ONCE}"
)
_CLAIM = """
    INSERT INTO wechat_relays (key, busy_until) VALUES ($1, $2)
    ON CONFLICT (key) DO UPDATE SET busy_until = $2 WHERE wechat_relays.busy_until <= $3 RETURNING sent
"""
_RESUME = "UPDATE wechat_relays SET version = 0 WHERE key IN (SELECT key FROM handoffs WHERE session_id = $1)"
_log = logging.getLogger(__name__)


class Relay:
    def __init__(self, context: ChannelContext, sender: Sender) -> None:
        self._context, self._sender, self._stores = context, sender, context.stores
        self._run = context.stores.database.run

    async def start(self) -> None:
        await migrate(self._stores.database, SCHEMA)
        enter = self._context.stack.enter_async_context
        await enter(repeating("sending agents' replies to WeChat", POLL_SECONDS, self._poll))
        await enter(repeating("deleting old records", _SWEEP_SECONDS, self._sweep))

    async def resume(self, session_id: str) -> None:
        """A follower who writes may be sent to again, so what WeChat refused is tried once more."""
        with suppress(UnavailableError):
            await self._run(_RESUME, session_id)

    async def _sweep(self) -> None:
        await self._run("DELETE FROM wechat_relays WHERE key NOT IN (SELECT key FROM handoffs)")

    async def _poll(self) -> None:
        if self._context.stopping.is_set():
            return
        now = self._stores.clock()
        for key, follower, version in await self._run(_DUE, self._context.caller, now):
            if claimed := await self._run(_CLAIM, key, now + _LEASE_SECONDS, now):
                self._context.spawn(self._relay(key, follower.removeprefix(USER_PREFIX), version, claimed[0][0]))

    async def _relay(self, key: str, follower: str, version: int, sent: int) -> None:
        messages = [one.message for one in await self._stores.handoffs.messages(key)]
        texts = [await without_markup(one.text) for one in messages if one.kind != MESSAGE_KIND_USER]
        waiting = [page for text in texts for page in pages(text)][sent:]
        save, again_at = "UPDATE wechat_relays SET sent = $2, version = $3, busy_until = $4 WHERE key = $1", 0.0
        is_held = False
        for page in waiting:
            # Counted first. WeChat has no idempotency key, so a page that may have gone out is not sent again.
            await self._run(save, key, sent + 1, 0, self._stores.clock() + _LEASE_SECONDS)
            try:
                await self._sender.send(follower, page)
            except UnavailableError as error:
                _log.error("an agent's reply did not reach WeChat: %s", error)
                if isinstance(error, NotSentError):
                    if not (is_held := isinstance(error, RefusedError)):
                        version, again_at = 0, self._stores.clock() + RETRY_SECONDS
                    break
            sent += 1
        await self._run(save, key, sent, version, again_at)
        await self._tell_inbox(key, is_held)

    async def _tell_inbox(self, key: str, is_held: bool) -> None:
        with suppress(NotFoundError):  # The follower has been forgotten meanwhile.
            async with self._stores.handoffs.changing(key) as change:
                if change.record.replies_held != is_held:
                    await change.update(replies_held=int(is_held))
