"""One way to decide a turn: a release, and the bots that answer from it. It is the stable one, or a canary."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Protocol

from botmux.content.settings.bot import Settings
from botmux.content.settings.router import FALLBACK
from botmux.llm.prompts import Prompt
from botmux.router.policy.models import RouterModels
from botmux.router.policy.situation import Decision, Situation
from botmux.runtime.bots import Bot, Trace


class Decider(Protocol):
    async def decide(self, situation: Situation, trace: Trace) -> Decision: ...


class Judge(Protocol):
    async def choose(self, prompt: Prompt, count: int) -> int | None:
        """The number of one of `count` candidates, 0 for none of them, or None if it cannot say."""


@dataclass(frozen=True)
class Deployment:
    release: str
    settings: Settings
    models: RouterModels
    bots: Mapping[str, Bot]
    name: str = "stable"
    # Another router, which decides in this one's place while it is itself the canary.
    remote: Decider | None = None
    judge: Judge | None = None

    def has(self, name: str) -> bool:
        return name in self.bots or name in self.models.overlay.empty_bots

    def bot(self, name: str) -> Bot:
        return self.bots.get(name) or self.models.overlay.empty_bots[name]

    def with_bot(self, name: str, bot: Bot) -> "Deployment":
        return replace(self, bots={**self.bots, name: bot})

    def content_alone(self) -> "Deployment":
        """Without the judge and the fallback bot, for trying logged messages again in bulk."""
        left_out = FALLBACK if self.settings.router.fallback else None
        return replace(self, bots={name: bot for name, bot in self.bots.items() if name != left_out}, judge=None)

    def has_person(self, for_client: bool | None) -> bool:
        """Whether someone can take a conversation over, so that offering it is no empty promise."""
        router = self.settings.router
        return router.offer_person is not False and (router.hands_off(for_client) or self.models.faq_answers_for_person)
