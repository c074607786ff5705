"""How the chat widget looks. Which sites may show it is for the operator to say, in the environment."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field

from botmux.content.settings.base import SettingsSection, Wording
from botmux.messages import tr


def _checked_colour(colour: str) -> str:
    if not (found := re.fullmatch(r"#?([0-9a-fA-F]{6})", colour)):
        raise ValueError(tr('give six hexadecimal digits in quotes, such as "#4f46e5"'))
    return f"#{found[1].lower()}"


class WidgetSettings(SettingsSection):
    title: Wording = Field({"zh": "在线客服", "en": "Help"})
    colour: Annotated[str, AfterValidator(_checked_colour)] = "#4f46e5"
    greeting: Wording = Field({"zh": "您好，有什么可以帮您？", "en": "Hello. What can I help you with?"})
    # Questions to offer under the greeting.
    buttons: tuple[Wording, ...] = Field((), max_length=10)
