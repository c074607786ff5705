"""The questions that got no good answer, by wording."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from botmux.admin.learning.history import Asker, Exchange, LoggedAnswer
from botmux.admin.learning.replays import Replay
from botmux.runtime.slices import in_slices
from botmux.v1.answer_pb2 import OUTCOME_CLARIFY, OUTCOME_DECLINED

# These bots vary the text of one answer.
_VARYING = ("chitchat", "task")
_UNANSWERED: dict[int, str] = {OUTCOME_DECLINED: "declined", OUTCOME_CLARIFY: "unresolved"}


def askers(exchanges: Iterable[Exchange]) -> set[Asker]:
    return {exchange.asker for exchange in exchanges}


def kind_of(exchange: Exchange) -> str:
    """The field of Gap that counts this kind of failure. Empty for a success."""
    if exchange.disliked:
        return "disliked"
    if exchange.picked:
        return ""
    return _UNANSWERED.get(exchange.outcome, "")


@dataclass(frozen=True, slots=True)
class Failure:
    """One wording that the live content still fails on."""

    # Newest first.
    exchanges: Sequence[Exchange]
    replay: Replay


async def failed_wordings(
    exchanges: Iterable[Exchange], settled: Mapping[str, float], dismissed: bool = False
) -> list[list[Exchange]]:
    """The failed exchanges of each wording: the most asked first, and of those the latest.

    With `dismissed`, just those that are otherwise left out for that reason.
    """
    found: defaultdict[str, list[Exchange]] = defaultdict(list)
    asked_by: defaultdict[str, set[Asker]] = defaultdict(set)
    async for exchange in in_slices(exchanges):
        until = settled.get(exchange.question.id, -math.inf)
        if kind_of(exchange) and (until == math.inf if dismissed else exchange.at > until):
            found[exchange.question.id].append(exchange)
            asked_by[exchange.question.id].add(exchange.asker)
    return [found[one] for one in sorted(found, key=lambda one: -len(asked_by[one]))]


def _is_given_again(disliked: LoggedAnswer | None, live: LoggedAnswer) -> bool:
    if disliked is None or (disliked.bot, disliked.id) != (live.bot, live.id):
        return False
    return live.bot in _VARYING or disliked.is_logged_form_of(live.text)


def still_failing(exchanges: Sequence[Exchange], replay: Replay) -> Failure | None:
    """None if the question now gets an answer, and not the one that was disliked."""
    if live := replay.answer:
        again = {answer: _is_given_again(answer, live) for answer in {exchange.answer for exchange in exchanges}}
        exchanges = [exchange for exchange in exchanges if again[exchange.answer]]
    return Failure(exchanges, replay) if exchanges else None
