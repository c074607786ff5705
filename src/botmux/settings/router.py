"""Settings for the router."""

from pydantic import Field

from botmux.settings.base import Section


class RouterSettings(Section):
    session_minutes: float = Field(60, gt=0)
    # Bots of your own: name, and the HOST:PORT of its BotService.
    bots: dict[str, str] = Field(default_factory=dict)
