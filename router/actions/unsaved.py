"""Sessions whose action has run, but whose store would not take the outcome, as when the disk has filled.

The user has been told the outcome, so it is kept in memory until it is stored. Otherwise their next turn would find
the session as it was claimed, say that the outcome is unknown, and offer to call again.
"""

from contextlib import suppress
from copy import copy

from botmux.errors import UnavailableError
from botmux.router.sessions.store import Loaded, SessionStore


class UnsavedSessions:
    def __init__(self, store: SessionStore) -> None:
        self._store = store
        # Each has the version that it is to replace. A store that is down lets no new action begin, which bounds this.
        self._waiting: dict[str, Loaded] = {}

    async def save(self, session_id: str, outcome: Loaded) -> None:
        """Now if possible, and else later."""
        self._waiting[session_id] = outcome
        with suppress(UnavailableError):
            await self._write(session_id, outcome)

    async def still_waiting(self, session_id: str, request_id: str) -> Loaded | None:
        """The session, if another try does not store it either."""
        if outcome := self._waiting.get(session_id):
            try:
                await self._write(session_id, outcome)
            except UnavailableError:
                is_repeat = request_id and outcome.reply and outcome.reply.request_id == request_id
                return Loaded(copy(outcome.session), outcome.version, outcome.reply if is_repeat else None)
        return None

    async def flush(self) -> None:
        for session_id, outcome in list(self._waiting.items()):
            await self._write(session_id, outcome)

    async def _write(self, session_id: str, outcome: Loaded) -> None:
        await self._store.save(session_id, outcome.session, outcome.version, outcome.reply)
        if self._waiting.get(session_id) is outcome:
            del self._waiting[session_id]
