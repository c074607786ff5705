"""The handlers of RolloutService."""

import asyncio
from contextlib import AsyncExitStack, suppress

from botmux.admin.api.router import Router
from botmux.admin.evaluation.dry_run import dry_replies
from botmux.admin.evaluation.promotion import cases_of, kept_cases, try_cases
from botmux.admin.publishing.admin_only import check_canary_kind, check_switch
from botmux.admin.publishing.canaries import abort, promote, roll_back
from botmux.admin.publishing.notes import described_releases
from botmux.errors import BotmuxError, InvalidRequestError
from botmux.messages import tr
from botmux.runtime.rpc.api import Api
from botmux.runtime.wiring.current import store_of
from botmux.v1 import rollout_pb2 as pb

_LISTED = 10


def _check(plan: pb.CanaryPlan, services: list[str], stable: str) -> None:
    if bool(plan.release) == bool(plan.service) or bool(plan.service) != bool(plan.address):
        raise InvalidRequestError(tr("a canary is either a release, or a service and its address"))
    if not 0 < plan.weight <= 1 or not 0 <= plan.max_disagreement <= 1:
        raise InvalidRequestError(tr("a canary's weight is above 0 and up to 1, and max_disagreement is from 0 to 1"))
    if plan.service and plan.service not in services:
        raise InvalidRequestError(tr("the service must be one of {services}", services=services))
    if plan.release == stable:
        raise BotmuxError(
            tr(
                "release {stable} is already the current one. Make another with: botmux build --candidate",
                stable=stable,
            )
        )


class _RolloutHandlers:
    def __init__(self, router: Router) -> None:
        self._router, self._rollout, self._canaries = router, router.rollout, router.stores.canaries

    async def list_releases(self, request: pb.ListReleasesRequest) -> pb.ListReleasesResponse:
        return pb.ListReleasesResponse(releases=await asyncio.to_thread(described_releases, self._rollout.store))

    async def use_release(self, request: pb.UseReleaseRequest) -> pb.UseReleaseResponse:
        expected = request.expected or self._rollout.store.current_id()
        await check_switch(self._rollout.store, expected, request.release)
        await self._rollout.prepare(request.release)
        await asyncio.to_thread(self._rollout.store.make_current, request.release, expected)
        await self._rollout.follow_release()
        return pb.UseReleaseResponse()

    async def start_canary(self, request: pb.StartCanaryRequest) -> pb.StartCanaryResponse:
        await self._rollout.follow_release()
        plan, stable = request.plan, self._router.traffic.stable
        _check(plan, ["router", *stable.bots], stable.release)
        await self._check_allowed(plan, stable.release)
        async with AsyncExitStack() as connections:
            deployment = await self._rollout.deployment_for(plan, connections)
            if plan.service == "router":
                await dry_replies(deployment, [("", {})])
            elif plan.service:
                await deployment.bots[plan.service].describe()
        if plan.release:  # However the canary ends, only a promotion makes its content live.
            store = self._rollout.store
            await asyncio.to_thread(store.withhold, store.named(plan.release).manifest.content)
        canary = await self._canaries.start(plan, stable.release, request.id)
        await self._rollout.follow_canary()
        return pb.StartCanaryResponse(canary=canary)

    async def list_canaries(self, request: pb.ListCanariesRequest) -> pb.ListCanariesResponse:
        return pb.ListCanariesResponse(canaries=await self._canaries.last(_LISTED))

    async def promote_canary(self, request: pb.PromoteCanaryRequest) -> pb.PromoteCanaryResponse:
        await self._rollout.follow_canary()
        seen, traffic = await self._canaries.named(request.id), self._router.traffic
        if seen.state != pb.CANARY_STATE_RUNNING or traffic.trial is None or traffic.trial.canary.id != seen.id:
            raise BotmuxError(tr("no canary is running."))
        deployment = traffic.trial.deployment
        await self._check_allowed(seen.plan, seen.stable_release)
        cases = await asyncio.to_thread(cases_of, self._router.folder)
        stable, edits = self._router.release(), self._router.assistant.loader.edits
        candidate = self._rollout.store.named(seen.plan.release) if seen.plan.release else stable
        kept = await kept_cases(self._router.stores.database, edits, stable, candidate)
        if not (cases or kept or request.allow_untested):
            raise BotmuxError(
                tr("the bot folder has no test cases in tests/. Add some, or go ahead without (--allow-untested).")
            )
        tried = await try_cases(cases, traffic.stable, deployment, kept)
        await self._rollout.follow_canary()  # The evidence or another release may have ended it meanwhile.
        reason = tried.summary if cases or kept else tr("it was not tested")
        if tried.passed:
            canary = await promote(self._canaries, store_of(self._router.folder), seen, reason)
            await self._rollout.follow_release()
        else:
            canary = await roll_back(self._canaries, seen, reason)
        await self._rollout.follow_canary()
        return pb.PromoteCanaryResponse(canary=canary, regressions=tried.regressions)

    async def abort_canary(self, request: pb.AbortCanaryRequest) -> pb.AbortCanaryResponse:
        with suppress(BotmuxError):  # A canary that cannot be loaded can still be ended.
            await self._rollout.follow_canary()
        check_canary_kind((seen := await self._canaries.named(request.id)).plan)
        canary = await abort(self._canaries, seen)
        await self._rollout.follow_canary()
        return pb.AbortCanaryResponse(canary=canary)

    async def _check_allowed(self, plan: pb.CanaryPlan, stable: str) -> None:
        check_canary_kind(plan)
        if plan.release:
            await check_switch(self._rollout.store, stable, plan.release)


def rollout_api(router: Router) -> Api:
    return Api(pb.DESCRIPTOR.services_by_name["RolloutService"], _RolloutHandlers(router), "admin")
