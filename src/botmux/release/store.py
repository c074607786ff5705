"""The releases of a bot folder. They never change, and one small file names the current one."""

import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from botmux.errors import BotmuxError
from botmux.release.manifest import Manifest, checksums, digest

WORK_FOLDER = ".botmux"
KEPT_RELEASES = 5


def _link_or_copy(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:  # Another file system.
        shutil.copyfile(source, target)


def link_tree(source: Path, target: Path) -> None:
    """Shares files that never change, so that a model is on disk once however many releases use it."""
    shutil.copytree(source, target, copy_function=_link_or_copy, dirs_exist_ok=True)


def is_release(folder: Path) -> bool:
    """A bot folder may have a manifest.json of its own."""
    return (folder / "manifest.json").exists() and (folder / "encoder").is_dir()


@dataclass(frozen=True)
class Release:
    folder: Path
    manifest: Manifest

    @classmethod
    def open(cls, folder: Path) -> "Release":
        return cls(folder, Manifest.read(folder))

    @property
    def id(self) -> str:
        return self.folder.name

    @contextmanager
    def held(self) -> Iterator[None]:
        """While any process holds a release, no build deletes it."""
        with (self.folder / "manifest.json").open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH)
            yield

    def is_intact(self, part: str) -> bool:
        return checksums(self.folder / part) == self.manifest.parts[part].files

    def part(self, name: str) -> Path:
        """A part's folder, once its checksums are found right."""
        if name not in self.manifest.parts:
            raise BotmuxError(f"release {self.id} has no {name}: the bot folder has no content for it.")
        if not self.is_intact(name):
            raise BotmuxError(f"the {name} part of release {self.id} is damaged. Run botmux build again.")
        return self.folder / name


class ReleaseStore:
    def __init__(self, bot_folder: Path) -> None:
        self.work = bot_folder / WORK_FOLDER
        self._releases = self.work / "releases"
        self._pointer = self.work / "current"

    def current(self) -> Release | None:
        return self.named(self._pointer.read_text().strip()) if self._pointer.exists() else None

    def named(self, release_id: str) -> Release:
        return Release.open(self._releases / release_id)

    def publish(self, staged: Path, manifest: Manifest) -> Release:
        """Makes a finished folder the current release. Whenever this is cut short, one whole release is current."""
        described = manifest.model_dump_json(indent=1)
        (staged / "manifest.json").write_text(described, "utf-8")
        release = Release(self._releases / digest(described)[:12], manifest)
        self._releases.mkdir(exist_ok=True)
        if release.folder.exists() and checksums(release.folder) != checksums(staged):
            shutil.rmtree(release.folder)
        if not release.folder.exists():
            for path in filter(Path.is_file, staged.rglob("*")):
                _flush(path)
            staged.rename(release.folder)
        release.folder.touch()
        pointer = self._pointer.with_suffix(".new")
        pointer.write_text(release.id + "\n")
        _flush(pointer)
        pointer.replace(self._pointer)
        others = sorted(set(self._releases.iterdir()) - {release.folder}, key=lambda path: -path.stat().st_mtime)
        for old in others[KEPT_RELEASES - 1 :]:
            _delete_unless_held(old)
        return release


def _delete_unless_held(folder: Path) -> None:
    with suppress(BlockingIOError), (folder / "manifest.json").open("ab") as file:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        shutil.rmtree(folder)


def _flush(path: Path) -> None:
    with path.open("rb") as file:
        os.fsync(file.fileno())
