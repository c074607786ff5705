"""The conversation log, and users' feedback on its turns. A turn only joins a queue; the writing is done later."""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from itertools import compress, islice

from botmux.router.log import summaries
from botmux.router.log.logged_turn import LoggedTurn
from botmux.router.log.notes import write_notes
from botmux.router.log.pseudonyms import HAS_USER, USER_TABLES, Pseudonyms
from botmux.router.sessions.owner import Owner
from botmux.runtime.slices import in_slices
from botmux.runtime.stores.database import Database, Row, Schema, Sql, storable
from botmux.runtime.telemetry import metrics
from botmux.v1.router_pb2 import FeedbackRequest

QUEUE_LENGTH = 10_000
_BATCH = 200
_SWEPT_AT_ONCE = 2000
SCHEMA = Schema(
    "log",
    [
        """
        CREATE TABLE turns (
            id TEXT PRIMARY KEY, at DOUBLE PRECISION, session_id TEXT, caller TEXT, end_user TEXT,
            release TEXT, side TEXT, language TEXT, text TEXT, reply TEXT, metadata TEXT,
            outcome BIGINT, bot TEXT, best_bot TEXT, best_id TEXT, confidence DOUBLE PRECISION,
            picked BIGINT, seconds DOUBLE PRECISION
        );
        CREATE INDEX turns_by_age ON turns (at);
        CREATE INDEX turns_by_session ON turns (session_id);
        CREATE TABLE feedback (
            turn_id TEXT, at DOUBLE PRECISION, session_id TEXT, caller TEXT, end_user TEXT,
            rating BIGINT, chosen_bot TEXT, chosen_id TEXT,
            PRIMARY KEY (session_id, turn_id, caller, end_user)
        );
        CREATE INDEX feedback_by_age ON feedback (at);
        CREATE TABLE forgotten (session_id TEXT, at DOUBLE PRECISION, caller TEXT, end_user TEXT)
        """,
        """
        CREATE INDEX turns_by_user ON turns (end_user, caller) WHERE end_user > '';
        CREATE INDEX feedback_by_user ON feedback (end_user, caller) WHERE end_user > '';
        CREATE INDEX actions_by_user ON actions (end_user, caller) WHERE end_user > '';
        CREATE INDEX forgotten_by_age ON forgotten (at)
        """,
    ],
)
# Feedback may arrive before its turn is written, so whether it came from the turn's owner is settled in the join.
FEEDBACK_OF_TURN = (
    "feedback.turn_id = turns.id AND feedback.session_id = turns.session_id"
    " AND feedback.caller = turns.caller AND feedback.end_user = turns.end_user"
)
_INSERT = (
    "INSERT INTO turns (id, at, session_id, caller, end_user, release, side, language, text, reply, metadata, outcome,"
    " bot, best_bot, best_id, confidence, picked, seconds)"
    f" VALUES ({', '.join(f'${n}' for n in range(1, 19))}) ON CONFLICT (id) DO NOTHING"
)
# By the keyed hash of the user, or by the plain one of an earlier botmux.
_OWNED = "caller = $1 AND end_user IN ($2, $3)"
_FORGOTTEN_SECONDS = 86_400
# How far two routers' clocks may differ.
_SKEW_SECONDS = 1


@dataclass(frozen=True)
class LogPolicy:
    # 0 keeps no log.
    days: float
    mask: bool = True


