"""Replays failed questions against the live content, in the background, to see which still fail."""

import asyncio
import json
import time
from collections.abc import Callable, Mapping, Sequence
from contextvars import Context
from dataclasses import dataclass

from botmux.admin.learning.history import Exchange, LoggedAnswer
from botmux.admin.learning.live_content import LiveContent
from botmux.admin.learning.terms import terms_of
from botmux.errors import UnavailableError
from botmux.language.detection import HAN
from botmux.language.words import chinese_segmenter
from botmux.messages import tr
from botmux.router.api.limits import MAX_TEXT
from botmux.router.pipeline import decide
from botmux.router.policy.situation import Message, Situation
from botmux.runtime.bots import Trace
from botmux.runtime.release.files import Floats
from botmux.v1.answer_pb2 import OUTCOME_ANSWERED, OUTCOME_PROMPTED, OUTCOME_UNAVAILABLE
from botmux.v1.bot_pb2 import ProposeRequest

# The event loop's timers are too coarse for a rest after each question.
_WORK_SECONDS = 0.02


@dataclass(frozen=True, slots=True)
class Replay:
    version: tuple[str, str]
    at: float
    answer: LoggedAnswer | None
    # The probability of each of the FAQ's candidates.
    candidates: Mapping[str, float]
    terms: Mapping[str, str]
    encoder: str
    vector: Floats


async def _replay(exchange: Exchange, live: LiveContent, now: float) -> Replay:
    deployment, question, metadata = live.deployment.content_alone(), exchange.question, json.loads(exchange.metadata)
    text, analyse = question.text[:MAX_TEXT], deployment.models.analyzer.analyse
    decision = await decide(Situation(Message.typed(text), now, metadata), deployment, Trace("", False))
    proposal, answer = decision.proposal, None
    if proposal.outcome == OUTCOME_UNAVAILABLE:
        raise UnavailableError(tr("a bot is down, so the questions cannot be tried on today's content"))
    if proposal.outcome in (OUTCOME_ANSWERED, OUTCOME_PROMPTED):
        answer = LoggedAnswer(decision.bot, proposal.candidates[0].id if proposal.candidates else "", proposal.text)
    candidates = [candidate for candidate in proposal.candidates if candidate.bot == "faq"]
    if not candidates and "faq" in deployment.bots:
        candidates = list(
            (
                await deployment.bots["faq"].propose(ProposeRequest(analysis=analyse(text), metadata=metadata, now=now))
            ).candidates
        )
    # Masks are removed, or all the masked questions would cluster together.
    vector = await live.encoder.vector(analyse(question.bare if question.masked else text))
    if "zh" not in deployment.settings.languages and HAN.search(question.bare):
        await asyncio.to_thread(chinese_segmenter)
    nearest = {candidate.id: candidate.confidence for candidate in candidates}
    return Replay(live.version, now, answer, nearest, terms_of(question.bare), live.encoder.tag, vector)


class Replayer:
    """Replays one question at a time. With `rests`, it sleeps for at least as long as it works."""

    def __init__(self, clock: Callable[[], float], rests: bool) -> None:
        self._clock, self._rests = clock, rests
        # By the question's id. The last replay stands until there is a newer one.
        self.made: dict[str, Replay] = {}
        self._waiting: list[tuple[Exchange, LiveContent]] = []
        self._worker: asyncio.Task[None] | None = None

    def due(self, exchanges: Sequence[Exchange], live: LiveContent) -> list[Exchange]:
        """A question that failed after its replay is tried again too, since an entry may be limited by dates."""
        return [
            exchange
            for exchange in exchanges
            if (replay := self.made.get(exchange.question.id)) is None
            or replay.version != live.version
            or (replay.answer and replay.at < exchange.at <= self._clock())
        ]

    async def run(self, exchanges: Sequence[Exchange], live: LiveContent, seconds: float | None) -> None:
        """Replays these in order, and forgets all others. Returns after `seconds`, while the work goes on."""
        replays = ((exchange.question.id, self.made.get(exchange.question.id)) for exchange in exchanges)
        self.made = {one: replay for one, replay in replays if replay and replay.encoder == live.encoder.tag}
        self._waiting = [(exchange, live) for exchange in reversed(self.due(exchanges, live))]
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
            exchange, live = self._waiting.pop()
            await asyncio.sleep(max(0, live.holds_from - time.monotonic()))
            replay = await _replay(exchange, live, self._clock())
            self.made[exchange.question.id] = replay
            worked = time.perf_counter() - started
            if self._rests and worked > _WORK_SECONDS:
                await asyncio.sleep(min(worked, 1))
                started = time.perf_counter()
