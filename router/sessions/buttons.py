"""Keeps the Yes or No button of an earlier reply from answering the question that is open now."""

from dataclasses import replace

from botmux.content.settings.bot import Settings
from botmux.language.folding import fold
from botmux.language.lexicon.yes_no import yes_or_no
from botmux.router.policy.situation import Decision, said
from botmux.router.turn import Turn
from botmux.v1.answer_pb2 import OUTCOME_PROMPTED
from botmux.v1.session_pb2 import Session


def is_old_button(turn: Turn, session: Session) -> bool:
    return bool(turn.request.reply_to and session.awaiting) and turn.request.reply_to not in session.asked_in


def refuse_old_button(turn: Turn, session: Session, settings: Settings) -> Decision | None:
    """Refuses a yes or no from an earlier reply's button.

    The open question is then repeated, as after any digression.
    """
    text = turn.request.text
    if not is_old_button(turn, session) or session.handoff_key or not yes_or_no(fold(text)):
        return None
    return replace(said(OUTCOME_PROMPTED, settings.replies.old_button, session.language), heard=text)
