"""Gives a session back to the assistant.

In the inbox, the hand-off's row says whether it has ended, and the session follows: at once if it can be stored, and
else on the user's next turn.
"""

from botmux.router.handoff.tables import Ending, Record
from botmux.router.sessions.memory import await_message, remember_line, set_task_aside, stop_waiting
from botmux.router.stores import Stores
from botmux.v1.router_pb2 import MESSAGE_KIND_REPLY, MESSAGE_KIND_USER
from botmux.v1.session_pb2 import Session

_SPEAKERS = {MESSAGE_KIND_USER: "user", MESSAGE_KIND_REPLY: "agent"}


async def resume(stores: Stores, session: Session, ending: Ending) -> None:
    """Changes the session, and does not store it.

    Unless the agent closed the conversation, an open task stays open. It is not pressed on the user: the person may
    have dealt with it.
    """
    key = session.handoff_key
    if session.in_inbox and (messages := await stores.handoffs.messages(key)):
        # The session has only the user's side, and whoever takes a later hand-off should read both.
        del session.transcript[session.handoff_lines or len(session.transcript) :]
        for message in (one.message for one in messages):
            remember_line(session, _SPEAKERS.get(message.kind, "bot"), message.text, message.time)
    if ending == "closed":
        session.states.pop(session.awaiting_bot, None)
        stop_waiting(session)
    if ending in ("nobody_came", "after_hours", "message_only"):
        await_message(session, key)
    set_task_aside(session)
    session.handoff_key, session.busy_until, session.handoff_lines, session.in_inbox = "", 0, 0, False


async def hand_back(stores: Stores, ended: Record) -> None:
    """Gives the session of an ended hand-off back to the assistant.

    If a turn wins the race to store the session, that turn or the next sees the ending and does this itself.
    """
    loaded = await stores.sessions.load(ended.session_id)
    if ended.ending and loaded.session.handoff_key == ended.key:
        await resume(stores, loaded.session, ended.ending)
        await stores.sessions.save(ended.session_id, loaded.session, loaded.version)
