"""Decides which bot answers a message, and whether any does."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from botmux.content.settings.base import Wording, worded
from botmux.content.settings.bot import Settings
from botmux.router.handoff.requests import asks_for_person
from botmux.router.policy.arbitration import SMALL_TALK, Arbitration, challenge, compete, is_stored, weights_of
from botmux.router.policy.choices import MAX_ASKED_CHOICES, offer, picked, worth_offering
from botmux.router.policy.models import RouterModels
from botmux.router.policy.proposals import Proposals, confidence_of
from botmux.router.policy.rules import Ruling
from botmux.runtime.bots import Bot, Trace
from botmux.search.matching.questions import search_terms
from botmux.v1.answer_pb2 import (
    OUTCOME_ANSWERED,
    OUTCOME_CLARIFY,
    OUTCOME_DECLINED,
    OUTCOME_HANDOFF,
    OUTCOME_UNAVAILABLE,
    Candidate,
    Outcome,
)
from botmux.v1.bot_pb2 import Analysis, ProposeRequest, ProposeResponse
from botmux.v1.session_pb2 import Session


@dataclass(frozen=True, slots=True)
class Decision:
    # The winner, whose state is to be stored. Empty where the router speaks for itself.
    bot: str
    proposal: ProposeResponse
    language: str
    choices: Sequence[Candidate] = ()


def said(
    outcome: "Outcome.ValueType", wording: Wording, language: str, candidates: Sequence[Candidate] = ()
) -> Decision:
    """The router speaks for itself."""
    proposal = ProposeResponse(outcome=outcome, text=worded(wording, language), candidates=candidates)
    return Decision("", proposal, language)


class Decider:
    def __init__(self, settings: Settings, front: RouterModels, bots: Mapping[str, Bot]) -> None:
        self._replies = settings.replies
        self._min_confidence = 1 - settings.max_risk
        self._front, self._bots = front, {**front.live.empty_bots, **bots}

    async def decide(self, text: str, turn: ProposeRequest, session: Session, trace: Trace) -> Decision:
        """`turn` comes with what the caller sent beside the text, and is filled in here. The session is only read."""
        decision = await self._among_all(text, turn, session, trace)
        name = session.awaiting_bot
        if name not in self._bots or decision.bot or decision.proposal.outcome != OUTCOME_DECLINED:
            return decision
        if not self._front.rules.apply(turn.analysis.folded, turn.metadata).allows(name):
            return decision
        # Nobody has an answer, so the bot that waits may take the message after all, or count a failure.
        turn.unclaimed = True
        proposal = await Proposals(self._bots, turn, session, trace).of(name)
        if proposal is None:
            return self._from(name, None, session.language)
        return Decision(name, proposal, decision.language) if proposal.continues else decision

    async def _among_all(self, text: str, turn: ProposeRequest, session: Session, trace: Trace) -> Decision:
        choice = picked(text, session.choices) if session.choices else None
        turn.analysis.CopyFrom(self._front.analyzer.analyse(choice.question if choice else text, session.language))
        turn.subject, turn.min_confidence = session.subject, self._min_confidence
        analysis, offers = turn.analysis, Proposals(self._bots, turn, session, trace, self._front.live.fresh.ids)
        language, ruling = analysis.language, self._front.rules.apply(analysis.folded, turn.metadata)
        if trace.wanted:
            trace.step("analyse", f"read as: {analysis.query}" if analysis.query != analysis.folded else "unchanged")
            if ruling != Ruling():
                trace.step("rules", str(ruling))

        if choice and choice.bot in self._bots and choice.bot not in ruling.forbidden:
            turn.chosen = choice.id
            return self._from(choice.bot, await offers.of(choice.bot), session.language)
        if asks_for_person(analysis.folded):
            return await self._hand_over(offers, ruling, language)
        for name in dict.fromkeys((session.awaiting_bot, session.last_bot)):
            if name in self._bots and name in session.states and name != SMALL_TALK and ruling.allows(name):
                proposal = await offers.of(name)
                if (proposal and proposal.continues) or (
                    proposal is None and name == session.awaiting_bot and len(analysis.words) < 3
                ):
                    return self._from(name, proposal, language)
        if not analysis.words:
            return said(OUTCOME_DECLINED, self._replies.empty, language)
        contest = await self._contest(analysis, offers, ruling, trace)
        if contest.winner == SMALL_TALK and contest.best and contest.best.suggestions:
            allowed = ruling.allows("faq")
            contest.best.suggestions[:] = await offers.follow_ups(contest.best, language) if allowed else []
        return self._outcome(contest, language)

    async def _contest(self, analysis: Analysis, offers: Proposals, ruling: Ruling, trace: Trace) -> Arbitration:
        fresh, weights = self._front.live.fresh, await self._weights(analysis, offers, ruling, trace)
        contest = await compete(weights, offers, self._min_confidence)
        for name in filter(ruling.allows, fresh.ids):
            answered = contest.best and confidence_of(contest.best) >= self._min_confidence
            by_words = not fresh.terms[name].isdisjoint(search_terms(list(analysis.words)))
            if answered and not by_words and not analysis.HasField("embedding"):
                continue
            proposal = await offers.unweighed(name)
            if proposal and proposal.candidates and proposal.candidates[0].id in fresh.ids[name]:
                contest = challenge(contest, name, proposal, dict(weights).get(name, 0), by_words)
                trace.step(
                    "edits", f"{name} has a new entry for it, which {'wins' if contest.best is proposal else 'loses'}"
                )
        return contest

    async def _weights(
        self, analysis: Analysis, offers: Proposals, ruling: Ruling, trace: Trace
    ) -> list[tuple[str, float]]:
        """A message that the operator wrote down goes where they put it, unless its entry is deleted or hidden."""
        classifier = self._front.classifier
        if (owner := classifier.owner(analysis)) is not None and (not owner or ruling.allows(owner)):
            trace.step("classify", f"a stored question of {owner or 'out_of_scope.txt'}")
            if not owner or not (proposal := await offers.of(owner)) or is_stored(proposal):
                return weights_of(
                    classifier.classes, np.array([name == owner for name in classifier.classes], np.float32), ruling
                )
        return weights_of(classifier.classes, await classifier.probabilities(analysis, trace), ruling)

    async def _hand_over(self, offers: Proposals, ruling: Ruling, language: str) -> Decision:
        front = self._front
        if (front.faq_answers_for_person or front.live.fresh.answers_for_person) and ruling.allows("faq"):
            proposal = await offers.of("faq")
            if proposal and proposal.outcome == OUTCOME_ANSWERED:
                return self._from("faq", proposal, language)
        return said(OUTCOME_HANDOFF, self._replies.handoff, language)

    def _outcome(self, contest: Arbitration, language: str) -> Decision:
        best = contest.best
        if contest.down:
            return self._from(contest.winner, None, language)
        if (
            best
            and best.outcome != OUTCOME_DECLINED
            and (best.outcome == OUTCOME_CLARIFY or confidence_of(best) >= self._min_confidence)
        ):
            return self._from(contest.winner, best, language)
        if choices := worth_offering(contest.candidates):
            return self._clarify("", ProposeResponse(candidates=contest.candidates), choices, language)
        return said(OUTCOME_DECLINED, self._replies.declined, language, contest.candidates)

    def _from(self, name: str, proposal: ProposeResponse | None, language: str) -> Decision:
        if proposal is None:
            return said(OUTCOME_UNAVAILABLE, self._replies.unavailable, language)
        choices = [candidate for candidate in proposal.candidates if candidate.question][:MAX_ASKED_CHOICES]
        if proposal.outcome == OUTCOME_CLARIFY and choices:
            return self._clarify(name, proposal, choices, language)
        if not proposal.text:
            return said(OUTCOME_DECLINED, self._replies.declined, language, proposal.candidates)
        return Decision(name, proposal, language)

    def _clarify(self, name: str, proposal: ProposeResponse, choices: Sequence[Candidate], language: str) -> Decision:
        offer(proposal, choices, proposal.text or worded(self._replies.clarify, language))
        return Decision(name, proposal, language, choices)
