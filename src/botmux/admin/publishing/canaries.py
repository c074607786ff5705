"""Ends a canary at an operator's word."""

import asyncio

from botmux.errors import BotmuxError
from botmux.messages import tr
from botmux.router.canary.records import Canaries
from botmux.runtime.release.store import ReleaseStore
from botmux.v1 import rollout_pb2 as pb


def _moved(seen: pb.Canary, moved: pb.Canary | None) -> pb.Canary:
    if moved is None:
        raise BotmuxError(tr("canary {id} ended meanwhile. See: botmux canary show", id=seen.id))
    return moved


async def promote(canaries: Canaries, store: ReleaseStore | None, seen: pb.Canary, reason: str) -> pb.Canary:
    """Switching the release is what counts: if the database then misses it, any router puts the record right."""

    async def switch() -> None:
        if store and seen.plan.release:
            await asyncio.to_thread(store.make_current, seen.plan.release, seen.stable_release)

    return _moved(seen, await canaries.move(seen, pb.CANARY_STATE_PROMOTED, reason, switch))


async def roll_back(canaries: Canaries, seen: pb.Canary, reason: str) -> pb.Canary:
    return _moved(seen, await canaries.move(seen, pb.CANARY_STATE_ROLLED_BACK, reason))


async def abort(canaries: Canaries, seen: pb.Canary) -> pb.Canary:
    if seen.state == pb.CANARY_STATE_RUNNING:
        return _moved(seen, await canaries.move(seen, pb.CANARY_STATE_ABORTED, tr("an operator ended it")))
    return _moved(seen, await canaries.move(seen, pb.CANARY_STATE_FINISHED, seen.reason))
