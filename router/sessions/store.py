"""What keeps sessions, with compare-and-set, and the replies that a retry may ask for."""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Protocol

from botmux.errors import UnavailableError
from botmux.messages import tr
from botmux.v1.session_pb2 import Session, StoredReply

# A router refuses a session of a higher format. A new field needs no new format, since protobuf keeps unknown fields.
SESSION_FORMAT = 1
# A session that a person has must outlast a weekend, or the bot would start talking again unasked.
HANDED_OFF_SECONDS = 7 * 86_400
# A user who gave up waiting may find the offer to take a message hours later.
_LEAVING_SECONDS = 86_400


@dataclass(frozen=True, slots=True)
class Loaded:
    session: Session
    version: int
    # What the request was answered before, if it is a repeat.
    reply: StoredReply | None = None

    @classmethod
    def empty(cls, version: int = 0) -> "Loaded":
        return cls(Session(format=SESSION_FORMAT), version)

    @classmethod
    def stored(cls, session: bytes, version: int, reply: bytes | None) -> "Loaded":
        loaded = cls(Session.FromString(session), version, StoredReply.FromString(reply) if reply else None)
        if loaded.session.format > SESSION_FORMAT:
            raise UnavailableError(tr("the session was written by a newer botmux"))
        return loaded


def lifetime(session: Session, now: float) -> float:
    held = HANDED_OFF_SECONDS if session.handoff_key else session.busy_until - now
    return max(session.lifetime_seconds, held, _LEAVING_SECONDS if session.leaving.turns_left else 0)


class SessionStore(Protocol):
    """Raises UnavailableError where the store is down."""

    async def load(self, session_id: str, request_id: str = "") -> Loaded:
        """The session and the request's reply, as of one moment. A session that is unknown or expired is empty."""

    async def save(self, session_id: str, session: Session, version: int, reply: StoredReply | None = None) -> bool:
        """Stores both as version + 1, or neither if someone else has stored or deleted it since that version."""

    async def delete(self, session_id: str) -> None:
        """With its replies."""

    async def erase_deleted(self, thorough: bool) -> bool:
        """As Database.erase_deleted."""

    def scan(self) -> AsyncIterator[tuple[str, Session, bool]]:
        """Every stored session, with its id and whether it is still live. It reads a page at a time."""

    async def secret(self, proposed: bytes) -> bytes:
        """The secret that the routers share. If the store has none, it keeps the proposed one."""

    async def sweep(self) -> None:
        """Deletes sessions that have expired, if the store does not do that by itself."""
