"""Deletes all that a session or a user left, from both stores and from their files."""

import asyncio
import time

from botmux.messages import tr
from botmux.router.log.turns import ConversationLog
from botmux.router.sessions.owner import Owner
from botmux.router.sessions.store import SessionStore
from botmux.runtime.lane import Lane
from botmux.runtime.stores.database import Database

# After deleted data is erased from the files, the next erasure waits this many times as long as that took, so that a
# stream of requests cannot keep a store busy.
_REST = 4
_LONGEST_REST_SECONDS = 5


class Forgetting:
    """Each method returns whether the deleted data is also gone from the stores' files.

    Only a request by staff may block other writers to achieve that.
    """

    def __init__(self, sessions: SessionStore, database: Database, log: ConversationLog) -> None:
        self._sessions, self._database, self._log = sessions, database, log
        self._searching, self._erasing = Lane(tr("requests to forget")), Lane(tr("requests to forget"))
        # The requests so far, how many of them the last erasure covered, and its result.
        self._requests, self._covered, self._cleared = 0, 0, True
        self._rested_at = 0.0

    async def session(self, session_id: str, owner: Owner | None) -> bool:
        """With no owner, it forgets the session whoever owns it."""
        if owner:
            owner.check((await self._sessions.load(session_id)).session)
        await self._log.forget_session(session_id, owner)
        await self._sessions.delete(session_id)
        return await self._erase(thorough=owner is None)

    async def user(self, user_id: str, caller: str | None) -> bool:
        """With no caller, under every API key."""
        async with self._searching:
            callers, session_ids = await self._log.callers() if caller is None else {caller}, []
            async for session_id, session, _ in self._sessions.scan():
                if caller in (None, session.caller) and session.user == Owner.of(session.caller, user_id).user:
                    callers.add(session.caller)
                    session_ids.append(session_id)
            for name in callers:
                await self._log.forget_user(Owner.of(name, user_id))
            for session_id in session_ids:
                await self._sessions.delete(session_id)
        return await self._erase(thorough=caller is None)

    async def _erase(self, thorough: bool) -> bool:
        """One erasure serves all the requests that waited for it."""
        self._requests = mine = self._requests + 1
        async with self._erasing:
            if thorough or self._covered < mine:
                await asyncio.sleep(self._rested_at - time.monotonic())
                requests, started = self._requests, time.monotonic()
                stores = self._database, self._sessions
                self._cleared = all([await store.erase_deleted(thorough) for store in stores])
                now = time.monotonic()
                self._covered, self._rested_at = requests, now + min(_REST * (now - started), _LONGEST_REST_SECONDS)
            return self._cleared
