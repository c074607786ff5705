"""One way to decide a turn: a release, and the bots that answer from it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Protocol

from botmux.bots import Bot, Trace
from botmux.router.decider import Decider, Decision
from botmux.router.front import Front
from botmux.router.hearing import Hearing, Message
from botmux.settings.bot import Settings
from botmux.v1.bot_pb2 import ProposeRequest
from botmux.v1.session_pb2 import Session


class Listening(Protocol):
    async def decide(
        self, message: Message, turn: ProposeRequest, session: Session, trace: Trace
    ) -> tuple[str, Decision]:
        """The reading that was taken, and what to do about it. It has no side effect, but fills in `turn`."""


@dataclass(frozen=True)
class Side:
    release: str
    settings: Settings
    front: Front
    bots: Mapping[str, Bot]
    hearing: Listening
    name: str = "stable"

    @classmethod
    def of(cls, release: str, settings: Settings, front: Front, bots: Mapping[str, Bot]) -> "Side":
        return cls(release, settings, front, bots, Hearing(Decider(settings, front, bots), settings))

    def with_bot(self, name: str, bot: Bot) -> "Side":
        return replace(Side.of(self.release, self.settings, self.front, {**self.bots, name: bot}), name=self.name)
