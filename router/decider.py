"""Decides which bot answers a message, and whether any does."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from botmux.bots import Bot, Trace
from botmux.errors import UnavailableError
from botmux.router.choices import MAX_ASKED_CHOICES, labels, picked, worth_offering
from botmux.router.classifier import Classifier
from botmux.router.person import asks_for_person
from botmux.router.weighing import could_beat, weighed
from botmux.settings.base import Wording, worded
from botmux.settings.bot import Settings
from botmux.text.analysis import Analyzer
from botmux.v1.answer_pb2 import (
    OUTCOME_CLARIFY,
    OUTCOME_DECLINED,
    OUTCOME_HANDOFF,
    OUTCOME_UNAVAILABLE,
    Candidate,
    Outcome,
)
from botmux.v1.bot_pb2 import ProposeRequest, ProposeResponse
from botmux.v1.session_pb2 import Session

MAX_CANDIDATES = 5
_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Decision:
    # The winner, whose state is to be stored. Empty where the router speaks for itself.
    bot: str
    proposal: ProposeResponse
    language: str
    choices: Sequence[Candidate] = ()


class _Offers:
    """The bots' proposals for one turn. Each bot is asked once at most."""

    def __init__(self, bots: Mapping[str, Bot], turn: ProposeRequest, session: Session, trace: Trace) -> None:
        self._bots, self._turn, self._session, self._trace = bots, turn, session, trace
        self._made: dict[str, ProposeResponse | None] = {}

    async def of(self, name: str) -> ProposeResponse | None:
        """None if the bot is down."""
        if name not in self._made:
            self._turn.state = self._session.states.get(name, b"")
            self._turn.spoke_last = name == self._session.last_bot
            try:
                self._made[name] = proposal = await self._bots[name].propose(self._turn)
            except Exception as error:  # In one process as over gRPC, one bot's fault is not the assistant's.
                _log.error("%s did not propose: %s", name, error, exc_info=not isinstance(error, UnavailableError))
                self._made[name] = None
                self._trace.step("propose", f"{name} is down")
                return None
            for candidate in proposal.candidates:
                candidate.bot = name
            if self._trace.wanted:
                self._trace.steps += proposal.steps
                self._trace.step("propose", f"{name}: {Outcome.Name(proposal.outcome)} {_confidence(proposal):.2f}")
        return self._made[name]


def _confidence(proposal: ProposeResponse) -> float:
    return proposal.candidates[0].confidence if proposal.candidates else 0.0


class Decider:
    def __init__(self, settings: Settings, analyzer: Analyzer, classifier: Classifier, bots: Mapping[str, Bot]) -> None:
        self._replies = settings.replies
        self._min_confidence = 1 - settings.max_risk
        self._analyzer, self._classifier, self._bots = analyzer, classifier, bots

    async def decide(self, text: str, turn: ProposeRequest, session: Session, trace: Trace) -> Decision:
        """`turn` comes with what the caller sent beside the text, and is filled in here. The session is only read."""
        choice = picked(text, session.choices) if session.choices else None
        turn.analysis.CopyFrom(self._analyzer.analyse(choice.question if choice else text, session.language))
        turn.subject, turn.min_confidence = session.subject, self._min_confidence
        trace.step("analyse", turn.analysis.query)
        offers, language = _Offers(self._bots, turn, session, trace), turn.analysis.language

        if choice and choice.bot in self._bots:
            turn.chosen = choice.id
            return self._from(choice.bot, await offers.of(choice.bot), session.language)
        if asks_for_person(turn.analysis.folded):
            return self._own(OUTCOME_HANDOFF, self._replies.handoff, language)
        for name in dict.fromkeys((session.awaiting_bot, session.last_bot)):
            if name in self._bots and name in session.states:
                proposal = await offers.of(name)
                if proposal and proposal.continues:
                    return self._from(name, proposal, language)
        if not turn.analysis.words:
            return self._own(OUTCOME_DECLINED, self._replies.empty, language)
        return await self._compete(await self._classifier.weights(turn, trace), offers, language)

    async def _compete(self, weights: Sequence[tuple[str, float]], offers: _Offers, language: str) -> Decision:
        winner, best, candidates = "", None, []
        for name, weight in weights:
            if best and not could_beat(weight, _confidence(best)):
                break
            proposal = await offers.of(name)
            if proposal is None:
                if best:
                    continue
                return self._from(name, None, language)
            for candidate in proposal.candidates:
                candidate.confidence = weighed(candidate.confidence, weight)
            candidates += proposal.candidates
            if best is None or _confidence(proposal) > _confidence(best):
                winner, best = name, proposal
        candidates = sorted(candidates, key=lambda candidate: -candidate.confidence)[:MAX_CANDIDATES]
        if best and best.outcome == OUTCOME_CLARIFY:
            return self._from(winner, best, language)
        if best and best.outcome != OUTCOME_DECLINED and _confidence(best) >= self._min_confidence:
            return self._from(winner, best, language)
        if choices := worth_offering(candidates):
            return self._clarify("", ProposeResponse(candidates=candidates), choices, language)
        return self._own(OUTCOME_DECLINED, self._replies.declined, language, candidates)

    def _from(self, name: str, proposal: ProposeResponse | None, language: str) -> Decision:
        if proposal is None:
            return self._own(OUTCOME_UNAVAILABLE, self._replies.unavailable, language)
        choices = [candidate for candidate in proposal.candidates if candidate.question][:MAX_ASKED_CHOICES]
        if proposal.outcome == OUTCOME_CLARIFY and choices:
            return self._clarify(name, proposal, choices, language)
        if not proposal.text:
            return self._own(OUTCOME_DECLINED, self._replies.declined, language, proposal.candidates)
        return Decision(name, proposal, language)

    def _clarify(self, name: str, proposal: ProposeResponse, choices: Sequence[Candidate], language: str) -> Decision:
        proposal.outcome = OUTCOME_CLARIFY
        proposal.suggestions[:] = labels(choices)
        listed = (f"{number}. {label}" for number, label in enumerate(proposal.suggestions, 1))
        proposal.text = "\n".join([proposal.text or worded(self._replies.clarify, language), *listed])
        return Decision(name, proposal, language, choices)

    def _own(
        self, outcome: "Outcome.ValueType", wording: Wording, language: str, candidates: Sequence[Candidate] = ()
    ) -> Decision:
        return Decision(
            "", ProposeResponse(outcome=outcome, text=worded(wording, language), candidates=candidates), language
        )
