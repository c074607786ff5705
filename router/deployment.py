"""One way to decide a turn: a release, and the bots that answer from it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Protocol

from botmux.content.settings.bot import Settings
from botmux.router.policy.decider import Decider, Decision
from botmux.router.policy.inputs import InputResolver, Message
from botmux.router.policy.models import RouterModels
from botmux.runtime.bots import Bot, Trace
from botmux.v1.bot_pb2 import ProposeRequest
from botmux.v1.session_pb2 import Session


class Policy(Protocol):
    async def decide(
        self, message: Message, turn: ProposeRequest, session: Session, trace: Trace
    ) -> tuple[str, Decision]:
        """The reading that was taken, and what to do about it. It has no side effect, but fills in `turn`."""


@dataclass(frozen=True)
class Deployment:
    release: str
    settings: Settings
    front: RouterModels
    bots: Mapping[str, Bot]
    hearing: Policy
    name: str = "stable"

    @classmethod
    def of(cls, release: str, settings: Settings, front: RouterModels, bots: Mapping[str, Bot]) -> "Deployment":
        return cls(release, settings, front, bots, InputResolver(Decider(settings, front, bots), settings))

    def with_bot(self, name: str, bot: Bot) -> "Deployment":
        return replace(Deployment.of(self.release, self.settings, self.front, {**self.bots, name: bot}), name=self.name)
