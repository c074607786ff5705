"""A bot folder: finds its files, and remembers which were used."""

import codecs
import math
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from botmux.errors import ContentError
from botmux.messages import tr
from botmux.runtime.release.listing import list_files

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

WORKBOOK_SUFFIXES = (".xlsx", ".xls")
TABLE_SUFFIXES = (".csv", ".tsv", *WORKBOOK_SUFFIXES)
MAX_FILE_BYTES = 512 * 2**20
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "gb18030", "big5", "cp1252"]
# Whose files these are: the operator's own, the copy that was kept with a release, or files that were recovered from a
# release's parts. The last two were checked when they were built, perhaps by another version, so unknown keys are
# ignored.
Origin = Literal["operator", "kept", "recovered"]


def best_decoding(data: bytes) -> "CharsetMatch | None":
    """Decodes UTF-8, UTF-16, GB18030, Big5 or Windows-1252. None if the bytes are none of these."""
    from charset_normalizer import from_bytes  # A server reads no content, and starts sooner without it.

    if data.startswith(codecs.BOM_UTF8):  # A BOM is trusted, however odd the text looks.
        return from_bytes(data, cp_isolation=["utf_8"], threshold=math.inf).best()
    fitting = from_bytes(data, cp_isolation=_ENCODINGS, preemptive_behaviour=False)
    # English with a few Chinese words is rated higher as Windows-1252, but is never valid UTF-8 by chance.
    return next((match for match in fitting if "utf_8" in match.could_be_from_charset), fitting.best())


class BotFolder:
    """File names are matched case-insensitively."""

    def __init__(self, root: Path, warn: Callable[[str], None], origin: Origin = "operator") -> None:
        self.root, self.warn, self.origin = root, warn, origin
        self.used: list[Path] = []

    @cached_property
    def files(self) -> list[Path]:
        return list_files(self.root)

    def name_of(self, path: Path) -> str:
        """The file as messages name it."""
        return path.relative_to(self.root).as_posix()

    def find(self, stem: str, suffixes: tuple[str, ...] = TABLE_SUFFIXES) -> list[Path]:
        """The files called `stem` with one of the suffixes. They count as used."""
        names = {(stem + suffix).lower() for suffix in suffixes}
        return self._use([path for path in self.files if self.name_of(path).lower() in names])

    def find_under(self, folder: str, suffixes: tuple[str, ...]) -> list[Path]:
        """The files at any depth of a folder with one of the suffixes. They count as used."""
        inside = (path for path in self.files if self.name_of(path).lower().startswith(f"{folder.lower()}/"))
        return self._use([path for path in inside if path.suffix.lower() in suffixes])

    def find_one(self, stem: str, suffixes: tuple[str, ...]) -> Path | None:
        found = self.find(stem, suffixes)
        if len(found) > 1:
            raise ContentError(
                self.name_of(found[0]), tr("{file} is there too. Keep one of them.", file=self.name_of(found[1]))
            )
        return found[0] if found else None

    def check_size(self, path: Path) -> None:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise ContentError(
                self.name_of(path), tr("the file is over the limit of {limit} MB.", limit=MAX_FILE_BYTES >> 20)
            )

    def read_text(self, path: Path) -> str:
        self.check_size(path)
        decoded = best_decoding(path.read_bytes())
        if decoded is None:
            raise ContentError(
                self.name_of(path), tr("this is not text in an encoding that botmux reads. Save it as UTF-8.")
            )
        return str(decoded)

    def _use(self, paths: list[Path]) -> list[Path]:
        for path in paths:
            self.check_size(path)
        self.used += paths
        return paths
