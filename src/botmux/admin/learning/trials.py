"""Asks today's content the questions that failed, in the background, to see which of them still do."""

import asyncio
import json
import time
from collections.abc import Callable, Mapping, Sequence
from contextvars import Context
from dataclasses import dataclass

from botmux.admin.learning.history import Answer, Exchange
from botmux.admin.learning.terms import terms_of
from botmux.admin.learning.today import Today
from botmux.errors import UnavailableError
from botmux.language.detection import HAN
from botmux.language.words import chinese_segmenter
from botmux.router.api.limits import MAX_TEXT
from botmux.router.policy.inputs import Message
from botmux.router.sessions.store import Loaded
from botmux.runtime.bots import Trace
from botmux.runtime.release.files import Floats
from botmux.v1.answer_pb2 import OUTCOME_ANSWERED, OUTCOME_PROMPTED, OUTCOME_UNAVAILABLE
from botmux.v1.bot_pb2 import ProposeRequest

# The event loop's timers are too coarse for a rest after each question.
_WORK_SECONDS = 0.02


@dataclass(frozen=True, slots=True)
class Trial:
    version: tuple[str, str]
    at: float
    answer: Answer | None
    # The probability of each of the FAQ's candidates.
    candidates: Mapping[str, float]
    terms: Mapping[str, str]
    encoder: str
    vector: Floats


async def _try(exchange: Exchange, today: Today, now: float) -> Trial:
    side, question = today.side, exchange.question
    turn, message = ProposeRequest(metadata=json.loads(exchange.metadata), now=now), question.text[:MAX_TEXT]
    _, decision = await side.hearing.decide(Message([(message, 1)]), turn, Loaded.empty().session, Trace("", False))
    proposal, answer = decision.proposal, None
    if proposal.outcome == OUTCOME_UNAVAILABLE:
        raise UnavailableError("a bot is down, so the questions cannot be tried on today's content")
    if proposal.outcome in (OUTCOME_ANSWERED, OUTCOME_PROMPTED):
        answer = Answer(decision.bot, proposal.candidates[0].id if proposal.candidates else "", proposal.text)
    candidates = [candidate for candidate in proposal.candidates if candidate.bot == "faq"]
    if not candidates and "faq" in side.bots:
        candidates = list((await side.bots["faq"].propose(turn)).candidates)
    # Masks would make a topic of all the questions that have one.
    vector = await today.encoder.vector(
        side.front.analyzer.analyse(question.bare) if question.masked else turn.analysis
    )
    if "zh" not in side.settings.languages and HAN.search(question.bare):
        await asyncio.to_thread(chinese_segmenter)
    nearest = {candidate.id: candidate.confidence for candidate in candidates}
    return Trial(today.version, now, answer, nearest, terms_of(question.bare), today.encoder.tag, vector)


class Trials:
    """One question at a time. With `rests` it works half of the time at most, and leaves the rest to users."""

    def __init__(self, clock: Callable[[], float], rests: bool) -> None:
        self._clock, self._rests = clock, rests
        # By the question's id. The last trial stands until there is a newer one.
        self.made: dict[str, Trial] = {}
        self._waiting: list[tuple[Exchange, Today]] = []
        self._worker: asyncio.Task[None] | None = None

    def due(self, exchanges: Sequence[Exchange], today: Today) -> list[Exchange]:
        """A question that failed after its trial is tried again too, since an entry may be limited by dates."""
        return [
            exchange
            for exchange in exchanges
            if (trial := self.made.get(exchange.question.id)) is None
            or trial.version != today.version
            or (trial.answer and trial.at < exchange.at <= self._clock())
        ]

    async def run(self, exchanges: Sequence[Exchange], today: Today, seconds: float | None) -> None:
        """Tries these, the first first, and forgets all others. After `seconds` it returns, and the work goes on."""
        trials = ((exchange.question.id, self.made.get(exchange.question.id)) for exchange in exchanges)
        self.made = {one: trial for one, trial in trials if trial and trial.encoder == today.encoder.tag}
        self._waiting = [(exchange, today) for exchange in reversed(self.due(exchanges, today))]
        if self._worker is None or self._worker.done():
            # Not this call's context, which has its deadline.
            self._worker = asyncio.create_task(self._work(), context=Context())
            self._worker.add_done_callback(lambda task: task.cancelled() or task.exception())
        for done in (await asyncio.wait([self._worker], timeout=seconds))[0]:
            done.result()

    async def clear(self) -> None:
        """Drops all that it holds of users' words."""
        if self._worker:
            self._worker.cancel()
            await asyncio.wait([self._worker])
        self.made, self._waiting = {}, []

    async def _work(self) -> None:
        started = time.perf_counter()
        while self._waiting:
            exchange, today = self._waiting.pop()
            await asyncio.sleep(max(0, today.holds_from - time.monotonic()))
            trial = await _try(exchange, today, self._clock())
            self.made[exchange.question.id] = trial
            worked = time.perf_counter() - started
            if self._rests and worked > _WORK_SECONDS:
                await asyncio.sleep(min(worked, 1))
                started = time.perf_counter()
