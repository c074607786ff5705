"""Sessions in Valkey or Redis: one hash each, with its replies, which the server expires."""

import asyncio
import math
import os
import time
from collections.abc import Awaitable, Callable
from typing import Any

from redis import RedisError
from redis.asyncio import BlockingConnectionPool, Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff

from botmux.errors import BotmuxError, UnavailableError
from botmux.router.sessions.store import Loaded, SessionStore, lifetime
from botmux.runtime.rpc.breaker import CircuitBreaker
from botmux.runtime.telemetry import metrics
from botmux.v1.session_pb2 import Session, StoredReply

# The number is the version of this layout.
_PREFIX = "botmux:1:session:"
_SECONDS = 2
_CONNECTIONS = 32
# A save may be sent again after a broken connection. If it finds its own random mark, it has not lost a race.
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
            pool = BlockingConnectionPool.from_url(
                url.replace("valkey", "redis", 1) if url.startswith("valkey") else url,
                max_connections=_CONNECTIONS,
                # Once, for a connection that a restart of the server has left dead.
                retry=Retry(NoBackoff(), 1),
            )
        except ValueError:  # Its message may quote the password.
            raise BotmuxError("BOTMUX_SESSIONS_URL is not a URL that Valkey or Redis takes.") from None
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

    async def sweep(self) -> None:
        """The server expires them."""

    async def aclose(self) -> None:
        await self._redis.aclose()

    async def _do(self, command: Callable[[], Awaitable[Any]]) -> Any:
        cause = "it is down"
        if self._breaker.allows():
            self._breaker.calling(_SECONDS)
            try:
                async with asyncio.timeout(_SECONDS):
                    result = await command()
            except (RedisError, OSError) as error:
                self._breaker.failed()
                cause = type(error).__name__
            else:
                self._breaker.succeeded()
                return result
        metrics.STORE_FAILURES.labels("sessions").inc()
        raise UnavailableError(f"the session store failed: {cause}")
