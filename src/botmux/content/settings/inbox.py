"""Settings for the inbox, where staff answer the users who ask for a person."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from botmux.content.settings.base import SettingsSection, typed_literals


class InboxSettings(SettingsSection):
    # How long a user waits for an agent before the bot takes a message.
    wait_minutes: float = Field(3, gt=0, le=1440)


def _switched(value: object) -> object:
    switch = typed_literals(value)
    return ({} if switch else None) if isinstance(switch, bool) else value


# `true` stands for the defaults.
Inbox = Annotated[InboxSettings | None, BeforeValidator(_switched)]
