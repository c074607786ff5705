"""The folder of docs/ that holds one host's pages. It records what it wrote, and replaces no other file."""

import hashlib
import re
from collections import Counter
from itertools import count
from pathlib import Path

from httpx import URL
from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from botmux.content.files.writing import replace_file
from botmux.content.importing.report import Report
from botmux.content.importing.site.parsing import WebDocument
from botmux.errors import ContentError
from botmux.messages import tr

_LONGEST_NAME = 55
_PAGE_SUFFIX = re.compile(r"\.(?:s?html?|php|aspx?|jsp|pdf)$")
_RESERVED_ON_WINDOWS = re.compile(r"con|prn|aux|nul|(?:com|lpt)\d")


class _Saved(BaseModel):
    file: str = Field(pattern=r"^[^./\\][^/\\]*$")
    url: str
    # The address that the import began at.
    start: str
    sha256: str


_MANIFEST = TypeAdapter(dict[str, _Saved])


def _sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def file_stem(url: URL) -> str:
    """Letters and digits of any script, and hyphens. The end of a long address is what tells pages apart."""
    words = re.findall(r"[^\W_]+", f"{_PAGE_SUFFIX.sub('', url.path.lower())} {str(url.params).lower()}")
    stem = "-".join(words)[-_LONGEST_NAME:].lstrip("-") or "index"
    return f"{stem}-page" if _RESERVED_ON_WINDOWS.fullmatch(stem) else stem


class Mirror:
    def __init__(self, bot: Path, start: URL, report: Report) -> None:
        self.folder = bot / "docs" / re.sub(r"[^\w.-]+", "-", start.netloc.decode()).strip(".-")
        self._start, self._report = str(start), report
        # Hidden, so that a build passes over it.
        self._manifest = self.folder / ".imported.json"
        self.counts: Counter[str] = Counter()
        try:
            self._saved = _MANIFEST.validate_json(self._manifest.read_bytes()) if self._manifest.exists() else {}
        except ValidationError:
            raise ContentError(
                str(self._manifest), tr("it is damaged. Move its folder away, and import again.")
            ) from None
        self._names = {saved.file for saved in self._saved.values()}

    def earlier(self) -> list[URL]:
        return [URL(saved.url) for saved in self._saved.values() if saved.start == self._start]

    def _is_edited(self, saved: _Saved) -> bool:
        path = self.folder / saved.file
        return path.exists() and _sha256(path.read_bytes()) != saved.sha256

    def _holds(self, name: str, data: bytes) -> bool:
        return (self.folder / name).is_file() and (self.folder / name).read_bytes() == data

    def _free_name(self, document: WebDocument) -> str:
        stem = file_stem(document.url)
        names = (f"{stem}{f'-{number}' if number > 1 else ''}{document.suffix}" for number in count(1))
        unused = (name for name in names if name not in self._names)
        while (self.folder / (name := next(unused))).exists() and not self._holds(name, document.data):
            self._report.changed(tr("Files of yours that have a page's name. The page got a number."), name)
        self._names.add(name)
        return name

    def put(self, document: WebDocument) -> None:
        key = document.url.raw_path.decode()
        if key in self._saved and not self._saved[key].file.endswith(document.suffix):
            self.remove(document.url)
        old = self._saved.get(key)
        name = old.file if old else self._free_name(document)
        if self._holds(name, document.data):
            self.counts[tr("unchanged")] += 1
        elif old and self._is_edited(old):
            self._report.to_do(
                tr("You edited these files, so they were kept. Delete one to get the site's page."), name
            )
            self.counts[tr("kept as you edited")] += 1
            return
        else:
            replace_file(self.folder / name, document.data)
            self.counts[tr("updated") if old else tr("new")] += 1
        self._saved[key] = _Saved(file=name, url=str(document.url), start=self._start, sha256=_sha256(document.data))

    def remove(self, url: URL) -> None:
        if old := self._saved.pop(url.raw_path.decode(), None):
            if self._is_edited(old):
                self._report.to_do(
                    tr("The site no longer has these pages. You edited them, so they were kept."), old.file
                )
            else:
                (self.folder / old.file).unlink(missing_ok=True)
                self._report.changed(tr("Files that were removed, as their page is gone, moved or left out."), old.file)
                self.counts[tr("removed")] += 1

    def write_manifest(self) -> None:
        if self._saved or self._manifest.exists():
            replace_file(self._manifest, _MANIFEST.dump_json(self._saved, indent=1))
