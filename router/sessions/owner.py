"""Whose a session is."""

import hashlib
from dataclasses import dataclass

from botmux.errors import ForbiddenError
from botmux.messages import tr
from botmux.v1.session_pb2 import Session


@dataclass(frozen=True, slots=True)
class Owner:
    # The name of the API key.
    caller: str = ""
    # A hash of the end user's id, which is often a phone number or an address, and so is never stored. The
    # database holds only a keyed hash of this one.
    user: str = ""

    @classmethod
    def of(cls, caller: str, user_id: str) -> "Owner":
        return cls(caller, user_id and hashlib.blake2b(f"{caller}\0{user_id}".encode(), digest_size=12).hexdigest())

    def check(self, session: Session) -> None:
        """A session that is new or has expired is anyone's."""
        if session.lifetime_seconds and (session.caller, session.user) != (self.caller, self.user):
            raise ForbiddenError(tr("this session belongs to another API key or user_id"))
