"""The calls of LearningService, for a running router and for the command alike."""

import asyncio
import math
import re
import time
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial

from botmux.admin.learning.changes import accepting, answering
from botmux.admin.learning.failures import failed_wordings, still_failing
from botmux.admin.learning.gaps import gaps_of, group
from botmux.admin.learning.history import History, read_history
from botmux.admin.learning.live_content import LiveContentCache
from botmux.admin.learning.replays import Replayer
from botmux.admin.learning.settled import SCHEMA, SettledGaps
from botmux.admin.learning.suggestions import suggestions_of
from botmux.content.editing.editor import Editor
from botmux.errors import BotmuxError, InvalidRequestError, NotFoundError
from botmux.messages import tr
from botmux.runtime.background import repeating
from botmux.runtime.release.store import Release
from botmux.runtime.rpc.api import CALLER
from botmux.runtime.slices import in_slices
from botmux.runtime.stores.database import migrate
from botmux.runtime.wiring.assistant import Assistant
from botmux.v1 import learning_pb2 as pb

MOST_WORDINGS = 4000
MOST_LISTED = 2000
MOST_SAMPLES = 100
_LISTED, _SAMPLES = 50, 10
_PATIENCE_SECONDS = 2
_TIDY_SECONDS = 60
_IDLE_SECONDS = 900
_ID = re.compile("[0-9a-f]{16}")


def _at_most(name: str, value: int, most: int) -> int:
    if value > most:
        raise InvalidRequestError(tr("{name}: {most:,} at most", name=name, most=most))
    return value


def _ids(name: str, ids: Sequence[str], most: int) -> Sequence[str]:
    """Accepts only well-formed ids. Anything else might be a user's text, which must not be stored."""
    _at_most(name, len(ids), most)
    if not all(map(_ID.fullmatch, ids)):
        raise InvalidRequestError(tr("{name}: an id is 16 hexadecimal digits, as it was listed", name=name))
    return ids


