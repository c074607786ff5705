"""Lists and searches conversations, newest first, a stretch of the log at a time."""

import json
import math
import re
import time
from collections.abc import Sequence

from botmux.admin.reports.report import MOST_CHANNELS
from botmux.admin.reports.scope import Scope
from botmux.content.editing.review import query_words
from botmux.errors import InvalidRequestError
from botmux.language.folding import Folded
from botmux.messages import tr
from botmux.router.log.summaries import DAY
from botmux.runtime.stores.database import Row, Sql, storable
from botmux.v1 import transcripts_pb2 as pb

# One statement reads this many conversations at most, and no further one begins after this long.
STRETCH, PATIENCE_SECONDS = 4000, 0.3
_PAGE, _MOST_LISTED, _MOST_WORDS, _QUERY_CHARACTERS = 25, 200, 8, 200
SUMMARY_COLUMNS = "id, started, channel, resolution, bots, turns, missed, test, opening"
_OWN_TURNS = "turns.session_id = transcripts.session_id AND turns.at >= started AND turns.at <= ended"
_BEFORE = "started <= $1 AND (started < $1 OR transcripts.id < $2) AND started >= $3"
_STRETCH_BACK = "SELECT started FROM transcripts WHERE started < $1 ORDER BY started DESC LIMIT 1 OFFSET $2"


def summary_of(row: Row) -> pb.TranscriptSummary:
    turn_id, started, channel, resolution, bots, turns, missed, test, opening = row
    return pb.TranscriptSummary(
        id=turn_id,
        started=started,
        channel=channel,
        resolution=resolution,
        opening=opening,
        bots=json.loads(bots),
        turns=turns,
        missed=missed,
        test_chat=bool(test),
    )


def _containing(text: str) -> str:
    return "%" + re.sub("[!%_]", r"!\g<0>", storable(text)) + "%"


class _Conditions:
    """The request's conditions in SQL. Their values come after the three of `_BEFORE`."""

    def __init__(self, request: pb.ListTranscriptsRequest, scope: Scope) -> None:
        self.values: list[object] = []
        # An earlier botmux forgets the turns alone, and the summary stays until the next audit.
        parts = ["(SELECT 1 FROM turns WHERE turns.id = transcripts.id) = 1"]
        if query := request.query.strip():
            parts.append(f"(session_id = {self._given(storable(query))} OR {self._are_said(query)})")
        if request.bot:
            parts.append(f"bots LIKE {self._given(_containing(json.dumps(request.bot[:200])))} ESCAPE '!'")
        if request.resolution:
            parts.append(f"resolution = {self._given(request.resolution)}")
        if scope.channel is not None:
            parts.append(f"channel = {self._given(scope.channel)}")
        parts += ["missed > 0"] * request.only_missed + ["test = 0"] * (not request.with_test_chats)
        # The cheapest first.
        self.text = " AND ".join(reversed(parts))

    def _given(self, value: object) -> str:
        self.values.append(value)
        return f"${len(self.values) + 3}"

    def _are_said(self, query: str) -> str:
        whole = Folded.of(query[:_QUERY_CHARACTERS])
        words = query_words(whole.text) or [whole.text]
        if len(words) > _MOST_WORDS or len(query) > _QUERY_CHARACTERS:
            raise InvalidRequestError(
                tr(
                    "search for {words} words and {limit} characters at most.",
                    words=_MOST_WORDS,
                    limit=_QUERY_CHARACTERS,
                )
            )
        places = ((word, whole.text.find(word)) for word in filter(None, words))
        typed = {word: query[slice(*whole.span(place, place + len(word)))] for word, place in places}
        return " AND ".join(self._is_said(*forms) for forms in typed.items()) or "1 = 0"

    def _is_said(self, folded: str, typed: str) -> str:
        """Replies are not stored folded, so they are searched for the word as it was typed too."""
        likes = [f"LIKE {self._given(_containing(one))} ESCAPE '!'" for one in dict.fromkeys((folded, typed.lower()))]
        in_reply = " OR ".join(f"LOWER(reply) {like}" for like in likes)
        return f"(words {likes[0]} OR (SELECT 1 FROM turns WHERE {_OWN_TURNS} AND ({in_reply}) LIMIT 1) = 1)"


def _position(token: str, scope: Scope) -> tuple[float, str]:
    """The time and the id that the next conversation is before."""
    started, _, turn_id = token.partition(" ")
    try:
        if not math.isfinite(at := float(started or scope.end)):
            raise ValueError(started)
    except ValueError:
        raise InvalidRequestError(tr("page_token is not one that was given.")) from None
    return min((at, storable(turn_id)), (float(scope.end), ""))


async def _channels(sql: Sql) -> Sequence[str]:
    rows = await sql.run(
        f"SELECT channel FROM tallies WHERE kind = 'resolution' AND span = {DAY}"
        f" GROUP BY channel ORDER BY SUM(times) DESC, channel LIMIT {MOST_CHANNELS}"
    )
    return [channel for (channel,) in rows]


async def list_transcripts(sql: Sql, request: pb.ListTranscriptsRequest, scope: Scope) -> pb.ListTranscriptsResponse:
    if request.limit > _MOST_LISTED:
        raise InvalidRequestError(tr("limit is over {limit}", limit=_MOST_LISTED))
    limit, conditions = request.limit or _PAGE, _Conditions(request, scope)
    deadline = time.monotonic() + PATIENCE_SECONDS
    response = pb.ListTranscriptsResponse(channels=() if request.page_token else await _channels(sql))
    before, rows = _position(request.page_token, scope), list[Row]()
    while True:
        edge = await sql.run(_STRETCH_BACK, before[0], STRETCH)
        since = max(edge[0][0] if edge else 0, scope.start)
        # One more than fits says whether there is another page.
        rows += await sql.run(
            f"SELECT {SUMMARY_COLUMNS} FROM transcripts WHERE {_BEFORE} AND {conditions.text}"
            f" ORDER BY started DESC, id DESC LIMIT {limit + 1 - len(rows)}",
            *(*before, since, *conditions.values),
        )
        before = (rows[limit - 1][1], rows[limit - 1][0]) if len(rows) > limit else (since, "")
        if len(rows) > limit or since == scope.start or time.monotonic() > deadline:
            break
    response.transcripts.extend(map(summary_of, rows[:limit]))
    if len(rows) > limit or since > scope.start:
        response.next_page_token, response.read_back_to = f"{before[0]!r} {before[1]}", before[0]
    return response
