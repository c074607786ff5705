"""Reads one conversation from the log."""

import json

from botmux.admin.learning.user_questions import UserQuestion
from botmux.admin.reports.browsing import SUMMARY_COLUMNS, summary_of
from botmux.admin.reports.names import TASK_RESULTS, Names
from botmux.admin.reports.summaries.recount import TURNS_AT_ONCE
from botmux.errors import NotFoundError
from botmux.messages import tr
from botmux.router.log.turns import FEEDBACK_OF_TURN
from botmux.runtime.slices import in_slices
from botmux.runtime.stores.database import Sql, storable
from botmux.v1.answer_pb2 import OUTCOME_CLARIFY, Candidate
from botmux.v1.transcripts_pb2 import GetTranscriptResponse, TranscriptTurn

_REPLY_CHARACTERS = 4000
_OF_TURN = (
    f"SELECT session_id, ended, {SUMMARY_COLUMNS} FROM transcripts"
    " WHERE session_id = (SELECT session_id FROM turns WHERE id = $1)"
    " AND started <= (SELECT at FROM turns WHERE id = $1) ORDER BY started DESC LIMIT 1"
)
_TURNS = (
    f"SELECT turns.id, turns.at, text, SUBSTR(reply, 1, {_REPLY_CHARACTERS}), outcome, turns.bot, rating, picked,"
    " (SELECT progress FROM turn_notes WHERE turn_notes.id = turns.id),"
    f" best_bot, best_id, confidence, name FROM turns LEFT JOIN feedback ON {FEEDBACK_OF_TURN}"
    " LEFT JOIN answer_names ON answer_names.bot = best_bot AND answer_names.id = best_id"
    f" WHERE turns.session_id = $1 AND turns.at >= $2 AND turns.at <= $3 ORDER BY 2, 1 LIMIT {TURNS_AT_ONCE}"
)
# A hand-off is stamped a moment apart from the turn that asked for it.
_SLACK_SECONDS = 60
_HANDOFFS = (
    "SELECT key FROM handoffs WHERE session_id = $1 AND asked_at >= $2 AND asked_at <= $3"
    " AND in_inbox = 1 AND details IS NOT NULL ORDER BY asked_at"
)


async def read_transcript(sql: Sql, turn_id: str, names: Names) -> GetTranscriptResponse:
    if not (found := await sql.run(_OF_TURN, storable(turn_id))):
        raise NotFoundError(tr("the log no longer has that conversation."))
    (session_id, ended, *row), offered_for = found[0], ""
    response = GetTranscriptResponse(summary=summary_of(row), session_id=session_id)
    handoffs = await sql.run(_HANDOFFS, session_id, response.summary.started - _SLACK_SECONDS, ended + _SLACK_SECONDS)
    response.handoff_keys.extend(key for (key,) in handoffs)
    rows = await sql.run(_TURNS, session_id, response.summary.started, ended)
    async for own_id, at, text, reply, outcome, bot, rating, picked, progress, *best in in_slices(rows):
        turn = TranscriptTurn(id=own_id, time=at, text=text, reply=reply, outcome=outcome, bot=bot, rating=rating)
        best_bot, best_id, confidence, logged_name = best
        if best_bot:
            name = names.answer(best_bot, best_id, logged_name)
            turn.best.CopyFrom(Candidate(bot=best_bot, id=best_id, confidence=confidence, question=name))
        for task, result, is_open, step in json.loads(progress or "[]")[-1:]:
            turn.task_step = names.step(task, step) if is_open else str(TASK_RESULTS.get(result, ""))
        if (question := UserQuestion.of(offered_for if picked else text)).has_words:
            turn.question, turn.masked = question.text, question.masked
        if outcome == OUTCOME_CLARIFY and text:
            offered_for = text
        response.turns.append(turn)
    return response
