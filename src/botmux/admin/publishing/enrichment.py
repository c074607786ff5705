"""`botmux enrich` for the console. It works on copies of the two files, which go live only as uploads to a draft.

The copies outlast the run, so one that was stopped or never published is not paid for again.
"""

import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO
from urllib.parse import urlsplit

from google.protobuf.json_format import ParseDict
from pydantic import BaseModel, Field

from botmux.admin.publishing.drafts import locked
from botmux.content.files.folder import BotFolder
from botmux.content.files.writing import replace_file
from botmux.content.settings.reading import read_settings
from botmux.content.wordings.sheet import LOCK, SHEET
from botmux.errors import BotmuxError
from botmux.messages import LANGUAGE, tr
from botmux.runtime.release.files import checksum
from botmux.runtime.release.store import WORK_FOLDER
from botmux.v1.console_pb2 import GetEnrichmentResponse, Upload


class RunRecord(BaseModel):
    # The checksums of the bot folder's files that the copies began as.
    base: dict[str, str] = Field(default_factory=dict)
    running: bool = False
    # The fields of botmux.llm.enrichment.Tally.
    tally: dict[str, int] = Field(default_factory=dict)
    # By language.
    error: dict[str, str] = Field(default_factory=dict)


def _files(folder: Path) -> dict[str, Path]:
    return {path.name.lower(): path for path in folder.iterdir() if path.name.lower() in (SHEET, LOCK)}


def _checksums(folder: Path) -> dict[str, str]:
    return {name: checksum(path) for name, path in _files(folder).items()}


@dataclass(frozen=True)
class StoredEnrichment:
    """On disk, so that every process that serves the bot folder sees the same run."""

    root: Path

    @property
    def folder(self) -> Path:
        return self.root / WORK_FOLDER / "enrichment"

    @property
    def stop_file(self) -> Path:
        return self.folder / "stop"

    def read(self) -> RunRecord:
        file = self.folder / "run.json"
        return RunRecord.model_validate_json(file.read_bytes()) if file.exists() else RunRecord()

    def write(self, record: RunRecord) -> None:
        replace_file(self.folder / "run.json", record.model_dump_json().encode())

    def lock(self, wait: bool = False) -> BinaryIO | None:
        """Held by the run's process. None while it is."""
        self.folder.mkdir(exist_ok=True)
        return locked(self.folder / "lock", wait)

    def begin(self) -> None:
        """While it is locked. The copies are made anew if the bot folder's files have changed since the last run."""
        if (base := _checksums(self.root)) != self.read().base:
            for path in _files(self.folder).values():
                path.unlink()
            for name, path in _files(self.root).items():
                shutil.copyfile(path, self.folder / name)
        self.stop_file.unlink(missing_ok=True)
        self.write(RunRecord(base=base, running=True))

    def stop(self) -> None:
        if self.read().running:
            self.stop_file.touch()

    def _host(self) -> str:
        with suppress(BotmuxError):  # A preview says what is wrong with bot.yaml.
            if llm := read_settings(BotFolder(self.root, lambda line: None)).llm:
                return urlsplit(llm.url).netloc
        return ""

    def status(self, with_files: bool) -> GetEnrichmentResponse:
        record = self.read()
        if record.running and (lock := self.lock()):
            with lock:
                record = self.read()
            if record.running:
                record.running = False
                record.error[LANGUAGE.get()] = tr("it was cut short. The server's log may say why.")
        error = record.error.get(LANGUAGE.get(), "")
        status = ParseDict(record.tally, GetEnrichmentResponse(host=self._host(), running=record.running, error=error))
        if not record.running and self.folder.exists():
            # Copies of files that someone has replaced since would undo that person's work.
            status.ready = _checksums(self.root) == record.base != _checksums(self.folder)
        if status.ready and with_files:
            status.files.extend(
                Upload(name=name, content=path.read_bytes()) for name, path in _files(self.folder).items()
            )
        return status
