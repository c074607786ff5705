"""Settings for the knowledge graph."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from botmux.content.settings.base import SettingsSection, Word, Wording, Words
from botmux.language.detection import Language
from botmux.messages import tr

PLACEHOLDER = re.compile(r"\{([^{}]*)\}")


def _checked(template: dict[Language, str]) -> dict[Language, str]:
    for text in template.values():
        if unknown := sorted(set(PLACEHOLDER.findall(text)) - {"subject", "relation", "object"}):
            raise ValueError(
                tr("{{{unknown}}} is not known. Use {{subject}}, {{relation}} and {{object}}.", unknown=unknown[0])
            )
    return template


Template = Annotated[Wording, AfterValidator(_checked)]


class SheetSettings(SettingsSection):
    """A table with a row for each thing and a column for each attribute."""

    file: Word
    # The header of the column that names the thing.
    subject: Word
    # The only columns that customers can be told about.
    columns: Annotated[Words, Field(min_length=1)]
    # The header of a column of other names for the thing.
    aliases: str = ""
    # Separates the values in one cell, as a line break also does.
    separator: str = Field("|", min_length=1)


class RelationSettings(SettingsSection):
    aliases: Words = ()
    # For a question about the subject, and for one about the object.
    reply: Template | None = None
    reverse_reply: Template | None = None


class EmbeddingSettings(SettingsSection):
    model: Literal["transe", "transh", "transr"] = "transe"
    size: int = Field(32, ge=4, le=256)
    epochs: int = Field(12, ge=1, le=1000)


class GraphSettings(SettingsSection):
    sheets: tuple[SheetSettings, ...] = ()
    relations: dict[Word, RelationSettings] = Field(default_factory=dict)
    # A reply names this many values, and counts the rest.
    max_listed: int = Field(8, ge=1, le=100)
    suggestions: int = Field(3, ge=0, le=10)
    embeddings: EmbeddingSettings = Field(default_factory=EmbeddingSettings)
