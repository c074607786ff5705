"""Keyed hashes of ids, for the database. A plain hash of a phone number is undone by trying them all.

The key is kept in the session store, so that a copy of the database does not come with it.
"""

import hashlib
import os

from botmux.router.sessions.store import SessionStore
from botmux.runtime.stores.database import Database

# The tables that name an end user. Each has an index for this condition, which a query must repeat to use it.
USER_TABLES = ("turns", "feedback", "actions", "handoffs", "handoff_messages", "handoff_events")
HAS_USER = "end_user > ''"
# A plain hash is hexadecimal, and so sorts before every keyed one.
_KEYED, _PLAIN = "k", f"{HAS_USER} AND end_user < 'g'"
_SUPERSEDED_FEEDBACK = (
    f"DELETE FROM feedback WHERE {HAS_USER} AND end_user = $1 AND EXISTS (SELECT 1 FROM feedback AS later"
    " WHERE later.session_id = feedback.session_id AND later.turn_id = feedback.turn_id AND later.end_user = $2)"
)
_USERS_AT_ONCE = 100


class Pseudonyms:
    def __init__(self, sessions: SessionStore) -> None:
        self._sessions, self._key = sessions, b""

    async def share_key(self) -> None:
        """Takes the store's key. A store that has lost its data gets this router's back."""
        self._key = await self._sessions.secret(self._key or os.urandom(32))

    async def of(self, text: str) -> str:
        if text and not self._key:
            await self.share_key()
        return text and _KEYED + hashlib.blake2b(text.encode(), key=self._key, digest_size=12).hexdigest()

    async def replace_plain_hashes(self, database: Database) -> None:
        """In the rows that an earlier botmux wrote, before an upgrade or during it."""
        for table in USER_TABLES:
            some = f"SELECT DISTINCT end_user FROM {table} WHERE {_PLAIN} LIMIT {_USERS_AT_ONCE}"
            while rows := await database.run(some):
                pairs = [(plain, await self.of(plain)) for (plain,) in rows]
                async with database.transaction("log") as sql:
                    if table == "feedback":
                        await sql.run_many(_SUPERSEDED_FEEDBACK, pairs)
                    await sql.run_many(f"UPDATE {table} SET end_user = $2 WHERE {HAS_USER} AND end_user = $1", pairs)
