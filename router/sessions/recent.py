"""The recent turns that the judge and the fallback bot are shown."""

from collections.abc import Callable, Iterable
from functools import partial

from botmux.router.log.masking import masked
from botmux.router.log.slot_values import SlotValues
from botmux.router.policy.situation import Decision
from botmux.v1.answer_pb2 import OUTCOME_HANDOFF
from botmux.v1.bot_pb2 import PastTurn
from botmux.v1.session_pb2 import Session

_TURNS, _CHARACTERS = 3, 500


def masking(session: Session, given: Iterable[str] = ()) -> Callable[[str], str]:
    """Masks as the log does, with every value that the session's slots have had, and those `given` by this turn."""
    values = (*session.past_values, *session.slots.values(), *session.known_slots.values(), *given)
    return partial(masked, values=SlotValues(value for value in values if len(value) > 1))


def remember_turn(session: Session, before: Session, decision: Decision) -> None:
    """A task's turns and a person's are left out whole: a backend's data, or a date in words, has no form to mask."""
    proposal = decision.proposal
    in_task = decision.bot == "task" or before.awaiting_bot == "task" or proposal.slots or before.slots
    if not in_task and not before.HasField("leaving") and proposal.outcome != OUTCOME_HANDOFF:
        # Masked before it is cut, since half of a number is no longer recognised.
        message, reply = (masked(text[: 4 * _CHARACTERS])[:_CHARACTERS] for text in (decision.heard, decision.text))
        session.recent.add(message=message, reply=reply)
        del session.recent[:-_TURNS]


def recent_turns(session: Session) -> list[PastTurn]:
    """Masked again, since a later turn may have shown that a word was a slot's value."""
    mask = masking(session)
    return [PastTurn(message=mask(turn.message), reply=mask(turn.reply)) for turn in session.recent]
