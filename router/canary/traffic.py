"""Splits turns between the stable deployment and a canary, and has both decide some of them for comparison."""

import asyncio
import hashlib
import logging
import time
from collections.abc import Awaitable, Callable, Coroutine
from contextvars import ContextVar
from dataclasses import dataclass, field

from botmux.errors import BotmuxError
from botmux.router.canary.verdict import Observed, add_evidence, compared
from botmux.router.deployment import Deployment
from botmux.router.policy.situation import Decision
from botmux.runtime.bots import Bot, Trace
from botmux.runtime.rpc.deadline import set_time_left, timeout
from botmux.v1.answer_pb2 import OUTCOME_UNAVAILABLE
from botmux.v1.bot_pb2 import CommitRequest, CommitResponse, DescribeResponse, ProposeRequest, ProposeResponse
from botmux.v1.rollout_pb2 import CANARY_STATE_RUNNING, Canary, CanaryEvidence

# A deployment that takes longer has failed, and a canary's user then gets the stable one's reply.
_PATIENCE_SECONDS = 3
# Under load fewer turns are compared, so that comparing never doubles it.
_COMPARED_AT_ONCE = 4
# For the turn under way, whether each call to the canary's bot succeeded.
_CALLS: ContextVar[list[bool]] = ContextVar("calls")
_log = logging.getLogger(__name__)


Decide = Callable[[Deployment, Trace], Awaitable[Decision]]


class WatchedBot(Bot):
    """Notes the calls to a bot that is the canary, since only the turns that reach it are evidence about it."""

    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self.complete = bot.complete  # type: ignore[method-assign]

    async def describe(self) -> DescribeResponse:
        return await self._bot.describe()

    async def propose(self, request: ProposeRequest) -> ProposeResponse:
        (calls := _CALLS.get([])).append(False)
        response = await self._bot.propose(request)
        calls[-1] = True
        return response

    async def commit(self, request: CommitRequest) -> CommitResponse:
        return await self._bot.commit(request)


@dataclass(frozen=True, slots=True)
class _Tried:
    # None if the deployment failed.
    decision: Decision | None
    observed: Observed
    calls: list[bool]


async def _try(deployment: Deployment, decide: Decide, trace: Trace) -> _Tried:
    calls: list[bool] = []
    started, token, decision = time.perf_counter(), _CALLS.set(calls), None
    try:
        async with asyncio.timeout(timeout(2 * _PATIENCE_SECONDS) / 2):
            decision = await decide(deployment, trace)
    except Exception as error:
        if not isinstance(error, BotmuxError | TimeoutError):
            _log.exception("the %s side failed", deployment.name)
    finally:
        _CALLS.reset(token)
    if decision is None or decision.proposal.outcome == OUTCOME_UNAVAILABLE or not all(calls):
        return _Tried(None, Observed(None, time.perf_counter() - started), calls)
    return _Tried(decision, Observed(decision.proposal, time.perf_counter() - started), calls)


@dataclass
class RunningCanary:
    """A canary as one router runs it."""

    canary: Canary
    deployment: Deployment
    # What this router has seen and not yet stored.
    unreported: CanaryEvidence = field(default_factory=CanaryEvidence)

    @property
    def weight(self) -> float:
        return self.canary.plan.weight if self.canary.state == CANARY_STATE_RUNNING else 1

    @property
    def is_shadow(self) -> bool:
        return self.canary.state == CANARY_STATE_RUNNING and self.canary.plan.shadow

    def takes(self, session_id: str) -> bool:
        """Whether the session goes to the canary.

        It is a hash, so all routers agree, and a higher weight only adds sessions.
        """
        place = hashlib.blake2b(f"{self.canary.id}:{session_id}".encode(), digest_size=4).digest()
        return int.from_bytes(place) < self.weight * 2**32

    def is_reached_by(self, tried: _Tried) -> bool:
        return self.canary.plan.service in ("", "router") or bool(tried.calls)


class Traffic:
    """Either deployment may be replaced at any time. A turn under way keeps the one that it began with."""

    def __init__(self, stable: Deployment) -> None:
        self.stable = stable
        self.trial: RunningCanary | None = None
        self._comparing: set[asyncio.Task[None]] = set()

    def deployment_of(self, session_id: str) -> Deployment:
        trial = self.trial
        if trial and not trial.is_shadow and session_id and trial.takes(session_id):
            return trial.deployment
        return self.stable

    async def decide(self, session_id: str, decide: Decide, trace: Trace) -> tuple[Deployment, Decision]:
        stable, trial = self.stable, self.trial
        if trial is not None and trial.takes(session_id):
            comparing = trial.canary.state == CANARY_STATE_RUNNING and len(self._comparing) < _COMPARED_AT_ONCE
            tried = None if trial.is_shadow else await _try(trial.deployment, decide, trace)
            if comparing and (tried is None or trial.is_reached_by(tried)):
                self._later(self._compare(trial, stable, decide, tried))
            if tried and tried.decision:
                return trial.deployment, tried.decision
        return stable, await decide(stable, trace)

    async def settle(self) -> None:
        """Waits for the comparisons under way."""
        await asyncio.gather(*self._comparing)

    def _later(self, comparison: Coroutine[None, None, None]) -> None:
        self._comparing.add(task := asyncio.create_task(comparison))
        task.add_done_callback(self._comparing.discard)

    async def _compare(self, trial: RunningCanary, stable: Deployment, decide: Decide, tried: _Tried | None) -> None:
        set_time_left(None)
        tried = tried or await _try(trial.deployment, decide, Trace("router", False))
        if trial.is_reached_by(tried):
            usual = await _try(stable, decide, Trace("router", False))
            add_evidence(trial.unreported, compared(usual.observed, tried.observed))