class ConversationLog:
    def __init__(
        self, database: Database, pseudonyms: Pseudonyms, policy: LogPolicy, clock: Callable[[], float] = time.time
    ) -> None:
        self._database, self._pseudonyms, self.policy, self._clock = database, pseudonyms, policy, clock
        self._queue: deque[LoggedTurn] = deque()
        self._writing = asyncio.Lock()

    def add(self, turn: LoggedTurn) -> None:
        if len(self._queue) >= QUEUE_LENGTH:
            metrics.LOG_DROPPED.inc()
        elif self.policy.days:
            self._queue.append(turn)

    async def flush(self) -> None:
        """While the database is down, the turns stay in the queue."""
        async with self._writing:
            for _ in range(0, len(self._queue), _BATCH):
                batch = list(islice(self._queue, _BATCH))
                rows = [
                    turn.row(await self._pseudonyms.of(turn.owner.user), self.policy.mask)
                    async for turn in in_slices(batch)
                ]
                async with self._database.transaction("log") as sql:
                    wanted = await self._still_wanted(batch, sql)
                    await sql.run_many(_INSERT, compress(rows, wanted))
                    await write_notes(sql, list(compress(batch, wanted)))
                for _ in batch:
                    self._queue.popleft()
                metrics.LOG_WRITTEN.inc(len(batch))

    async def _still_wanted(self, batch: list[LoggedTurn], sql: Sql) -> list[bool]:
        """Whether each turn may still be written: its session or user may have been forgotten while it was queued."""
        since, hashed = min(turn.at for turn in batch), self._pseudonyms.of
        rows = await sql.run("SELECT session_id, caller, end_user, at FROM forgotten WHERE at >= $1 ORDER BY at", since)
        if not (until := {tuple(row[:3]): row[3] for row in rows}):
            return [True] * len(batch)
        wanted = []
        for turn in batch:
            session, whose = await hashed(turn.response.session_id), (turn.owner.caller, await hashed(turn.owner.user))
            marks = (session, None, None), (session, *whose), (None, *whose)
            wanted.append(not any(turn.at <= until[mark] for mark in marks if mark in until))
        return wanted

    async def add_feedback(self, request: FeedbackRequest, owner: Owner) -> None:
        if not self.policy.days:
            return
        user, turn_id = await self._pseudonyms.of(owner.user), storable(request.turn_id)
        async with self._database.transaction("log") as sql:
            await sql.run(
                "INSERT INTO feedback (turn_id, at, session_id, caller, end_user, rating, chosen_bot, chosen_id)"
                " VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT (session_id, turn_id, caller, end_user)"
                " DO UPDATE SET at = $2, rating = $6, chosen_bot = $7, chosen_id = $8",
                *(turn_id, self._clock(), request.session_id, owner.caller, user),
                *(request.rating, storable(request.chosen_bot) or "faq", storable(request.chosen_id)),
            )
            await summaries.mark_stale(sql, await sql.run("SELECT session_id, at FROM turns WHERE id = $1", turn_id))

    async def forget_session(self, session_id: str, owner: Owner | None) -> None:
        """Deletes the session's rows in every table: the owner's, or with no owner anyone's."""
        session = await self._pseudonyms.of(session_id)
        if owner is None:
            await self._forget((session, None, None), "session_id = $1", session_id)
        else:
            user, whose = await self._pseudonyms.of(owner.user), f"{_OWNED} AND session_id = $4"
            await self._forget((session, owner.caller, user), whose, owner.caller, user, owner.user, session_id)

    async def forget_user(self, owner: Owner) -> None:
        user = await self._pseudonyms.of(owner.user)
        await self._forget((None, owner.caller, user), f"{_OWNED} AND {HAS_USER}", owner.caller, user, owner.user)

    async def _forget(self, mark: Row, where: str, *values: str) -> None:
        """The mark tells the routers' queues what was forgotten, and holds only keyed hashes of ids."""
        async with self._database.transaction("log") as sql:
            await summaries.forget_turns(sql, where, *values)
            for table in USER_TABLES:
                await sql.run(f"DELETE FROM {table} WHERE {where}", *values)
            statement = "INSERT INTO forgotten (session_id, caller, end_user, at) VALUES ($1, $2, $3, $4)"
            await sql.run(statement, *mark, self._clock() + _SKEW_SECONDS)

    async def callers(self) -> set[str]:
        """The API keys that any user has rows under."""
        each = (f"SELECT DISTINCT caller FROM {table} WHERE {HAS_USER}" for table in USER_TABLES)
        return {caller for (caller,) in await self._database.run(" UNION ".join(each))}

    async def sweep(self) -> None:
        now, run = self._clock(), self._database.run
        oldest = now - 86_400 * self.policy.days
        some = f"SELECT id FROM turns WHERE at < $1 LIMIT {_SWEPT_AT_ONCE}"
        while await run(f"DELETE FROM turns WHERE id IN ({some}) RETURNING 1", oldest):
            await asyncio.sleep(0.05)
        while await self._expire_summaries(oldest):
            await asyncio.sleep(0.05)
        await run("DELETE FROM feedback WHERE at < $1", oldest)
        await run("DELETE FROM forgotten WHERE at < $1", now - _FORGOTTEN_SECONDS)
        await self._pseudonyms.replace_plain_hashes(self._database)

    async def _expire_summaries(self, oldest: float) -> bool:
        async with self._database.transaction("log") as sql:
            return await summaries.expire_some(sql, oldest)