class Learner:
    def __init__(self, assistant: Assistant, release: Callable[[], Release], serving: bool) -> None:
        self._stores, self._serving = assistant.conversations.stores, serving
        self._editor = Editor(assistant.loader.edits, release)
        self._live_content = LiveContentCache(assistant, release, self._editor)
        self._settled = SettledGaps(self._stores.database, self._stores.clock)
        self._replayer = Replayer(self._stores.clock, rests=serving)
        # However many operators there are, the router does this work for one at a time.
        self._one_at_a_time, self._last_listed = asyncio.Lock(), 0.0

    async def list_gaps(self, request: pb.ListGapsRequest) -> pb.ListGapsResponse:
        limit = _at_most("limit", request.limit, MOST_LISTED) or _LISTED
        samples = _at_most("samples", request.samples, MOST_SAMPLES) or _SAMPLES
        if request.method not in pb.TopicMethod.values():
            raise InvalidRequestError(tr("there is no such method"))
        async with self._one_at_a_time:
            self._last_listed = time.monotonic()
            history, live = await self._history(request.days), await self._live_content.get()
            wordings = await failed_wordings(history.exchanges, await self._settled.until(live.faq), request.dismissed)
            latest = [exchanges[0] for exchanges in wordings[:MOST_WORDINGS]]
            await self._replayer.run(latest, live, _PATIENCE_SECONDS if self._serving else None)
            pending, made = len(self._replayer.due(latest, live)), dict(self._replayer.made)
            failures = [
                failure
                async for exchanges in in_slices(wordings[:MOST_WORDINGS])
                if (replay := made.get(exchanges[0].question.id)) and (failure := still_failing(exchanges, replay))
            ]
            references = await self._live_content.references(live)
            topics = await group(failures, request.method, references, live.deployment.settings.languages)
            return pb.ListGapsResponse(
                gaps=await gaps_of(topics, live.faq, limit, samples),
                total=len(topics),
                pending=pending,
                truncated=history.truncated or len(wordings) > MOST_WORDINGS,
            )

    async def answer_gap(self, request: pb.AnswerGapRequest) -> pb.AnswerGapResponse:
        ids, entry_id = _ids("question_ids", request.question_ids, MOST_WORDINGS), request.entry_id
        if not _at_most("questions", len(request.questions), MOST_SAMPLES) or not (entry_id or request.answer.strip()):
            raise InvalidRequestError(tr("answering a gap needs a question, and an entry_id or an answer"))
        _at_most("not_for", len(request.not_for), MOST_SAMPLES)
        if not (edits := await self._editor.put("faq", partial(answering, request), CALLER.get().name)):
            raise BotmuxError(tr("the entry already has these questions, so nothing was saved. Change its answer."))
        await self._settled.answer(ids, edits[0])
        return pb.AnswerGapResponse(entry_id=edits[0].id, edit=edits[0])

    async def dismiss_gap(self, request: pb.DismissGapRequest) -> pb.DismissGapResponse:
        await self._settled.dismiss(_ids("question_ids", request.question_ids, MOST_WORDINGS), request.undo)
        return pb.DismissGapResponse()

    async def list_suggestions(self, request: pb.ListSuggestionsRequest) -> pb.ListSuggestionsResponse:
        limit = _at_most("limit", request.limit, MOST_LISTED) or _LISTED
        async with self._one_at_a_time:
            history, live = await self._history(request.days), await self._live_content.get()
            found = await suggestions_of(history.exchanges, live.faq, await self._settled.until(live.faq))
        return pb.ListSuggestionsResponse(suggestions=found[:limit], total=len(found), truncated=history.truncated)

    async def accept_suggestions(self, request: pb.AcceptSuggestionsRequest) -> pb.AcceptSuggestionsResponse:
        _ids("suggestions", [accepted.id for accepted in request.suggestions], MOST_LISTED)
        async with self._one_at_a_time:
            history, faq = await self._history(request.days), (await self._live_content.get()).faq
            found = await suggestions_of(history.exchanges, faq, await self._settled.until(faq))
            listed = {one.id: one for one in found}
            if any(one.id not in listed for one in request.suggestions):
                raise NotFoundError(tr("a suggestion is no longer on the list. Nothing was changed."))
            accepted = [(listed[one.id], one) for one in request.suggestions]
            edits = await self._editor.put("faq", partial(accepting, accepted), CALLER.get().name)
            by_entry = {edit.id: edit for edit in edits}
            for one, _ in accepted:
                # A question that was reworded may get no answer yet, but it has been dealt with.
                asked = [one.question.id] if one.kind == pb.SUGGESTION_KIND_ADD_QUESTION else []
                await self._settled.answer([one.id, *asked], by_entry.get(one.entry.id))
        return pb.AcceptSuggestionsResponse(entry_ids=by_entry, edits=edits)

    async def dismiss_suggestions(self, request: pb.DismissSuggestionsRequest) -> pb.DismissSuggestionsResponse:
        await self._settled.dismiss(_ids("ids", request.ids, MOST_LISTED), request.undo)
        return pb.DismissSuggestionsResponse()

    async def tidy(self) -> None:
        self._live_content.forget_if_replaced()
        if time.monotonic() > self._last_listed + _IDLE_SECONDS:
            async with self._one_at_a_time:
                await self._replayer.clear()
        await self._settled.sweep(self._stores.log.policy.days)

    async def aclose(self) -> None:
        await self._replayer.clear()

    async def _history(self, days: float) -> History:
        if not 0 <= days < math.inf:
            raise InvalidRequestError(tr("days is a number from 0"))
        await self._stores.log.flush()
        return await read_history(self._stores.database, self._stores.clock() - 86_400 * days if days else 0.0)


@asynccontextmanager
async def open_learner(assistant: Assistant, release: Callable[[], Release], serving: bool) -> AsyncIterator[Learner]:
    """`release` returns the served release. Unless `serving`, the work is not throttled and nothing is deleted."""
    await migrate(assistant.conversations.stores.database, SCHEMA)
    async with AsyncExitStack() as stack:
        learner = Learner(assistant, release, serving)
        stack.push_async_callback(learner.aclose)
        if serving:
            await stack.enter_async_context(repeating("deleting old dismissals", _TIDY_SECONDS, learner.tidy))
        yield learner
