"""The tables beside the log from which conversations are listed and counted, and the log's part in keeping them.

The log only marks a session as stale. botmux.admin.reports.summaries then counts its conversations afresh. None of
this is a column of `turns`, since the first botmux inserts into that table without naming the columns.
"""

import json
from collections import Counter
from collections.abc import Iterable

from botmux.runtime.slices import in_slices
from botmux.runtime.stores.database import Row, Schema, Sql

# Every time zone's days and hours are made of whole quarters of an hour. The days of UTC make long periods quick.
QUARTER, DAY = 900, 86_400
SCHEMA = Schema(
    "summaries",
    [
        """
        CREATE INDEX turns_in_order ON turns (session_id, at);
        DROP INDEX turns_by_session;
        CREATE TABLE turn_notes (id TEXT PRIMARY KEY, at DOUBLE PRECISION, test BIGINT, progress TEXT);
        CREATE INDEX turn_notes_by_age ON turn_notes (at);
        CREATE TABLE answer_names (bot TEXT, id TEXT, name TEXT, at DOUBLE PRECISION, PRIMARY KEY (bot, id));
        CREATE TABLE stale_sessions (session_id TEXT PRIMARY KEY, at DOUBLE PRECISION);
        CREATE INDEX stale_sessions_by_age ON stale_sessions (at, session_id);
        CREATE TABLE transcripts (
            id TEXT PRIMARY KEY, session_id TEXT, started DOUBLE PRECISION, ended DOUBLE PRECISION, channel TEXT,
            test BIGINT, resolution BIGINT, bots TEXT, turns BIGINT, missed BIGINT, checksum BIGINT,
            opening TEXT, counts TEXT, words TEXT
        );
        CREATE INDEX transcripts_by_age ON transcripts (started, id);
        CREATE INDEX transcripts_by_session ON transcripts (session_id, started);
        CREATE TABLE tallies (
            span BIGINT, kind TEXT, start BIGINT, channel TEXT, name TEXT, detail TEXT,
            times BIGINT, liked BIGINT, disliked BIGINT, PRIMARY KEY (kind, span, start, channel, name, detail)
        );
        CREATE TABLE kept_cases (
            id TEXT PRIMARY KEY, at DOUBLE PRECISION, kept TEXT,
            turn_id TEXT, turn_at DOUBLE PRECISION, session_id TEXT
        );
        CREATE INDEX kept_cases_by_session ON kept_cases (session_id)
        """
    ],
)
_TALLY = "span = $1 AND start = $2 AND channel = $3 AND kind = $4 AND name = $5 AND detail = $6"
_ADD = (
    "INSERT INTO tallies (span, start, channel, kind, name, detail, times, liked, disliked)"
    " VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) ON CONFLICT (kind, span, start, channel, name, detail)"
    " DO UPDATE SET times = tallies.times + $7, liked = tallies.liked + $8, disliked = tallies.disliked + $9"
)
_EXPIRED_AT_ONCE = 500


async def mark_stale(sql: Sql, marks: Iterable[Row]) -> None:
    """Each is a session, and the time of a turn that changed. Like every write here, it needs the lock "log"."""
    await sql.run_many(
        "INSERT INTO stale_sessions (session_id, at) VALUES ($1, $2)"
        " ON CONFLICT (session_id) DO UPDATE SET at = $2 WHERE stale_sessions.at > $2",
        list(marks),
    )


async def retally(sql: Sql, removed: Iterable[Row], added: Iterable[Row] = ()) -> None:
    """Keeps the tallies equal to the sum of the transcripts' counts.

    Each row is a transcript's `started`, `channel` and `counts`: a list of kind, name, detail, times, liked, disliked.
    """
    times, liked, disliked = (Counter[tuple[object, ...]]() for _ in range(3))
    for sign, transcripts in ((-1, removed), (1, added)):
        async for started, channel, counts in in_slices(transcripts):
            for kind, name, detail, *amounts in json.loads(counts):
                for span in (QUARTER, DAY):
                    key = span, int(started // span * span), channel, kind, name, detail
                    times[key] += sign * amounts[0]
                    liked[key] += sign * amounts[1]
                    disliked[key] += sign * amounts[2]
    changed = [key for key in times if times[key] or liked[key] or disliked[key]]
    await sql.run_many(_ADD, ((*key, times[key], liked[key], disliked[key]) for key in changed))
    await sql.run_many(f"DELETE FROM tallies WHERE {_TALLY} AND times = 0", (key for key in changed if times[key] < 0))


async def _discard(sql: Sql, where: str, *values: object) -> int:
    rows = await sql.run(f"DELETE FROM transcripts WHERE {where} RETURNING started, channel, counts", *values)
    await retally(sql, rows)
    return len(rows)


async def forget_turns(sql: Sql, where: str, *values: object) -> None:
    """Deletes all that was made of these turns, before they go. Any other turns of their sessions are counted again."""
    sessions = f"session_id IN (SELECT session_id FROM turns WHERE {where})"
    turns = f"(SELECT id FROM turns WHERE {where})"
    await _discard(sql, sessions, *values)
    await sql.run(f"DELETE FROM stale_sessions WHERE {sessions}", *values)
    await sql.run(f"DELETE FROM kept_cases WHERE {sessions} AND turn_id IN {turns}", *values)
    await sql.run(f"DELETE FROM turn_notes WHERE id IN {turns}", *values)
    left = f"SELECT session_id, MIN(at) FROM turns WHERE {sessions} AND NOT ({where}) GROUP BY session_id"
    await mark_stale(sql, await sql.run(left, *values))


async def expire_some(sql: Sql, oldest: float) -> bool:
    """Whether there may be more. A kept case stays, as content does, and loses its tie to the session."""
    some = f"id IN (SELECT id FROM transcripts WHERE started < $1 ORDER BY started LIMIT {_EXPIRED_AT_ONCE})"
    if await _discard(sql, some, oldest) == _EXPIRED_AT_ONCE:
        return True
    for table in ("turn_notes", "answer_names"):
        await sql.run(f"DELETE FROM {table} WHERE at < $1", oldest)
    await sql.run("UPDATE kept_cases SET session_id = '', turn_id = '' WHERE turn_at < $1 AND turn_id > ''", oldest)
    return False
