"""An imported bot in memory, before it is written to a folder."""

from dataclasses import dataclass, field
from typing import Any

from botmux.content.importing.report import Report
from botmux.messages import tr
from botmux.v1.content_pb2 import Entry


@dataclass
class ImportedBot:
    faq: list[Entry] = field(default_factory=list)
    chitchat: list[Entry] = field(default_factory=list)
    # The contents of tasks.yaml and bot.yaml.
    tasks: dict[str, dict[str, Any]] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    out_of_scope: list[str] = field(default_factory=list)
    # Each document's text, by its file name in docs/.
    documents: dict[str, str] = field(default_factory=dict)
    # The headers of the entries' other columns, in order. They are for staff, and the bot does not read them.
    other_columns: list[str] = field(default_factory=list)
    report: Report = field(default_factory=Report)

    def add_synonyms(self, standard: str, others: list[str]) -> None:
        for word in others:
            if not (has_words(standard) and has_words(word)):
                self.report.lost(tr("Synonyms with no letter or digit."), f"{standard}: {word}")
            elif word != standard:
                self.settings.setdefault("synonyms", {}).setdefault(standard, []).append(word)


def has_words(text: str) -> bool:
    return any(character.isalnum() for character in text)
