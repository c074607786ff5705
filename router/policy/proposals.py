"""Asks the bots for their proposals."""

import asyncio
import logging
from collections.abc import Iterable, Mapping

from botmux.content.settings.router import FALLBACK
from botmux.errors import UnavailableError
from botmux.messages import Lazy
from botmux.router.deployment import Deployment
from botmux.router.policy.rules import Ruling
from botmux.router.policy.situation import Situation
from botmux.router.policy.wordings import NO_OPINION, Opinion
from botmux.router.sessions.recent import recent_turns
from botmux.runtime.bots import Trace, bot_name
from botmux.v1.answer_pb2 import Candidate
from botmux.v1.bot_pb2 import Analysis, CompleteRequest, ProposeRequest, ProposeResponse

_log = logging.getLogger(__name__)


class Proposals:
    """The bots' proposals for one analysed text. A bot that is down has None."""

    def __init__(
        self, deployment: Deployment, situation: Situation, analysis: Analysis, ruling: Ruling, trace: Trace
    ) -> None:
        self.deployment, self.situation, self.analysis = deployment, situation, analysis
        self.ruling, self.trace = ruling, trace
        self._made: dict[str, ProposeResponse | None] = {}
        self._opinion: Opinion | None = None

    def about(self, text: str) -> "Proposals":
        """For a part of the message, or for the message joined to the last question."""
        analysis = self.deployment.models.analyzer.analyse(text)
        analysis.language = self.analysis.language
        return Proposals(self.deployment, self.situation, analysis, self.ruling, self.trace)

    async def opinion(self) -> Opinion:
        """What the wordings' matcher says of the message. A stored question skips it, and so the encoder too."""
        if self._opinion is None:
            models, analysis = self.deployment.models, self.analysis
            wordings = models.wordings if models.wordings and models.classifier.owner(analysis) is None else None
            self._opinion = await wordings.opinion(analysis, self.trace) if wordings else NO_OPINION
        return self._opinion

    async def of(self, name: str) -> ProposeResponse | None:
        if name not in self._made:
            self._made[name] = await self.ask(name)
        return self._made[name]

    async def of_all(self, names: Iterable[str]) -> Mapping[str, ProposeResponse | None]:
        """Asked at once. The sentence vector is made first, since each would otherwise make its own."""
        wanted = list(names)
        if len(wanted) == 1:
            return {wanted[0]: await self.of(wanted[0])}
        await self.deployment.models.encoder.vector(self.analysis)
        await self.opinion()
        return dict(zip(wanted, await asyncio.gather(*map(self.of, wanted)), strict=True))

    async def ask(
        self, name: str, chosen: str = "", unclaimed: bool = False, passages: Iterable[Candidate] = ()
    ) -> ProposeResponse | None:
        situation, session, trace = self.situation, self.situation.session, self.trace
        # What an open task is told is mostly a value, which is not worth encoding.
        hints = () if chosen or name == session.awaiting_bot else (await self.opinion()).hints(name)
        request = ProposeRequest(
            analysis=self.analysis,
            state=session.states.get(name, b""),
            spoke_last=name == session.last_bot,
            subject=session.subject,
            metadata=situation.metadata,
            min_confidence=1 - self.deployment.settings.max_risk,
            explain=trace.wanted,
            explain_language=trace.language,
            chosen=chosen,
            hints=hints,
            recent_turns=recent_turns(session) if name == FALLBACK else (),
            passages=passages,
            time_zone=session.time_zone,
            now=situation.now,
            known_slots=session.known_slots,
            keypad=situation.message.keypad,
            unprompted=situation.unprompted,
            can_hand_off=situation.can_hand_off,
            unclaimed=unclaimed,
            aside=session.transcript[-1].text.removesuffix(session.awaiting) if session.digressions else "",
        )
        try:
            proposal = await self.deployment.bot(name).propose(request)
        except Exception as error:  # In one process as over gRPC, one bot's fault is not the assistant's.
            if not isinstance(error, UnavailableError):  # That one is logged once, and not for each turn.
                _log.exception("%s did not propose", name)
            trace.step("propose", Lazy("{name} is down", name=bot_name(name)))
            return None
        if not self.analysis.HasField("embedding") and request.analysis.HasField("embedding"):
            self.analysis.embedding.CopyFrom(request.analysis.embedding)
        for candidate in proposal.candidates:
            candidate.bot = name
        if trace.wanted:
            trace.steps += proposal.steps
            trace.step(
                "propose",
                Lazy(
                    "{name}: {count} {count:candidate|candidates}", name=bot_name(name), count=len(proposal.candidates)
                ),
            )
        return proposal

    async def follow_ups(self, buttons: Iterable[str]) -> list[str]:
        """Filters small talk's buttons through the FAQ, which knows the entries that this request may see."""
        if not self.ruling.allows("faq"):
            return []
        situation = self.situation
        asked = CompleteRequest(
            follow_ups=buttons, language=self.analysis.language, metadata=situation.metadata, now=situation.now
        )
        try:
            return list((await self.deployment.bot("faq").complete(asked)).questions)
        except UnavailableError:
            return []
