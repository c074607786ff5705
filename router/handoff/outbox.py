"""The messages that go to a user outside a turn: an agent's replies, and notices of who has the conversation."""

from contextlib import suppress

from botmux.errors import InvalidRequestError, UnavailableError
from botmux.messages import tr
from botmux.router.handoff.records import MESSAGE_COLUMNS, message_of
from botmux.router.sessions.guessable import is_guessable
from botmux.router.sessions.owner import Owner
from botmux.router.stores import Stores
from botmux.v1.router_pb2 import MESSAGE_KIND_USER, HandoffMessage

MAX_WAIT_SECONDS = 60
_PAGE = 100
_SELECT = (
    f"SELECT {MESSAGE_COLUMNS} FROM handoff_messages WHERE session_id = $1 AND number > $2"
    f" AND caller = $3 AND end_user = $4 AND kind != {MESSAGE_KIND_USER} ORDER BY number LIMIT {_PAGE}"
)


def can_receive(session_id: str, owner: Owner) -> bool:
    """False if a stranger could read the messages: the session has no user, and its id can be guessed.

    With no API keys, every caller is an administrator anyway.
    """
    return bool(owner.user) or not owner.caller or not is_guessable(session_id)


def check_wait(seconds: float) -> None:
    if not 0 <= seconds <= MAX_WAIT_SECONDS:
        raise InvalidRequestError(tr("wait_seconds must be from 0 to {limit}", limit=MAX_WAIT_SECONDS))


async def receive(
    stores: Stores, session_id: str, owner: Owner, after: int = 0, wait_seconds: float = 0
) -> list[HandoffMessage]:
    """The owner's messages whose numbers are above `after`, oldest first. With none, it waits for the first.

    Passing the last number back as `after` gives each message once and in order, from any router. Waiting costs no
    query. It raises UnavailableError when the router stops.
    """
    if not can_receive(session_id, owner):
        raise InvalidRequestError(
            tr("receiving needs a session that nobody can guess. Send a user_id, or a UUID as session_id")
        )
    # This check only gives a clear error. Messages outlast their session, so it is the query's filter on the owner that
    # keeps strangers out.
    with suppress(UnavailableError):
        owner.check((await stores.sessions.load(session_id)).session)
    user = await stores.pseudonyms.of(owner.user)

    async def look() -> list[HandoffMessage]:
        return list(map(message_of, await stores.database.run(_SELECT, session_id, after, owner.caller, user)))

    return await stores.handoffs.watch.until(session_id, look, wait_seconds)
