"""The releases of a bot folder. They never change, and one small file names the current one."""

import fcntl
import os
import re
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from botmux.errors import BotmuxError, NotFoundError
from botmux.runtime.release.manifest import Manifest, checksums, digest

WORK_FOLDER = ".botmux"
KEPT_RELEASES = 5
_ID = re.compile("[0-9a-f]{12}")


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


def bot_folder_of(folder: Path) -> Path:
    """The bot folder that a release's folder is in. Any other folder is its own."""
    above = folder.resolve().parent.parent
    return above.parent if is_release(folder) and above.name == WORK_FOLDER else folder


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

    @property
    def built(self) -> float:
        return self.folder.stat().st_mtime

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

    def current_id(self) -> str:
        """Empty if nothing has been built."""
        return self._pointed("current")

    def current(self) -> Release | None:
        return self.named(release_id) if (release_id := self.current_id()) else None

    def last_built(self) -> Release | None:
        """It is not the current one while it is a candidate, or after a rollback."""
        return self.named(release_id) if (release_id := self._pointed("built")) else None

    def folder_of(self, release_id: str) -> Path:
        if not _ID.fullmatch(release_id) or not (self._releases / release_id).is_dir():
            raise NotFoundError(f"there is no release {release_id[:40]!a}. botmux releases lists them.")
        return self._releases / release_id

    def named(self, release_id: str) -> Release:
        return Release.open(self.folder_of(release_id))

    def all(self) -> list[Release]:
        """Newest first, without any that cannot be read."""
        releases = []
        for folder in self._folders():
            with suppress(BotmuxError):
                releases.append(Release.open(folder))
        return releases

    def make_current(self, release_id: str) -> None:
        self._point("current", self.folder_of(release_id).name)

    def publish(self, staged: Path, manifest: Manifest, current: bool = True) -> Release:
        """Makes a finished folder a release. Whenever this is cut short, one whole release is current."""
        described = manifest.model_dump_json(indent=1)
        (staged / "manifest.json").write_text(described, "utf-8")
        release = Release(self._releases / digest(described)[:12], manifest)
        self._releases.mkdir(exist_ok=True)
        if release.folder.exists() and checksums(release.folder) != checksums(staged):
            shutil.rmtree(release.folder)
        if not release.folder.exists():
            for path in filter(Path.is_file, staged.rglob("*")):
                flush(path)
            staged.rename(release.folder)
        release.folder.touch()
        if current or not self.current_id():
            self.make_current(release.id)
        self._point("built", release.id)
        for old in [folder for folder in self._folders() if folder != release.folder][KEPT_RELEASES - 1 :]:
            if old.name != self.current_id():
                _delete_unless_held(old)
        return release

    def _folders(self) -> list[Path]:
        return sorted(filter(Path.is_dir, self._releases.glob("*")), key=lambda path: -path.stat().st_mtime)

    def _pointed(self, name: str) -> str:
        return (self.work / name).read_text().strip() if (self.work / name).exists() else ""

    def _point(self, name: str, release_id: str) -> None:
        new = self.work / f"{name}.{uuid.uuid4().hex}"
        try:
            new.write_text(release_id + "\n")
            flush(new)
            new.replace(self.work / name)
        except OSError as error:
            raise BotmuxError(f"cannot write to {self.work}: {error.strerror}") from None


def _delete_unless_held(folder: Path) -> None:
    with suppress(BlockingIOError), (folder / "manifest.json").open("ab") as file:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        shutil.rmtree(folder)


def flush(path: Path) -> None:
    with path.open("rb") as file:
        os.fsync(file.fileno())
