"""Reads this bot's content."""

from botmux.building.context import Content
from botmux.content.folder import BotFolder
from botmux.settings.bot import Settings


def read(folder: BotFolder, settings: Settings) -> Content | None:
    return None
