"""The record of canaries and their evidence, through which all routers agree."""

import time
from collections.abc import Awaitable, Callable

from botmux.errors import BotmuxError
from botmux.messages import LANGUAGE, LANGUAGES, tr, worded_in
from botmux.router.canary.verdict import add_evidence
from botmux.runtime.stores.database import Database, Row, Schema, Sql
from botmux.v1.rollout_pb2 import (
    CANARY_STATE_PROMOTED,
    CANARY_STATE_RUNNING,
    Canary,
    CanaryEvidence,
    CanaryPlan,
    CanaryState,
)

SCHEMA = Schema("canaries", ["CREATE TABLE canaries (id BIGINT PRIMARY KEY, canary BYTEA NOT NULL)"])


def has_traffic(canary: Canary) -> bool:
    return canary.state == CANARY_STATE_RUNNING or (canary.state == CANARY_STATE_PROMOTED and bool(canary.plan.service))


def _subject(plan: CanaryPlan) -> Row:
    return plan.release, plan.service, plan.address


def _expect(last: Canary, canary_id: int) -> Canary:
    """Raises unless the last canary has traffic and has this id. The id 0 stands for any."""
    if not has_traffic(last):
        raise BotmuxError(tr("no canary has traffic."))
    if canary_id not in (0, last.id):
        subject = tr("release {release}", release=last.plan.release) if last.plan.release else last.plan.service
        raise BotmuxError(
            tr(
                "canary {canary_id} has no traffic: canary {id}, of {subject}, has. Nothing was done.",
                canary_id=canary_id,
                id=last.id,
                subject=subject,
            )
        )
    return last


async def _last(sql: Sql, count: int = 1) -> list[Canary]:
    rows = await sql.run("SELECT canary FROM canaries ORDER BY id DESC LIMIT $1", count)
    canaries = [Canary.FromString(data) for (data,) in rows]
    for canary in canaries:
        canary.reason = canary.reasons.get(LANGUAGE.get(), canary.reason)
    return canaries


async def _save(sql: Sql, canary: Canary) -> Canary:
    statement = "INSERT INTO canaries (id, canary) VALUES ($1, $2) ON CONFLICT (id) DO UPDATE SET canary = $2"
    await sql.run(statement, canary.id, canary.SerializeToString())
    return canary


class Canaries:
    def __init__(self, database: Database, clock: Callable[[], float] = time.time) -> None:
        self._database, self._clock = database, clock

    async def last(self, count: int) -> list[Canary]:
        return await _last(self._database, count)

    async def with_traffic(self) -> Canary | None:
        return next(filter(has_traffic, await self.last(1)), None)

    async def named(self, canary_id: int) -> Canary:
        return _expect(await self.with_traffic() or Canary(), canary_id)

    async def start(self, plan: CanaryPlan, stable_release: str, canary_id: int = 0) -> Canary:
        """Starts a canary.

        Starting the running one again changes its plan, such as its weight, and keeps its evidence and its sessions.
        """
        async with self._database.transaction("canaries") as sql:
            (canary,) = await _last(sql) or [Canary()]
            if canary_id:
                _expect(canary, canary_id)
            if not has_traffic(canary):
                canary = Canary(id=canary.id + 1, state=CANARY_STATE_RUNNING, started=self._clock())
                canary.stable_release = stable_release
            elif canary.state != CANARY_STATE_RUNNING or _subject(canary.plan) != _subject(plan):
                raise BotmuxError(
                    tr("canary {id} still has traffic. End it first, with: botmux canary abort", id=canary.id)
                )
            canary.plan.CopyFrom(plan)
            return await _save(sql, canary)

    async def add_evidence(self, canary_id: int, evidence: CanaryEvidence) -> None:
        async with self._database.transaction("canaries") as sql:
            (canary,) = await _last(sql)
            if canary.id == canary_id and canary.state == CANARY_STATE_RUNNING:
                add_evidence(canary.evidence, evidence)
                await _save(sql, canary)

    async def move(
        self,
        seen: Canary,
        state: "CanaryState.ValueType",
        reason: str,
        first: Callable[[], Awaitable[None]] | None = None,
    ) -> Canary | None:
        """Changes a canary's state, or returns None if someone else has changed it since it was `seen`.

        `first` runs under the lock before the change, and may raise to refuse it.
        """
        async with self._database.transaction("canaries") as sql:
            (canary,) = await _last(sql)
            if (canary.id, canary.state) != (seen.id, seen.state):
                return None
            if first:
                await first()
            canary.state, canary.reason = state, reason
            canary.reasons.update({language: worded_in(language, reason) for language in LANGUAGES})
            return await _save(sql, canary)
