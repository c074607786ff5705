"""Limits wrong passwords. The counts are in the database, so they hold across replicas."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from botmux.errors import BusyError
from botmux.messages import tr
from botmux.runtime.rpc.access import digest_of
from botmux.runtime.stores.database import Database, Sql


@dataclass(frozen=True, slots=True)
class Limit:
    """`burst` wrong passwords at once, and then one every so many `seconds`. Nothing is ever locked for longer."""

    key: str
    burst: int
    seconds: float

    @property
    def digest(self) -> str:
        """A name that was typed may be a password in the wrong box."""
        return digest_of(self.key)


def for_stranger(account: str, address: str) -> list[Limit]:
    """One address gets less than a name does, so it cannot use up the name's attempts."""
    return [
        Limit(f"pair\0{address}\0{account}", 5, 60),
        Limit(f"name\0{account}", 20, 30),
        Limit(f"address\0{address}", 50, 5),
    ]


def for_holder(secret: str) -> list[Limit]:
    """For a device that has signed in before, or is signed in. No stranger can use up its attempts."""
    return [Limit(f"holder\0{secret}", 5, 60)]


class Throttle:
    """The generic cell rate algorithm: each limit keeps the time by which its failures will have been forgiven."""

    def __init__(self, database: Database, clock: Callable[[], float]) -> None:
        self._database, self._clock = database, clock

    async def charge(self, limits: Sequence[Limit]) -> None:
        """Counts an attempt before it is tried, so that attempts at the same moment count too."""
        await self._charged(self._database, limits)  # A flood is refused without taking the write lock.
        async with self._database.transaction("sign-in limits") as sql:
            await sql.run_many(
                "INSERT INTO sign_in_limits (digest, due) VALUES ($1, $2) ON CONFLICT (digest) DO UPDATE SET due = $2",
                await self._charged(sql, limits),
            )

    async def refund(self, limits: Sequence[Limit]) -> None:
        async with self._database.transaction("sign-in limits") as sql:
            rows = [(limit.digest, limit.seconds) for limit in limits]
            await sql.run_many("UPDATE sign_in_limits SET due = due - $2 WHERE digest = $1", rows)

    async def sweep(self) -> None:
        await self._database.run("DELETE FROM sign_in_limits WHERE due < $1", self._clock())

    async def _charged(self, sql: Sql, limits: Sequence[Limit]) -> list[tuple[str, float]]:
        now, rows, wait = self._clock(), [], 0.0
        for limit in limits:
            stored = await sql.run("SELECT due FROM sign_in_limits WHERE digest = $1", limit.digest)
            due = max(stored[0][0] if stored else now, now) + limit.seconds
            rows.append((limit.digest, due))
            wait = max(wait, due - now - limit.burst * limit.seconds)
        if wait > 0:
            raise BusyError(tr("too many wrong passwords. Try again in {seconds} s.", seconds=math.ceil(wait)))
        return rows
