"""Reads chitchat.csv."""

from botmux.building.entries import EntryContent
from botmux.content.entries import read_entries
from botmux.content.files.folder import BotFolder
from botmux.content.out_of_scope import read_out_of_scope
from botmux.content.settings.bot import Settings


def read(folder: BotFolder, settings: Settings) -> EntryContent | None:
    entries = read_entries(folder, "chitchat")
    return EntryContent("chitchat", entries, read_out_of_scope(folder)) if entries else None
