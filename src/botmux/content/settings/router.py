"""Settings for the router."""

from pydantic import Field

from botmux.content.settings.base import SettingsSection
from botmux.content.settings.rules import Rule
from botmux.content.settings.webhook import Webhook


class RouterSettings(SettingsSection):
    session_minutes: float = Field(60, gt=0)
    rules: tuple[Rule, ...] = ()
    # Told when a session is handed to a person.
    handoff: Webhook | None = None
    # Whether to offer a person after two failures or on anger. Left out: if there is a `handoff` or a FAQ entry for it.
    offer_person: bool | None = None
    # Bots of your own: name, and the HOST:PORT of its BotService.
    bots: dict[str, str] = Field(default_factory=dict)

    @property
    def can_hand_off(self) -> bool:
        """Whether anyone takes a session over: those whom the webhook tells, or the operator's own client or staff."""
        return self.handoff is not None or bool(self.offer_person)
