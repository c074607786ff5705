"""Suggests edits from users' picks and thumbs."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from botmux.admin.learning.failures import askers
from botmux.admin.learning.faq import shown_for, summary
from botmux.admin.learning.history import Exchange, LoggedAnswer
from botmux.admin.learning.user_questions import short_id
from botmux.content.editing.entries import question_key
from botmux.content.editing.merged_entries import MergedEntries
from botmux.runtime.slices import in_slices
from botmux.v1.learning_pb2 import (
    SUGGESTION_KIND_ADD_QUESTION,
    SUGGESTION_KIND_REMOVE_QUESTION,
    SUGGESTION_KIND_REVISE_ANSWER,
    Suggestion,
    SuggestionKind,
)

# Above this confidence, a thumb down is blamed on the answer's text, and a thumb up adds no paraphrase.
SURE = 0.9


@dataclass
class _Votes:
    """The votes on one entry as the answer to one wording. Each list is newest first."""

    picked: list[Exchange] = field(default_factory=list)
    liked: list[Exchange] = field(default_factory=list)
    disliked: list[Exchange] = field(default_factory=list)


class _Tally:
    def __init__(self, faq: MergedEntries, settled: Mapping[str, float]) -> None:
        self._faq, self._settled = faq, settled
        # By the entry's id, and then the question's.
        self.votes: defaultdict[str, defaultdict[str, _Votes]] = defaultdict(lambda: defaultdict(_Votes))
        # By the question's id, and then the bot and the id of what was picked or liked.
        self._favoured: defaultdict[str, dict[tuple[str, str], list[Exchange]]] = defaultdict(dict)
        self._current: dict[LoggedAnswer, bool] = {}

    def count(self, exchange: Exchange) -> None:
        question, answer = exchange.question.id, exchange.answer
        if answer and exchange.liked:
            self._favoured[question].setdefault((answer.bot, answer.id), []).append(exchange)
        if exchange.picked:
            self._favoured[question].setdefault(exchange.picked, []).append(exchange)
            bot, entry = exchange.picked
            if bot == "faq" and entry in self._faq.entries:
                self.votes[entry][question].picked.append(exchange)
        if answer and answer.bot == "faq" and answer.id in self._faq.entries:
            if exchange.liked:
                self.votes[answer.id][question].liked.append(exchange)
            elif exchange.disliked and self._is_current(answer):
                self.votes[answer.id][question].disliked.append(exchange)

    async def suggestions(self, entry: str) -> list[Suggestion]:
        found: list[Suggestion | None] = []
        liked = [exchange for votes in self.votes[entry].values() for exchange in votes.liked]
        disliked = [exchange for votes in self.votes[entry].values() for exchange in votes.disliked]
        serves_others = len(askers(liked)) > len(askers(disliked))
        blame_the_answer: list[Exchange] = []
        async for question, votes in in_slices(self.votes[entry].items()):
            wording = (votes.picked or votes.liked or votes.disliked)[0].question
            elsewhere = [
                one for what, some in self._favoured[question].items() if what != ("faq", entry) for one in some
            ]
            owners = [owner.id for owner in self._faq.with_question(wording.text)]
            if not owners:
                unsure = [exchange for exchange in votes.liked if exchange.confidence < SURE]
                against = votes.disliked + elsewhere
                found.append(self._weigh(SUGGESTION_KIND_ADD_QUESTION, entry, votes.picked + unsure, against))
            if entry in owners and (elsewhere or serves_others) and self._can_spare(entry, wording.text):
                found.append(self._weigh(SUGGESTION_KIND_REMOVE_QUESTION, entry, votes.disliked, votes.liked))
            else:
                blame_the_answer += [
                    exchange
                    for exchange in votes.disliked
                    if exchange.picked == ("faq", entry) or (not exchange.picked and exchange.confidence >= SURE)
                ]
        current = [exchange for exchange in liked if exchange.answer and self._is_current(exchange.answer)]
        found.append(self._weigh(SUGGESTION_KIND_REVISE_ANSWER, entry, blame_the_answer, current))
        return [suggestion for suggestion in found if suggestion]

    def _can_spare(self, entry: str, question: str) -> bool:
        """Whether the question may be removed. The one that is shown for the entry may not."""
        return question_key(shown_for(self._faq.entries[entry].questions, question)) != question_key(question)

    def _is_current(self, answer: LoggedAnswer) -> bool:
        if answer not in self._current:
            self._current[answer] = any(map(answer.is_logged_form_of, self._faq.entries[answer.id].answers))
        return self._current[answer]

    def _weigh(
        self, kind: "SuggestionKind.ValueType", entry: str, support: Sequence[Exchange], against: Sequence[Exchange]
    ) -> Suggestion | None:
        if not support:
            return None
        about = "" if kind == SUGGESTION_KIND_REVISE_ANSWER else support[0].question.id
        suggestion_id = short_id(str(kind), entry, about)
        since = self._settled.get(suggestion_id, -math.inf)
        support = [exchange for exchange in support if exchange.at > since]
        if len(askers(support)) <= len(askers(against)):
            return None
        by_wording: defaultdict[str, list[Exchange]] = defaultdict(list)
        for exchange in support:
            by_wording[exchange.question.id].append(exchange)
        most = max(by_wording.values(), key=lambda exchanges: len(askers(exchanges)))
        return Suggestion(
            id=suggestion_id,
            kind=kind,
            entry=summary(self._faq.entries[entry], most[0].question),
            question=most[0].question.shown(len(askers(most))),
            sessions=len(askers(support)),
            against=len(askers(against)),
            picked=len(askers(exchange for exchange in support if exchange.picked == ("faq", entry))),
            liked=len(askers(exchange for exchange in support if exchange.liked)),
            disliked=len(askers(exchange for exchange in support if exchange.disliked)),
            last_asked=max(exchange.at for exchange in support),
        )


async def suggestions_of(
    exchanges: Iterable[Exchange], faq: MergedEntries, settled: Mapping[str, float]
) -> list[Suggestion]:
    """The best supported first."""
    tally = _Tally(faq, settled)
    async for exchange in in_slices(exchanges):
        tally.count(exchange)
    found = [suggestion async for entry in in_slices(tally.votes) for suggestion in await tally.suggestions(entry)]
    return sorted(found, key=lambda one: (one.against - one.sessions, -one.last_asked))
