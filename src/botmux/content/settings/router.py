"""Settings for the router."""

from pydantic import Field

from botmux.content.settings.base import SettingsSection
from botmux.content.settings.inbox import Inbox
from botmux.content.settings.rules import Rule
from botmux.content.settings.webhook import Webhook

# The name of the bot at `router.fallback`.
FALLBACK = "fallback"


class HandoffWebhook(Webhook):
    # Whether it also gets what the user says after the hand-off, and the messages that users leave.
    later_events: bool = True


class RouterSettings(SettingsSection):
    session_minutes: float = Field(60, gt=0)
    rules: tuple[Rule, ...] = ()
    # Lets staff answer in the console.
    inbox: Inbox = None
    # Told when a session is handed to a person.
    handoff: HandoffWebhook | None = None
    # Whether to offer a person after two failures or on anger. By default a person is offered if someone can take the
    # session over, or if the FAQ says how to reach one.
    offer_person: bool | None = None
    # Bots of your own: name, and the HOST:PORT of its BotService.
    bots: dict[str, str] = Field(default_factory=dict)
    # The HOST:PORT of a bot that is asked only if the turn would otherwise be declined.
    fallback: str = ""

    @property
    def addresses(self) -> dict[str, str]:
        """The address of each of the operator's own bots, including the fallback."""
        return self.bots | ({FALLBACK: self.fallback} if self.fallback else {})

    @property
    def can_hand_off(self) -> bool:
        """Whether anyone takes a session over: staff in the inbox, those whom the webhook tells, or a client."""
        return self.inbox is not None or self.handoff is not None or bool(self.offer_person)

    def hands_off(self, for_client: bool | None) -> bool:
        """Whether one conversation can be handed off. `for_client`, from ProposeRequest.can_hand_off, overrides."""
        return self.can_hand_off if for_client is None else for_client
