"""Counts the conversations of stale sessions afresh, and moves the tallies by the difference.

No statement here has a join, which PostgreSQL may plan as a pass through the whole log.
"""

from collections.abc import Sequence
from itertools import chain

from botmux.admin.reports.summaries.conversations import StoredTurn, Transcript, split, summarised
from botmux.language.folding import fold
from botmux.router.log.notes import cut
from botmux.router.log.summaries import mark_stale, retally
from botmux.router.log.turns import FEEDBACK_OF_TURN
from botmux.runtime.slices import in_slices
from botmux.runtime.stores.database import Database, Row, Sql

# The log and, with SQLite, tasks' actions wait for one batch. A batch holds several of the longest conversations.
SESSIONS_AT_ONCE, TURNS_AT_ONCE = 100, 1000
# Each session, with the start of the conversation that its changed turn may belong to.
_DUE = (
    "SELECT session_id, COALESCE((SELECT MAX(started) FROM transcripts"
    " WHERE transcripts.session_id = stale_sessions.session_id AND started <= stale_sessions.at), at)"
    " FROM stale_sessions ORDER BY at DESC, session_id DESC LIMIT $1"
)
_LOGGED = ", ".join(StoredTurn._fields[:-4])
_ABOUT_TURN = f"""
    (SELECT rating FROM feedback WHERE {FEEDBACK_OF_TURN}),
    (SELECT test FROM turn_notes WHERE turn_notes.id = turns.id),
    (SELECT progress FROM turn_notes WHERE turn_notes.id = turns.id),
    CASE WHEN (SELECT 1 FROM answer_names WHERE answer_names.bot = turns.bot AND answer_names.id = best_id) IS NULL
        AND bot IN ('faq', 'chitchat', 'reader') AND best_id > '' THEN SUBSTR(reply, 1, 80) END"""
_NAME = "INSERT INTO answer_names (bot, id, name, at) VALUES ($1, $2, $3, $4) ON CONFLICT (bot, id) DO NOTHING"
_INSERT = (
    f"INSERT INTO transcripts ({', '.join(Transcript._fields)})"
    f" VALUES ({', '.join(f'${n + 1}' for n in range(len(Transcript._fields)))})"
)


def _for_each(due: Sequence[Row], select: str, time: str) -> str:
    """The rows of each due session from its time on. The values are `chain(*due)`."""
    return " UNION ALL ".join(
        f"{select} WHERE session_id = ${n} AND {time} >= ${n + 1}" for n in range(1, 2 * len(due), 2)
    )


async def _due_turns(sql: Sql, due: Sequence[Row]) -> tuple[Sequence[Row], list[StoredTurn]]:
    """As many of the sessions as fit into a batch, and their turns. Only a lone session's may be cut short."""
    each = _for_each(due, f"SELECT {_LOGGED}, end_user, reply FROM turns", "at")
    first = f"({each} ORDER BY 1, 2, 3 LIMIT {TURNS_AT_ONCE}) AS turns"
    rows = await sql.run(f"SELECT {_LOGGED}, {_ABOUT_TURN} FROM {first} ORDER BY 1, 2, 3", *chain(*due))
    if len(rows) == TURNS_AT_ONCE and len(due) > 1:
        return await _due_turns(sql, due[: len(due) // 2])
    return due, [StoredTurn(*row) for row in rows]


async def _replace(sql: Sql, due: Sequence[Row], made: Sequence[Transcript]) -> None:
    old = await sql.run(_for_each(due, "SELECT id, started, channel, counts FROM transcripts", "started"), *chain(*due))
    await sql.run_many("DELETE FROM transcripts WHERE id = $1", [row[:1] for row in old])
    await sql.run_many(_INSERT, made)
    await retally(sql, (row[1:] for row in old), ((one.started, one.channel, one.counts) for one in made))


async def recount_some(database: Database) -> bool:
    """Whether there may be more to do. The latest sessions come first."""
    if not await database.run("SELECT 1 FROM stale_sessions LIMIT 1"):
        return False
    async with database.transaction("log") as sql:
        if not (stale := await sql.run(_DUE, SESSIONS_AT_ONCE)):
            return False
        due, turns = await _due_turns(sql, stale)
        made = [
            summarised(conversation, [fold(turn.text) async for turn in in_slices(conversation)])
            async for conversation in in_slices(split(turns))
        ]
        await _replace(sql, due, made)
        # An earlier botmux noted no answer's name. The start of the operator's own text stands in for it.
        await sql.run_many(_NAME, [(t.bot, cut(t.best_id or ""), t.nameless, t.at) for t in turns if t.nameless])
        await sql.run_many("DELETE FROM stale_sessions WHERE session_id = $1", [row[:1] for row in due])
        if is_cut_short := len(turns) == TURNS_AT_ONCE and len(made) > 1:
            await mark_stale(sql, [(made[-1].session_id, made[-1].started)])
    return is_cut_short or len(due) < len(stale) or len(stale) == SESSIONS_AT_ONCE
