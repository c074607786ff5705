"""The conversation log, and users' feedback on its turns. A turn only joins a queue; the writing is done later."""

import asyncio
import json
import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from botmux.router.log.masking import PRIVATE, masked
from botmux.router.sessions.owner import Owner
from botmux.runtime.stores.database import Database, Row, Schema, storable
from botmux.runtime.telemetry import metrics
from botmux.v1.answer_pb2 import Candidate
from botmux.v1.router_pb2 import AskResponse, FeedbackRequest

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
        """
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
# Another router's queue may still have held turns of a session when it was forgotten.
_FORGET_AGAIN = (
    "DELETE FROM turns WHERE id IN (SELECT turns.id FROM forgotten CROSS JOIN turns"
    " WHERE turns.session_id = forgotten.session_id AND turns.at <= forgotten.at AND forgotten.at >= $1"
    " AND (forgotten.caller IS NULL OR (forgotten.caller = turns.caller AND forgotten.end_user = turns.end_user)))"
)
_FORGOTTEN_SECONDS = 86_400
# How far two routers' clocks may differ.
_SKEW_SECONDS = 1


@dataclass(frozen=True)
class LogPolicy:
    # 0 keeps no log.
    days: float
    mask: bool = True


@dataclass(slots=True)
class LoggedTurn:
    at: float
    owner: Owner
    side: str
    text: str
    metadata: Mapping[str, str]
    response: AskResponse
    # The one that replied. Empty where the router spoke for itself.
    bot: str
    # The session's slot values, from the user and from the client.
    values: Sequence[str]
    # Whether it was said to a task that had asked for something, or to a person. Then any of it may be a value.
    private: bool
    # Whether it took one of the choices of a "did you mean".
    picked: bool
    seconds: float

    def row(self, mask: bool) -> Row:
        response, text, reply, metadata = self.response, self.text, self.response.text, dict(self.metadata)
        best = response.candidates[0] if response.candidates else Candidate()
        if mask:
            # A task's reply repeats slots and the backend's data. So may its question, put again after another's reply.
            is_task = self.bot == "task"
            own = [value for value in response.slots.values() if value not in self.values] if is_task else []
            text = PRIVATE if self.private else masked(text, own, self.values)
            reply = PRIVATE if is_task or response.slots else masked(reply, (), self.values)
            metadata = {name: masked(value, (), self.values) for name, value in metadata.items()}
        return (
            *(response.turn_id, self.at, response.session_id, self.owner.caller, self.owner.user),
            *(response.release, self.side, response.language, storable(text), storable(reply)),
            json.dumps(metadata, ensure_ascii=False) if metadata else "{}",
            *(response.outcome, self.bot, best.bot, storable(best.id), best.confidence, int(self.picked), self.seconds),
        )


class ConversationLog:
    def __init__(self, database: Database, policy: LogPolicy, clock: Callable[[], float] = time.time) -> None:
        self._database, self.policy, self._clock = database, policy, clock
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
                rows = [turn.row(self.policy.mask) for turn in batch]
                async with self._database.transaction("log") as sql:
                    await sql.run_many(_INSERT, rows)
                    await sql.run(_FORGET_AGAIN, min(turn.at for turn in batch))
                for _ in batch:
                    self._queue.popleft()
                metrics.LOG_WRITTEN.inc(len(batch))

    async def add_feedback(self, request: FeedbackRequest, owner: Owner) -> None:
        if self.policy.days:
            await self._database.run(
                "INSERT INTO feedback (turn_id, at, session_id, caller, end_user, rating, chosen_bot, chosen_id)"
                " VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT (session_id, turn_id, caller, end_user)"
                " DO UPDATE SET at = $2, rating = $6, chosen_bot = $7, chosen_id = $8",
                *(storable(request.turn_id), self._clock(), request.session_id, owner.caller, owner.user),
                *(request.rating, storable(request.chosen_bot) or "faq", storable(request.chosen_id)),
            )

    async def forget(self, session_id: str, owner: Owner | None) -> None:
        """Deletes the session's rows in every table: the owner's, or with no owner anyone's."""
        whose = (owner.caller, owner.user) if owner else ()
        where = "session_id = $1" + " AND caller = $2 AND end_user = $3" * bool(owner)
        async with self._database.transaction("log") as sql:
            for table in ("turns", "feedback", "actions"):
                await sql.run(f"DELETE FROM {table} WHERE {where}", session_id, *whose)
            until = self._clock() + _SKEW_SECONDS
            statement = "INSERT INTO forgotten (session_id, at, caller, end_user) VALUES ($1, $2, $3, $4)"
            await sql.run(statement, session_id, until, *whose or (None, None))

    async def sweep(self) -> None:
        now, run = self._clock(), self._database.run
        oldest = now - 86_400 * self.policy.days
        some = f"SELECT id FROM turns WHERE at < $1 LIMIT {_SWEPT_AT_ONCE}"
        while await run(f"DELETE FROM turns WHERE id IN ({some}) RETURNING 1", oldest):
            await asyncio.sleep(0.05)
        await run("DELETE FROM feedback WHERE at < $1", oldest)
        await run("DELETE FROM forgotten WHERE at < $1", now - _FORGOTTEN_SECONDS)
