"""Keeps a router's two deployments in step with the bot folder's current release and the database's canary."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from copy import copy
from dataclasses import replace

from botmux.errors import BotmuxError, UnavailableError
from botmux.messages import tr
from botmux.router.canary.rpc import RemoteDecider
from botmux.router.canary.traffic import RunningCanary, WatchedBot
from botmux.router.canary.verdict import add_evidence, verdict
from botmux.router.deployment import Deployment
from botmux.runtime.background import repeating
from botmux.runtime.bots import BUILT_IN
from botmux.runtime.release.store import ReleaseStore
from botmux.runtime.rpc.remote_bot import COMMIT_SECONDS, RemoteBot
from botmux.runtime.rpc.replicas import replicas_at
from botmux.runtime.telemetry import metrics
from botmux.runtime.wiring.assistant import Assistant
from botmux.runtime.wiring.deployments import warm_up_here
from botmux.runtime.wiring.loading import free_unused
from botmux.v1.rollout_pb2 import (
    CANARY_STATE_ABORTED,
    CANARY_STATE_PROMOTED,
    CANARY_STATE_ROLLED_BACK,
    CANARY_STATE_RUNNING,
    Canary,
    CanaryEvidence,
    CanaryPlan,
)

_POLL_SECONDS = 0.3
_RETRY_SECONDS = 5
# Time for the turns that are under way on a replaced deployment to end.
_FREE_AFTER_SECONDS = 1
_log = logging.getLogger(__name__)


class Rollout:
    """With no store, the release is fixed."""

    def __init__(self, assistant: Assistant, store: ReleaseStore | None) -> None:
        self._deployments, self._store = assistant.deployments, store
        self._traffic, self._canaries = assistant.conversations.traffic, assistant.conversations.stores.canaries
        self._release_lock, self._canary_lock, self._loading = asyncio.Lock(), asyncio.Lock(), asyncio.Lock()
        # The release that was last loaded beside the stable one, to be a canary or to take over.
        self._spare: Deployment | None = None
        # The release that last failed to load, when to retry it, and the error to raise until then.
        self._failed = "", 0.0, BotmuxError()
        # A canary that this router has stopped, and the reason, until the database has recorded its rollback.
        self._pending_rollback: tuple[Canary, str] | None = None
        self._connections = AsyncExitStack()
        self._closing: set[asyncio.Task[None]] = set()
        metrics.RELEASE.labels(self._traffic.stable.release).set(1)

    @property
    def store(self) -> ReleaseStore:
        if self._store is None:
            raise BotmuxError(tr("this router serves one release's folder. Serve a bot folder to change releases."))
        return self._store

    async def prepare(self, release_id: str, exactly: bool = False) -> Deployment:
        """Loads a release here and on the bots' replicas. Unless `exactly`, a bot may answer from one of its own."""
        async with self._loading:
            release = self.store.named(release_id)
            loaded = next((s for s in (self._traffic.stable, self._spare) if s and s.release == release_id), None)
            deployment = loaded or await self._deployments.load(release)
            await warm_up_here(deployment)
            for name, bot in deployment.bots.items():
                if name in BUILT_IN and isinstance(bot, RemoteBot):
                    served = await bot.warm_up()
                    if not served or (exactly and set(served) != {release_id}):
                        raise BotmuxError(
                            tr(
                                "the {name} bot is down, or cannot load release {release_id}.",
                                name=name,
                                release_id=release_id,
                            )
                        )
            self._spare = deployment
            return deployment

    async def follow_release(self) -> None:
        async with self._release_lock:
            if self._store and self._store.journal.is_pending:
                with suppress(BotmuxError):  # On a read-only volume, another process must finish it.
                    await asyncio.to_thread(self._store.recover)
            wanted, old = self._store.current_id() if self._store else "", self._traffic.stable.release
            if wanted in ("", old):
                return
            failed, until, error = self._failed
            if wanted == failed and time.monotonic() < until:
                raise error.with_traceback(None)
            try:
                self._traffic.stable, self._spare = await self.prepare(wanted), None
            except Exception:
                metrics.RELOADS.labels("failed").inc()
                self._failed = (
                    wanted,
                    time.monotonic() + _RETRY_SECONDS,
                    BotmuxError(tr("release {wanted} did not load", wanted=wanted)),
                )
                raise
            metrics.RELOADS.labels("loaded").inc()
            metrics.RELEASE.labels(old).set(0)
            metrics.RELEASE.remove(old)
            metrics.RELEASE.labels(wanted).set(1)
            _log.info("serving release %s", wanted)
            asyncio.get_running_loop().call_later(_FREE_AFTER_SECONDS, free_unused)

    async def follow_canary(self) -> None:
        """While the database is down the canary stays as it was, and this router's own evidence can still stop it."""
        async with self._canary_lock:
            try:
                await self._store_evidence()
                canary = await self._canaries.with_traffic()
            except UnavailableError:
                if self._traffic.trial:
                    self._roll_back_if_bad(self._traffic.trial)
                raise
            if canary and canary.state == CANARY_STATE_RUNNING and canary.plan.release:
                canary = await self._unless_overtaken(canary)
            await self._apply(canary)
            if self._traffic.trial and self._roll_back_if_bad(self._traffic.trial):
                await self._store_evidence()

    async def _store_evidence(self) -> None:
        if self._pending_rollback:
            canary, reason = self._pending_rollback
            if await self._canaries.move(canary, CANARY_STATE_ROLLED_BACK, reason):
                metrics.ROLLBACKS.inc()
            self._pending_rollback = None
        trial = self._traffic.trial
        if trial and trial.unreported.turns:
            seen, trial.unreported = trial.unreported, CanaryEvidence()
            try:
                await self._canaries.add_evidence(trial.canary.id, seen)
            except UnavailableError:
                add_evidence(trial.unreported, seen)
                raise

    def _roll_back_if_bad(self, trial: RunningCanary) -> bool:
        evidence = copy(trial.canary.evidence)
        add_evidence(evidence, trial.unreported)
        reason = trial.canary.state == CANARY_STATE_RUNNING and verdict(evidence, trial.canary.plan.max_disagreement)
        if reason:
            _log.warning("canary %d is rolled back: %s", trial.canary.id, reason)
            self._pending_rollback = trial.canary, reason
            self._set_trial(None)
        return bool(reason)

    async def _unless_overtaken(self, canary: Canary) -> Canary | None:
        """Ends the canary if the current release has changed since it began: promoting it would undo that change."""
        current = self.store.current_id()
        if current == canary.stable_release:
            return canary
        state = CANARY_STATE_PROMOTED if current == canary.plan.release else CANARY_STATE_ABORTED
        await self._canaries.move(canary, state, tr("release {current} became the current one", current=current))
        return None

    async def _apply(self, canary: Canary | None) -> None:
        trial, stable = self._traffic.trial, self._traffic.stable
        if (
            trial
            and canary
            and trial.canary.id == canary.id
            and trial.deployment.release == (canary.plan.release or stable.release)
        ):
            trial.canary = canary
            self._set_trial(trial)
        elif trial or canary:
            if trial and self._store and trial.deployment.release == self._store.current_id() != stable.release:
                await self.follow_release()  # Promoted: its sessions go straight on with it.
            self._set_trial(None)
            if canary:
                self._set_trial(RunningCanary(canary, await self.deployment_for(canary.plan, self._connections)))

    def _set_trial(self, trial: RunningCanary | None) -> None:
        if trial is None and self._traffic.trial:
            self._closing.add(task := asyncio.create_task(_close_later(self._connections.pop_all())))
            task.add_done_callback(self._closing.discard)
            self._spare = None
            asyncio.get_running_loop().call_later(_FREE_AFTER_SECONDS, free_unused)
        self._traffic.trial = trial
        metrics.CANARY_WEIGHT.set(trial.weight if trial else 0)

    async def deployment_for(self, plan: CanaryPlan, connections: AsyncExitStack) -> Deployment:
        if plan.release:
            return replace(await self.prepare(plan.release, exactly=True), name="canary")
        stable, dialing = replace(self._traffic.stable, name="canary"), self._deployments.layout.dialing
        replicas = await connections.enter_async_context(replicas_at(f"{plan.service}-canary", plan.address, dialing))
        if plan.service == "router":
            return replace(stable, remote=RemoteDecider(replicas))
        if plan.service not in stable.bots:
            return stable
        return stable.with_bot(plan.service, WatchedBot(RemoteBot(replicas, stable.release)))

    async def aclose(self) -> None:
        for task in self._closing:
            task.cancel()
        await asyncio.gather(*self._closing, self._connections.aclose(), return_exceptions=True)


async def _close_later(connections: AsyncExitStack) -> None:
    """An action that the canary proposed may still be under way."""
    async with connections:
        await asyncio.sleep(COMMIT_SECONDS)


@asynccontextmanager
async def following(assistant: Assistant, store: ReleaseStore | None) -> AsyncIterator[Rollout]:
    rollout = Rollout(assistant, store)
    async with AsyncExitStack() as stack:
        stack.push_async_callback(rollout.aclose)
        # So that a new replica's first turn goes to the deployment that the others would give it to.
        with suppress(BotmuxError):
            await rollout.follow_canary()
        await stack.enter_async_context(repeating("reloading", _POLL_SECONDS, rollout.follow_release))
        await stack.enter_async_context(repeating("following the canary", _POLL_SECONDS, rollout.follow_canary))
        yield rollout
