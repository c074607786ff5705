"""Writes what the reports need to know of a turn, beside its row of the log. None of it is personal data."""

import json
from collections.abc import Sequence

from botmux.router.log.logged_turn import LoggedTurn
from botmux.router.log.masking import masked
from botmux.router.log.summaries import mark_stale
from botmux.runtime.stores.database import Sql, storable

# PostgreSQL limits the size of an index's row. A longer id or name is cut.
NAME_CHARACTERS = 200
# These name their candidates from the operator's own text.
NAMING_BOTS = ("faq", "chitchat", "reader", "task")


def cut(text: str) -> str:
    return storable(text[:NAME_CHARACTERS])


def _progress(turn: LoggedTurn) -> str:
    return json.dumps([(cut(one.task), one.result, one.open, cut(one.step)) for one in turn.progress])


async def write_notes(sql: Sql, turns: Sequence[LoggedTurn]) -> None:
    await mark_stale(sql, ((turn.response.session_id, turn.at) for turn in turns))
    await sql.run_many(
        "INSERT INTO turn_notes (id, at, test, progress) VALUES ($1, $2, $3, $4) ON CONFLICT (id) DO NOTHING",
        [(t.response.turn_id, t.at, int(t.is_test), _progress(t)) for t in turns if t.is_test or t.progress],
    )
    # An answer keeps its name after its entry or document has gone. The graph's ids are names already.
    names = {
        (best.bot, best.id): (best.question, turn.at)
        for turn in turns
        for best in turn.response.candidates[:1]
        if best.question and best.bot != "kg"
    }
    await sql.run_many(
        "INSERT INTO answer_names (bot, id, name, at) VALUES ($1, $2, $3, $4)"
        " ON CONFLICT (bot, id) DO UPDATE SET name = $3, at = $4",
        [
            (bot, cut(answer_id), cut(name) if bot in NAMING_BOTS else masked(cut(name)), at)
            for (bot, answer_id), (name, at) in names.items()
        ],
    )
