"""The questions that got no good answer, by wording."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from botmux.admin.learning.history import Answer, Asker, Exchange
from botmux.admin.learning.slices import in_slices
from botmux.admin.learning.trials import Trial
from botmux.v1.answer_pb2 import OUTCOME_CLARIFY, OUTCOME_DECLINED

# These word one answer in several ways.
_VARYING = ("chitchat", "task")
_UNANSWERED: dict[int, str] = {OUTCOME_DECLINED: "declined", OUTCOME_CLARIFY: "unresolved"}


def askers(exchanges: Iterable[Exchange]) -> set[Asker]:
    return {exchange.asker for exchange in exchanges}


def kind_of(exchange: Exchange) -> str:
    """The field of Gap that counts it. Empty if the user got what they came for."""
    if exchange.disliked:
        return "disliked"
    if exchange.picked:
        return ""
    return _UNANSWERED.get(exchange.outcome, "")


@dataclass(frozen=True, slots=True)
class Failure:
    """One wording that today's content still fails on."""

    # Newest first.
    exchanges: Sequence[Exchange]
    trial: Trial


async def failed_wordings(exchanges: Iterable[Exchange], settled: Mapping[str, float]) -> list[list[Exchange]]:
    """The failed exchanges of each wording: the most asked first, and of those the latest."""
    found: defaultdict[str, list[Exchange]] = defaultdict(list)
    asked_by: defaultdict[str, set[Asker]] = defaultdict(set)
    async for exchange in in_slices(exchanges):
        if kind_of(exchange) and exchange.at > settled.get(exchange.question.id, -math.inf):
            found[exchange.question.id].append(exchange)
            asked_by[exchange.question.id].add(exchange.asker)
    return [found[one] for one in sorted(found, key=lambda one: -len(asked_by[one]))]


def _is_given_again(disliked: Answer | None, today: Answer) -> bool:
    if disliked is None or (disliked.bot, disliked.id) != (today.bot, today.id):
        return False
    return today.bot in _VARYING or disliked.is_logged_form_of(today.text)


def still_failing(exchanges: Sequence[Exchange], trial: Trial) -> Failure | None:
    """None if the question now gets an answer, and not the one that was disliked."""
    if today := trial.answer:
        again = {answer: _is_given_again(answer, today) for answer in {exchange.answer for exchange in exchanges}}
        exchanges = [exchange for exchange in exchanges if again[exchange.answer]]
    return Failure(exchanges, trial) if exchanges else None
