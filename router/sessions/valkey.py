"""Sessions in Valkey or Redis: one hash each, with its replies, which the server expires."""

import asyncio
import math
import os
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from functools import partial
from typing import Any

from redis import RedisError, ResponseError
from redis.asyncio import BlockingConnectionPool, Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff

from botmux.errors import BotmuxError, UnavailableError
from botmux.messages import tr
from botmux.router.sessions.store import Loaded, SessionStore, lifetime
from botmux.runtime.rpc.breaker import CircuitBreaker
from botmux.runtime.stores.failures import cause_of
from botmux.runtime.telemetry import metrics
from botmux.v1.session_pb2 import Session, StoredReply

# The number is the version of this layout.
_PREFIX = "botmux:1:session:"
_SECRET = "botmux:1:secret"
_SECONDS = 2
_ERASE_SECONDS = 15
_PAGE = 200
_CONNECTIONS = 32
# Compare-and-set. A save may be sent again after a broken connection, so each carries a random token: finding its own
# token stored means that it succeeded the first time.
_SAVE = """
local version, expires, save = unpack(redis.call('HMGET', KEYS[1], 'version', 'expires', 'save'))
version = tonumber(version) or 0
if version ~= tonumber(ARGV[1]) then return save == ARGV[6] and 1 or 0 end
if expires and tonumber(expires) <= tonumber(ARGV[2]) then redis.call('DEL', KEYS[1]) end
redis.call('HSET', KEYS[1], 'version', version + 1, 'expires', ARGV[3], 'data', ARGV[5], 'save', unpack(ARGV, 6))
redis.call('PEXPIRE', KEYS[1], ARGV[4])
return 1
"""


class RedisSessions(SessionStore):
    def __init__(self, url: str, clock: Callable[[], float] = time.time) -> None:
        try:
            pool: Any = BlockingConnectionPool.from_url(
                url.replace("valkey", "redis", 1) if url.startswith("valkey") else url,
                max_connections=_CONNECTIONS,
                # Once, for a connection that a restart of the server has left dead.
                retry=Retry(NoBackoff(), 1),
            )
            pool.make_connection()  # Checks the options, without connecting.
        except TypeError as error:
            option = str(error).rpartition(" ")[2]
            raise BotmuxError(
                tr("BOTMUX_SESSIONS_URL has an option that redis-py does not take: {option}.", option=option)
            ) from None
        except (ValueError, RedisError):  # Its message may quote the password.
            raise BotmuxError(
                tr(
                    "BOTMUX_SESSIONS_URL is not a URL that Valkey or Redis takes. Percent-encode / ? or # in a"
                    " password."
                )
            ) from None
        self._redis: Any = Redis.from_pool(pool)
        self._save: Any = self._redis.register_script(_SAVE)
        self._clock, self._breaker = clock, CircuitBreaker()

    async def load(self, session_id: str, request_id: str = "") -> Loaded:
        fields = "version", "expires", "data", f"reply:{request_id}"
        version, expires, session, reply = await self._do(lambda: self._redis.hmget(_PREFIX + session_id, fields))
        if version is None or float(expires) <= self._clock():
            return Loaded.empty(int(version or 0))
        return Loaded.stored(session, int(version), reply)

    async def save(self, session_id: str, session: Session, version: int, reply: StoredReply | None = None) -> bool:
        now = self._clock()
        seconds = lifetime(session, now)
        values = [version, now, now + seconds, math.ceil(1000 * seconds), session.SerializeToString(), os.urandom(8)]
        if reply and reply.request_id:
            values += f"reply:{reply.request_id}", reply.SerializeToString()
        return bool(await self._do(lambda: self._save([_PREFIX + session_id], values)))

    async def delete(self, session_id: str) -> None:
        await self._do(lambda: self._redis.delete(_PREFIX + session_id))

    async def erase_deleted(self, thorough: bool) -> bool:
        """Has the server write its append-only file and its snapshot afresh, where it keeps them."""
        try:
            async with asyncio.timeout(_ERASE_SECONDS):
                if (await self._idle())["aof_enabled"]:
                    await self._rewrite(self._redis.bgrewriteaof)
                if (await self._redis.config_get("save")).get("save"):
                    await self._rewrite(self._redis.bgsave)
                state = await self._idle()
        except (RedisError, OSError, KeyError):  # Hosted services keep these commands to themselves.
            return False
        return bool(state["aof_last_bgrewrite_status"] == state["rdb_last_bgsave_status"] == "ok")

    async def _rewrite(self, command: Callable[[], Awaitable[object]]) -> None:
        await self._idle()
        try:
            await command()
        except ResponseError as error:
            # One that another router has begun since the server was idle serves as well.
            if "in progress" not in str(error):
                raise

    async def _idle(self) -> dict[str, Any]:
        """The server's state, once it is writing neither file."""
        busy = "aof_rewrite_in_progress", "aof_rewrite_scheduled", "rdb_bgsave_in_progress"
        while any(map((state := await self._redis.info("persistence")).get, busy)):
            await asyncio.sleep(0.02)
        return dict(state)

    async def scan(self) -> AsyncIterator[tuple[str, Session, bool]]:
        cursor = None
        while cursor != 0:
            cursor, page = await self._do(partial(self._page, cursor or 0))
            for key, (expires, data) in page:
                if data is not None:
                    yield key.decode().removeprefix(_PREFIX), Session.FromString(data), float(expires) > self._clock()

    async def _page(self, cursor: int) -> tuple[int, list[Any]]:
        cursor, keys = await self._redis.scan(cursor, f"{_PREFIX}*", _PAGE)
        async with self._redis.pipeline(transaction=False) as pipeline:
            for key in keys:
                pipeline.hmget(key, "expires", "data")
            return cursor, list(zip(keys, await pipeline.execute(), strict=True))

    async def secret(self, proposed: bytes) -> bytes:
        while (kept := await self._do(lambda: self._redis.get(_SECRET))) is None:
            await self._do(lambda: self._redis.set(_SECRET, proposed, nx=True))
        return bytes(kept)

    async def sweep(self) -> None:
        """The server expires them."""

    async def aclose(self) -> None:
        await self._redis.aclose()

    async def _do(self, command: Callable[[], Awaitable[Any]]) -> Any:
        cause = tr("it is down")
        if self._breaker.allows():
            self._breaker.calling(_SECONDS)
            try:
                async with asyncio.timeout(_SECONDS):
                    result = await command()
            except (RedisError, OSError) as error:
                self._breaker.failed()
                cause = cause_of(error)
            else:
                self._breaker.succeeded()
                return result
        metrics.STORE_FAILURES.labels("sessions").inc()
        raise UnavailableError(tr("the session store failed: {cause}", cause=cause))
