"""Where there are no buttons, a reply's suggestions become a numbered list, and a number picks one."""

from collections.abc import Sequence

from botmux.content.settings.base import worded
from botmux.content.settings.replies import Replies
from botmux.language.folding import fold
from botmux.language.lexicon.yes_no import yes_or_no
from botmux.language.values.ordinals import picked_position
from botmux.v1.answer_pb2 import OUTCOME_CLARIFY, OUTCOME_PROMPTED
from botmux.v1.router_pb2 import AskResponse
from botmux.v1.session_pb2 import Session


def _has_own_list(reply: AskResponse) -> bool:
    """Whether the text lists the suggestions already.

    The router or the task that wrote the list then reads the number.
    """
    return reply.outcome == OUTCOME_CLARIFY or f"\n1. {reply.suggestions[0]}" in reply.text


def _unlisted(reply: AskResponse, session: Session) -> Sequence[str]:
    choices = reply.suggestions
    if not choices or _has_own_list(reply) or all(yes_or_no(fold(choice)) for choice in choices):
        return ()
    # While a task waits, a number may be its answer, so only its own choices are listed.
    return () if session.awaiting and (reply.outcome != OUTCOME_PROMPTED or len(choices) == 1) else choices


def _are_numbers(choices: Sequence[str]) -> bool:
    """Among 2 kg, 5 kg and 10 kg, "2" must not mean the second."""
    return any(choice[:1].isdecimal() or picked_position(fold(choice), len(choices)) is not None for choice in choices)


def numbered(reply: AskResponse, session: Session, replies: Replies) -> str:
    """The reply's text, with the suggestions that it does not list itself."""
    if not (choices := _unlisted(reply, session)):
        return reply.text
    if _are_numbers(choices):
        return "\n".join([reply.text, *(f"- {choice}" for choice in choices)])
    lines = (f"{number}. {choice}" for number, choice in enumerate(choices, 1))
    return "\n".join([reply.text, "", worded(replies.pick_number, reply.language), *lines])


def meant(text: str, last: AskResponse, session: Session) -> str:
    """The suggestion of the last reply that a number stands for. Any other message is left as it is."""
    choices = _unlisted(last, session)
    if choices and not _are_numbers(choices) and (place := picked_position(fold(text), len(choices))) is not None:
        return choices[place]
    # Markdown numbers a list by itself, and so shows the closing "0. None of these" as the next number.
    if last.outcome == OUTCOME_CLARIFY and (at := _place_of_none(last)) and fold(text).strip() == str(at):
        return "0"
    return text


def _place_of_none(reply: AskResponse) -> int:
    return next((place for place, label in enumerate(reply.suggestions, 1) if f"\n0. {label}" in reply.text), 0)
