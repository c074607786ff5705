"""Describes a release, and vouches for its files."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from botmux.content.settings.base import Section
from botmux.content.settings.bot import Settings
from botmux.errors import BotmuxError
from botmux.runtime.release.files import read_json

FORMAT = 1


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def checksums(root: Path, files: Iterable[Path] | None = None) -> dict[str, str]:
    files = filter(Path.is_file, root.rglob("*")) if files is None else files
    return {path.relative_to(root).as_posix(): checksum(path) for path in sorted(files)}


def digest(*things: object) -> str:
    return hashlib.sha256(repr(things).encode(errors="backslashreplace")).hexdigest()[:16]


class PartRecord(Section):
    # Of all that the part was made from. While it stays the same, the part is reused.
    inputs: str
    report: tuple[str, ...]
    files: dict[str, str]


class Manifest(Section):
    format: int = FORMAT
    version: str
    # Of the bot folder's files.
    content: str
    settings: Settings
    parts: dict[str, PartRecord]

    @classmethod
    def read(cls, release: Path) -> "Manifest":
        try:
            data = read_json(release / "manifest.json")
            if data["format"] != FORMAT:
                raise BotmuxError(f"release {release.name} has format {data['format']}, not {FORMAT}. Build it again.")
            return cls.model_validate(data)
        except (OSError, ValueError, KeyError) as error:
            raise BotmuxError(
                f"release {release.name} cannot be read ({type(error).__name__}). Build it again."
            ) from None
