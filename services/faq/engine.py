"""Answers with the FAQ's entries, and asks back on a close call."""

from botmux.bots import Bot, Part
from botmux.editing.entry_bot import EntryBot


def load(part: Part) -> Bot:
    return EntryBot("faq", part, asks_back=True)
