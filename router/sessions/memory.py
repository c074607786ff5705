"""What a session keeps of a turn."""

from collections.abc import Iterable

from botmux.language.folding import fold
from botmux.language.lexicon.yes_no import yes_or_no
from botmux.router.policy.choices import SMALL_TALK
from botmux.router.policy.situation import Decision
from botmux.v1.answer_pb2 import OUTCOME_ANSWERED, OUTCOME_CLARIFY, OUTCOME_DECLINED
from botmux.v1.router_pb2 import AskRequest
from botmux.v1.session_pb2 import LeftMessage, Session

TRANSCRIPT_LINES = 60
# What a user says while they wait for a person is kept beside the lines that led to the hand-off.
LINES_AFTER_HANDOFF = 140
_LINE_LENGTH = 2000
_PAST_VALUES = 64
_VALUE_LENGTH = 256
# After this many other answers in a row, the open question is no longer repeated. Its task stays open.
MAX_REMINDERS = 3
# After this many turns on other matters, a phone number is no longer taken for a message to staff.
TURNS_TO_LEAVE_MESSAGE = 5


def _remember_values(session: Session, values: Iterable[str]) -> None:
    new = [value[:_VALUE_LENGTH] for value in values if value[:_VALUE_LENGTH] not in session.past_values]
    session.past_values.extend(value for value in new if value and not yes_or_no(fold(value)))
    del session.past_values[:-_PAST_VALUES]


def remember_options(session: Session, request: AskRequest) -> None:
    if request.time_zone:
        session.time_zone = request.time_zone
    _remember_values(session, request.known_slots.values())
    for name, value in request.known_slots.items():
        if value:
            session.known_slots[name] = value
        else:
            session.known_slots.pop(name, None)


def remember_line(session: Session, speaker: str, text: str, now: float) -> None:
    lines = session.transcript
    kept = session.handoff_lines = (session.handoff_lines or len(lines)) if session.handoff_key else 0
    lines.add(speaker=speaker, text=text[:_LINE_LENGTH], time=int(now))
    if len(lines) > kept + (later := LINES_AFTER_HANDOFF if kept else TRANSCRIPT_LINES):
        del lines[kept:-later]


def remember_decision(session: Session, decision: Decision) -> str:
    """Only the winner's state is kept. Returns the question to repeat after the reply, if there is one."""
    bot, proposal = decision.bot, decision.proposal
    session.language = decision.language
    failed = not bot and proposal.outcome in (OUTCOME_DECLINED, OUTCOME_CLARIFY)
    session.failures = session.failures + 1 if failed else 0
    if bot != SMALL_TALK:
        answered = proposal.candidates[:1] if proposal.outcome == OUTCOME_ANSWERED and decision.question else ()
        session.last_question = decision.question[-_LINE_LENGTH:] if answered else ""
        session.last_id = answered[0].id if answered else ""
    if session.choices or decision.choices:
        del session.choices[:]
        session.choices.extend(decision.choices)
    if proposal.slots:
        _remember_values(session, proposal.slots.values())
    if bot:
        session.last_bot = bot
        session.subject = proposal.subject or session.subject
        if proposal.state:
            session.states[bot] = proposal.state
        else:
            session.states.pop(bot, None)
    if bot and (proposal.awaiting or session.awaiting_bot == bot):
        stop_waiting(session)
        if proposal.awaiting:
            session.awaiting_bot, session.awaiting = bot, proposal.awaiting
            session.task = proposal.candidates[0].id if proposal.candidates else ""
            session.slots.update(proposal.slots)
            # An answer that stands before the question is a digression too: thanks may be meant for it.
            session.digressions = int(bool(decision.preface))
        return ""
    if not session.awaiting:
        return ""
    session.digressions += 1
    session.unprompted = bool(decision.choices) or session.digressions > MAX_REMINDERS
    return "" if session.unprompted else session.awaiting


def set_task_aside(session: Session) -> None:
    """An open task stays open, but its question is not put again."""
    session.unprompted, session.digressions = True, MAX_REMINDERS


def await_message(session: Session, handoff_key: str) -> None:
    session.leaving.CopyFrom(LeftMessage(key=handoff_key, turns_left=TURNS_TO_LEAVE_MESSAGE))
    set_task_aside(session)


def stop_waiting(session: Session) -> None:
    for name in ("awaiting_bot", "awaiting", "task", "slots", "digressions", "unprompted", "asked_in"):
        session.ClearField(name)
