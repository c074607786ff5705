"""A session with a guessable id and no user_id may be shared by strangers, so it must hold nothing of theirs."""

import re

from botmux.errors import InvalidRequestError
from botmux.messages import tr
from botmux.router.policy.situation import Decision
from botmux.router.turn import Turn
from botmux.v1.router_pb2 import AskRequest, Handoff
from botmux.v1.session_pb2 import Session

_UUID = re.compile(r"[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12}", re.IGNORECASE)
# Hexadecimal, base 32 or base 62; or base 64, which has capitals amid its small letters. Digits alone are a counter.
_TOKEN = re.compile(
    r"(?![0-9]++(?![A-Za-z]))[0-9A-Za-z]{20,}|(?=[\w+/-]*[a-z])(?=[\w+/-]*\B[A-Z])[\w+/-]{21,}", re.ASCII
)
# Random text has more kinds of character than this. A counter that is padded to look like a UUID has not.
_FEW_CHARACTERS = 7


def is_guessable(session_id: str) -> bool:
    random = _UUID.search(session_id) or _TOKEN.search(session_id)
    return not random or len(set(random[0])) < _FEW_CHARACTERS


def check_may_share(turn: Turn, session: Session, decision: Decision) -> None:
    """Refuses to begin a task in a session that strangers may share.

    A task repeats its values to whoever writes next. With no API keys, every caller is an administrator anyway.
    """
    begins_task = (decision.bot == "task" or decision.proposal.awaiting) and not session.awaiting_bot
    if turn.is_exposed and turn.owner.caller and begins_task:
        raise InvalidRequestError(
            tr("a task needs a session that nobody can guess. Send a user_id, or a UUID as session_id")
        )


def own_part(handoff: Handoff, request: AskRequest) -> Handoff:
    """The hand-off as a shared session's client may see it, with only the last turn. Staff still get all of it."""
    lines = handoff.transcript
    last = max((number for number, line in enumerate(lines) if line.speaker == "user"), default=len(lines))
    return Handoff(reason=handoff.reason, transcript=lines[last:], slots=request.known_slots)
