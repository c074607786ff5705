"""Describes one build of a release, with its files' checksums. Fields that a newer botmux added are ignored."""

from functools import cached_property
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from botmux.content.settings.bot import Settings
from botmux.errors import BotmuxError
from botmux.messages import LANGUAGE, Lazy, tr
from botmux.runtime.release.files import read_json
from botmux.runtime.release.formats import PART_FORMATS, code_digest

# The format of a release as a whole. A release of format 1 has no kept copy of its content.
FORMAT = 2
UPGRADE = Lazy("Run `botmux upgrade` on its bot folder. That needs the build libraries, as in the botmux-build image.")


class PartRecord(BaseModel, frozen=True, defer_build=True):
    format: int = 1
    # A digest of all that the part was made from. While it stays the same, the part is reused.
    inputs: str
    report: tuple[str, ...]
    # The report, in languages other than English.
    translations: dict[str, tuple[str, ...]] = {}
    files: dict[str, str]

    def worded_report(self) -> tuple[str, ...]:
        return self.translations.get(LANGUAGE.get(), self.report)


class Manifest(BaseModel, frozen=True, defer_build=True):
    format: int = FORMAT
    version: str
    # Digests of the code that built it, and of the bot folder's files.
    code: str = ""
    content: str
    # Unparsed, so that a release can be listed and rebuilt whatever has become of its settings.
    raw_settings: dict[str, Any] = Field(alias="settings")
    parts: dict[str, PartRecord]

    @classmethod
    def read(cls, release: Path) -> "Manifest":
        try:
            data = read_json(release / "manifest.json")
            if data["format"] > FORMAT:
                raise BotmuxError(
                    tr(
                        "release {name} has format {format}, which needs a newer botmux.",
                        name=release.name,
                        format=data["format"],
                    )
                )
            return cls.model_validate(data)
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise BotmuxError(
                tr(
                    "release {name} cannot be read ({error}). Build it again.",
                    name=release.name,
                    error=type(error).__name__,
                )
            ) from None

    @cached_property
    def settings(self) -> Settings:
        try:
            return Settings.model_validate(self.raw_settings, extra="ignore")
        except ValidationError as error:
            key = ".".join(map(str, error.errors()[0]["loc"]))
            raise BotmuxError(
                tr("this botmux cannot use the release's setting {key}. {upgrade}", key=key, upgrade=UPGRADE)
            ) from None

    @property
    def is_servable(self) -> bool:
        return all(part.format == PART_FORMATS.get(name, part.format) for name, part in self.parts.items())

    @property
    def is_fresh(self) -> bool:
        return self.is_servable and self.code == code_digest()
