"""Reads the turns that failed or got feedback, each with what its user did next."""

from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from typing import NamedTuple

from botmux.admin.learning.user_questions import MASK, UserQuestion
from botmux.content.settings.router import FALLBACK
from botmux.language.plain_text import plain_text
from botmux.router.log.turns import FEEDBACK_OF_TURN
from botmux.runtime.slices import in_slices
from botmux.runtime.stores.database import Database
from botmux.v1.answer_pb2 import OUTCOME_ANSWERED, OUTCOME_CLARIFY, OUTCOME_DECLINED, OUTCOME_PROMPTED
from botmux.v1.router_pb2 import RATING_DOWN, RATING_UP

MOST_SCANNED = 1_000_000
# Bounds the garbage collector's pauses, which block the event loop for about a millisecond a thousand turns.
MOST_READ = 25_000
MOST_CHARACTERS = 15_000_000
_PAGE = 500
_ANSWERS = (OUTCOME_ANSWERED, OUTCOME_PROMPTED)
# The API key's name, and the end user or else the session. Each counts once, however often it asks or rates.
Asker = tuple[str, str]


class _LoggedTurn(NamedTuple):
    id: str
    at: float
    session_id: str
    caller: str
    end_user: str
    text: str
    reply: str
    metadata: str
    outcome: int
    bot: str
    best_id: str
    confidence: float
    picked: int
    rating: int | None
    chosen_bot: str | None
    chosen_id: str | None


_PAGE_OF_TURNS = (
    f"SELECT turns.{', turns.'.join(_LoggedTurn._fields[:-3])}, {', '.join(_LoggedTurn._fields[-3:])}"
    f" FROM turns LEFT JOIN feedback ON {FEEDBACK_OF_TURN}"
    " WHERE turns.at >= $1 AND turns.at <= $2 AND (turns.at < $2 OR id < $3)"
    f" AND (outcome IN ({OUTCOME_DECLINED}, {OUTCOME_CLARIFY}) OR picked = 1 OR rating IS NOT NULL"
    f" OR bot = '{FALLBACK}')"
    f" ORDER BY turns.at DESC, id DESC LIMIT {_PAGE}"
)


@dataclass(frozen=True, slots=True)
class LoggedAnswer:
    bot: str
    id: str
    text: str

    def is_logged_form_of(self, text: str) -> bool:
        """Allows for the logged text being masked, stripped of markup, or followed by a task's question."""
        return self._matches(text) or self._matches(plain_text(text))

    def _matches(self, shown: str) -> bool:
        *pieces, last = MASK.split(self.text)
        if not pieces:
            return f"{last}\n".startswith(f"{shown}\n")
        rest_of_line = last.partition("\n")[0]
        return all(piece in f"{shown}\n" for piece in (*pieces, f"{rest_of_line}\n"))


@dataclass(frozen=True, slots=True)
class Exchange:
    """A question and what came of it. A pick from "did you mean" belongs to the question that led to it."""

    question: UserQuestion
    asker: Asker
    at: float
    # The request's, as JSON.
    metadata: str
    outcome: int
    confidence: float
    # What the user got in the end, and the thumb that they gave it.
    answer: LoggedAnswer | None
    liked: bool
    disliked: bool
    # The bot and the id of what the user picked.
    picked: tuple[str, str] | None


@dataclass
class History:
    # Newest first.
    exchanges: list[Exchange] = field(default_factory=list)
    truncated: bool = False


def _exchange(question: UserQuestion, turn: _LoggedTurn, pick: _LoggedTurn | None) -> Exchange:
    last = pick or turn
    answer = LoggedAnswer(last.bot, last.best_id, last.reply) if last.outcome in _ANSWERS else None
    picked = (pick.bot, pick.best_id) if pick else None
    for rated in (turn, last):
        if rated.chosen_bot and rated.chosen_id:
            picked = rated.chosen_bot, rated.chosen_id
    # What only the fallback bot could answer is still missing from the content.
    outcome = OUTCOME_DECLINED if turn.bot == FALLBACK else turn.outcome
    return Exchange(
        question,
        (turn.caller, turn.end_user or turn.session_id),
        *(turn.at, turn.metadata, outcome, turn.confidence, answer),
        liked=bool(answer) and last.rating == RATING_UP,
        disliked=bool(answer) and last.rating == RATING_DOWN,
        picked=picked,
    )


async def _newest_first(database: Database, since: float) -> AsyncIterator[_LoggedTurn]:
    before: tuple[float, str] = (float("inf"), "")
    while rows := await database.run(_PAGE_OF_TURNS, since, *before):
        async for row in in_slices(rows):
            yield _LoggedTurn(*row)
        if len(rows) < _PAGE:
            return
        before = rows[-1][1], rows[-1][0]


async def read_history(database: Database, since: float) -> History:
    beyond = await database.run(
        "SELECT at FROM turns WHERE at >= $1 ORDER BY at DESC LIMIT 1 OFFSET $2", since, MOST_SCANNED
    )
    history, turns, characters = History(truncated=bool(beyond)), 0, 0
    wordings: dict[str, UserQuestion | None] = {}
    picks: dict[tuple[str, str, str], _LoggedTurn] = {}
    async for turn in _newest_first(database, beyond[0][0] if beyond else since):
        turns, characters = turns + 1, characters + len(turn.text) + len(turn.reply) + len(turn.metadata)
        if turns > MOST_READ or characters > MOST_CHARACTERS:
            history.truncated = True
            break
        session = turn.session_id, turn.caller, turn.end_user
        if turn.picked and turn.outcome in _ANSWERS:
            picks[session] = turn
        elif turn.text:  # After a silence the same choices stand.
            pick = picks.pop(session, None)
            if turn.text not in wordings:
                wording = UserQuestion.of(turn.text)
                wordings[turn.text] = wording if wording.has_words else None
            if question := wordings[turn.text]:
                history.exchanges.append(_exchange(question, turn, pick if turn.outcome == OUTCOME_CLARIFY else None))
    return history
