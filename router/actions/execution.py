"""Carries out a winning proposal's action: recorded first, and never again once it is done."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from botmux.errors import BotmuxError, UnavailableError
from botmux.messages import tr
from botmux.router.actions.ledger import Entry, Ledger, Status
from botmux.runtime.bots import Bot
from botmux.runtime.telemetry import metrics
from botmux.v1.bot_pb2 import (
    ACTION_STATUS_FAILED,
    ACTION_STATUS_REJECTED,
    ACTION_STATUS_UNKNOWN,
    Action,
    CommitRequest,
    ProposeResponse,
)
from botmux.v1.session_pb2 import Session

_MAX_SECONDS = 60
# Added to an action's time-out, for the call to the bot and the ledger's writes before and after it.
MARGIN_SECONDS = 4
_RECORD_SECONDS = 2
_STATUSES: dict[int, Status] = {
    ACTION_STATUS_REJECTED: "rejected",
    ACTION_STATUS_FAILED: "failed",
    ACTION_STATUS_UNKNOWN: "unknown",
}
_log = logging.getLogger(__name__)


def time_allowed(action: Action) -> float:
    return (action.timeout_seconds if 0 < action.timeout_seconds < _MAX_SECONDS else _MAX_SECONDS) + MARGIN_SECONDS


@asynccontextmanager
async def in_time() -> AsyncIterator[None]:
    """Limits how long a user waits for a write to the database. Raises UnavailableError past that."""
    try:
        async with asyncio.timeout(_RECORD_SECONDS):
            yield
    except TimeoutError:
        raise UnavailableError(tr("the database did not answer in time")) from None


async def begin(ledger: Ledger, entry: Entry, claimed: Session) -> bytes | None:
    async with in_time():
        return await ledger.begin(entry, claimed)


async def record_outcome(ledger: Ledger, entry: Entry, status: Status, detail: str, result: bytes = b"") -> None:
    """Records an action's outcome.

    If the database is down, the entry stays unknown until it is back, and the user is still told what happened.
    """
    metrics.ACTIONS.labels(status).inc()
    if status in ("failed", "unknown"):
        _log.warning("%s %s: %s. botmux actions has the cause.", entry.name, entry.key, status)
    with suppress(UnavailableError, TimeoutError):
        async with asyncio.timeout(_RECORD_SECONDS):
            await ledger.finish(entry.key, status, detail, result)


async def commit(
    name: str, bot: Bot, proposal: ProposeResponse, session_id: str, ledger: Ledger, claimed: Session
) -> ProposeResponse:
    """Calls the bot's Commit, and returns the reply that replaces the proposal.

    Raises UnavailableError only if the bot was not called.
    """
    action = proposal.action
    entry = Entry(action.key, session_id, name, action.name, proposal.slots)
    # The claim on the session runs out at a fixed time, however long the ledger takes.
    deadline = asyncio.get_running_loop().time() + time_allowed(action) - 1
    if (earlier := await begin(ledger, entry, claimed)) is not None:
        return ProposeResponse.FromString(earlier)
    request = CommitRequest(action=action, idempotency_key=action.key, state=proposal.state, session_id=session_id)
    try:
        async with asyncio.timeout_at(deadline):
            response = await bot.commit(request)
    except Exception as error:  # Whatever went wrong, it may have gone wrong after the backend was called.
        if not isinstance(error, BotmuxError | TimeoutError):
            _log.exception("%s failed to commit", name)
        await record_outcome(ledger, entry, "unknown", f"the bot gave no result: {error!r}")
        return proposal
    status = _STATUSES.get(response.status, "done")
    await record_outcome(ledger, entry, status, response.detail, response.result.SerializeToString())
    return response.result
