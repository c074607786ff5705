"""Keeps the summaries up with the log: in the background, and briefly before a page is shown."""

import asyncio
import time

from botmux.admin.reports.summaries.audit import Audit
from botmux.admin.reports.summaries.recount import recount_some
from botmux.router.stores import Stores

PATIENCE_SECONDS = 0.2
# Background work rests this many times as long as it has run, so that turns come first.
_REST = 2
# Audits are this many times their own length apart, and at least a minute.
_AUDIT_REST, _AUDIT_SECONDS = 200, 60


class Summariser:
    """Any number of routers may run one."""

    def __init__(self, stores: Stores) -> None:
        self._stores, self._audit = stores, Audit(stores.database)
        # Until the first audit is over, the log may hold any number of turns that nobody has counted.
        self._is_audited = False
        self._stepping = asyncio.Lock()

    async def keep_up(self) -> None:
        self._audit_again_if(
            time.monotonic() - self._audit.stepped_at > max(_AUDIT_REST * self._audit.seconds, _AUDIT_SECONDS)
        )
        started = time.monotonic()
        while await self._step(auditing=True):
            await asyncio.sleep(_REST * (time.monotonic() - started))
            started = time.monotonic()

    async def catch_up(self) -> bool:
        """Whether every turn so far is counted. What is left after a short wait goes on in the background."""
        await self._stores.log.flush()
        deadline = time.monotonic() + PATIENCE_SECONDS
        auditing = self._audit_again_if(self._audit.seconds < PATIENCE_SECONDS / 4) or not self._is_audited
        while await self._step(auditing):
            if time.monotonic() > deadline:
                return False
        return True

    def _audit_again_if(self, is_due: bool) -> bool:
        if is_due := is_due and self._audit.is_over:
            self._audit, self._is_audited = Audit(self._stores.database), True
        return is_due

    async def _step(self, auditing: bool) -> bool:
        """Whether there may be more to do."""
        async with self._stepping:
            if await recount_some(self._stores.database):
                return True
            if not auditing or self._audit.is_over:
                return False
            await self._audit.step()
            return True
