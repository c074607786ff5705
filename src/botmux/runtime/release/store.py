"""The releases of a bot folder. Their content never changes, and one small file names the current one.

releases/ID/                    the first build
releases/ID/rebuilt/CODE/       the same content, built by other code
content/DIGEST/                 its source files, kept apart: a release may be copied, and a sheet may be private
trials/ID/                      a build that is only for testing, which no server can be switched to
current, built, state.json      the ReleaseState
"""

import fcntl
import json
import os
import re
import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from botmux.errors import BotmuxError, NotFoundError
from botmux.messages import tr
from botmux.runtime.release.files import checksum, checksums, digest, flush, read_json
from botmux.runtime.release.journal import Files, Journal
from botmux.runtime.release.listing import list_files
from botmux.runtime.release.manifest import UPGRADE, Manifest
from botmux.runtime.release.state import Ref, ReleaseState

WORK_FOLDER = ".botmux"
KEPT_RELEASES = 5
# One for the running code, and one for the version before it.
_KEPT_REBUILDS = 2
_KEPT_TRIALS = 2
_ID = re.compile("[0-9a-f]{12}")


def _link_or_copy(source: str, target: str) -> None:
    try:
        os.link(source, target)
    except OSError:  # Another file system.
        shutil.copy(source, target)


def link_tree(source: Path, target: Path) -> None:
    """Shares files that never change, so that a model is on disk once however many releases use it."""
    shutil.copytree(source, target, copy_function=_link_or_copy, dirs_exist_ok=True)


def is_release(folder: Path) -> bool:
    """manifest.json alone does not tell, since a bot folder may have a file of that name."""
    return (folder / "manifest.json").exists() and (folder / "encoder").is_dir()


def bot_folder_of(folder: Path) -> Path:
    """The bot folder that contains a release's folder. Any other folder is returned as it is."""
    above = folder.resolve().parent.parent
    return above.parent if is_release(folder) and above.name == WORK_FOLDER else folder


def content_digest(folder: Path) -> str:
    """The digest of a bot folder's files, as Manifest.content records it."""
    return digest(checksums(folder, list_files(folder)))


@dataclass(frozen=True)
class Release:
    root: Path
    # The build that is used: the root itself, or a rebuild inside it.
    folder: Path
    manifest: Manifest

    @classmethod
    def original(cls, root: Path) -> "Release":
        return cls(root, root, Manifest.read(root))

    @classmethod
    def open(cls, root: Path) -> "Release":
        """Chooses the build that this code made, or else the newest that it can serve, or else the newest."""
        builds = []
        for folder in _newest_first(root / "rebuilt"):
            with suppress(BotmuxError):
                builds.append(cls(root, folder, Manifest.read(folder)))
        builds.append(cls.original(root))
        if len(builds) == 1:
            return builds[0]
        return max(builds, key=lambda build: (build.manifest.is_fresh, build.manifest.is_servable))

    @property
    def id(self) -> str:
        return self.root.name

    @property
    def ref(self) -> Ref:
        return Ref(self.id, self.manifest.content)

    @property
    def built(self) -> float:
        return self.root.stat().st_mtime

    @contextmanager
    def held(self) -> Iterator[None]:
        """While any process holds a release, no build deletes it."""
        with (self.root / "manifest.json").open("rb") as first, (self.folder / "manifest.json").open("rb") as used:
            fcntl.flock(first, fcntl.LOCK_SH)
            fcntl.flock(used, fcntl.LOCK_SH)
            yield

    def servable(self) -> "Release":
        if not self.manifest.is_servable:
            raise BotmuxError(
                tr("release {id} was built by another version of botmux. {upgrade}", id=self.id, upgrade=UPGRADE)
            )
        return self

    def is_intact(self, part: str) -> bool:
        return checksums(self.folder / part) == self.manifest.parts[part].files

    def part(self, name: str) -> Path:
        """A part's folder, after verifying its checksums."""
        if name not in self.servable().manifest.parts:
            raise BotmuxError(
                tr("release {id} has no {name}: the bot folder has no content for it.", id=self.id, name=name)
            )
        if not self.is_intact(name):
            raise BotmuxError(
                tr("the {name} part of release {id} is damaged. Run botmux build again.", name=name, id=self.id)
            )
        return self.folder / name


class ReleaseStore:
    def __init__(self, bot_folder: Path) -> None:
        self.work = bot_folder / WORK_FOLDER
        self._releases, self._trials = self.work / "releases", self.work / "trials"
        self.journal = Journal(bot_folder, self.work)

    def current_id(self) -> str:
        """Empty if nothing has been built."""
        return self._pointed("current")

    def current(self) -> Release | None:
        return self.named(release_id) if (release_id := self.current_id()) else None

    def folder_of(self, release_id: str) -> Path:
        if not _ID.fullmatch(release_id) or not (self._releases / release_id).is_dir():
            raise NotFoundError(
                tr("there is no release {release_id!a}. botmux releases lists them.", release_id=release_id[:40])
            )
        return self._releases / release_id

    def named(self, release_id: str) -> Release:
        return Release.open(self.folder_of(release_id))

    def all(self) -> list[Release]:
        """Newest first, without any that cannot be read."""
        return _open_all(self._releases)

    def trials(self) -> list[Release]:
        return _open_all(self._trials)

    def recover(self) -> None:
        """Finishes a change that a killed process had committed, and waits for one that is under way."""
        if self.journal.is_pending:
            with self.journal.locked():
                pass

    def state(self) -> ReleaseState:
        self.recover()
        return self._read_state()

    def change(self, transition: Callable[[ReleaseState], ReleaseState], files: Files | None = None) -> ReleaseState:
        """Applies a transition and writes `files` as one atomic step, under a lock that all processes share."""
        with self.journal.locked():
            state = transition(self._read_state())
            rest = json.dumps({"withheld": state.withheld, "switches": state.switches, "failed": state.failed})
            own = {"state.json": rest, "built": state.built.id, "current": state.current.id}
            self.journal.commit({**(files or {}), **{self.work / n: f"{text}\n".encode() for n, text in own.items()}})
        return state

    def make_current(self, release_id: str, expected: str = "") -> None:
        """Refused if `expected` is given, and is no longer the current release."""
        self.change(lambda state: state.switch(self.named(release_id).ref, expected))

    def withhold(self, content: str) -> None:
        if content not in self.state().withheld:
            self.change(lambda state: state.withhold(content))

    def note_test(self, content: str, passed: bool) -> None:
        if (state := self.state()).tested(content, passed) != state:
            self.change(lambda state: state.tested(content, passed))

    @contextmanager
    def building(self) -> Iterator[Path]:
        """Holds the build lock, and yields the path of a staging folder, which the caller creates."""
        list_files(self.work.parent)  # Raises if there is no such folder, before anything is written there.
        self.work.mkdir(exist_ok=True)
        (self.work / ".gitignore").write_text("*\n")
        with FileLock(self.work / "build.lock"):
            self.recover()
            shutil.rmtree(staged := self.work / "staging", ignore_errors=True)
            try:
                yield staged
            finally:
                shutil.rmtree(staged, ignore_errors=True)
                # Pruning never fails a build. On NFS a folder cannot be removed while a file in it is open.
                with suppress(BotmuxError, OSError):
                    self._prune()

    def kept_content(self, content: str) -> Path:
        return self.work / "content" / content

    def keep_content(self, folder: Path) -> Path:
        """Copies a bot folder's files, while `building`. Unchanged files are hard links to the previous copy."""
        earlier, copy = _newest_first(self.work / "content")[:1], self.kept_content(uuid.uuid4().hex)
        copy.mkdir(parents=True)
        for path in list_files(folder):
            (target := copy / (name := path.relative_to(folder))).parent.mkdir(parents=True, exist_ok=True)
            if earlier and (old := earlier[0] / name).is_file() and checksum(old) == checksum(path):
                _link_or_copy(str(old), str(target))
            else:
                shutil.copy(path, target)
                flush(target)
        kept = self.kept_content(content_digest(copy))
        if kept.is_dir() and content_digest(kept) == kept.name:
            return kept
        shutil.rmtree(kept, ignore_errors=True)
        return copy.rename(kept)

    def add(self, staged: Path, manifest: Manifest, trial: bool = False) -> Release:
        """Makes a finished folder a release, while `building`. That does not make it live."""
        root = (self._trials if trial else self._releases) / digest(manifest.model_dump_json())[:12]
        self._install(staged, manifest, root)
        root.touch()
        return Release(root, root, manifest)

    def add_rebuild(self, release: Release, staged: Path, manifest: Manifest) -> Release:
        """The first build stays, for the replicas that still run the old code and for going back to it."""
        folder, before = release.root / "rebuilt" / manifest.code, release.root.stat()
        if not folder.parent.exists():
            folder.parent.mkdir()
            os.utime(release.root, ns=(before.st_atime_ns, before.st_mtime_ns))  # Releases are ordered by it.
        self._install(staged, manifest, folder)
        for old in [other for other in _newest_first(folder.parent) if other != folder][_KEPT_REBUILDS - 1 :]:
            self._discard_unless_held(old)
        return Release(release.root, folder, manifest)

    def _install(self, staged: Path, manifest: Manifest, folder: Path) -> None:
        """A folder that is already there is replaced only if it is damaged."""
        (staged / "manifest.json").write_text(manifest.model_dump_json(indent=1, by_alias=True), "utf-8")
        if folder.exists():
            found = {name: value for name, value in checksums(folder).items() if not name.startswith("rebuilt/")}
            if found == checksums(staged):
                return
            self._discard(folder)
        for path in filter(Path.is_file, staged.rglob("*")):
            flush(path)
        folder.parent.mkdir(exist_ok=True)
        staged.rename(folder)

    def _discard(self, folder: Path) -> None:
        (self.work / "trash").mkdir(exist_ok=True)
        folder.rename(self.work / "trash" / uuid.uuid4().hex)

    def _discard_unless_held(self, folder: Path) -> None:
        with suppress(OSError), (folder / "manifest.json").open("ab") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            self._discard(folder)

    def _prune(self) -> None:
        with self.journal.locked():  # So that no rollback goes to a release as it is deleted.
            needed, failed = (self._pointed("current"), self._pointed("built")), self._read_state().failed
            old = [folder for folder in _newest_first(self._releases)[KEPT_RELEASES:] if folder.name not in needed]
            for folder in (*old, *_newest_first(self._trials)[_KEPT_TRIALS:]):
                self._discard_unless_held(folder)
        shutil.rmtree(self.work / "trash", ignore_errors=True)
        # An unreadable release raises here, so no content is deleted that it might need.
        used = {Manifest.read(root).content for root in _newest_first(self._releases)}
        used |= {failed, *(trial.manifest.content for trial in self.trials())}
        for folder in _newest_first(self.work / "content"):
            if folder.name not in used:
                shutil.rmtree(folder, ignore_errors=True)

    def _pointed(self, name: str) -> str:
        return (self.work / name).read_text().strip() if (self.work / name).exists() else ""

    def _ref(self, name: str) -> Ref:
        with suppress(BotmuxError):
            return self.named(self._pointed(name)).ref
        return Ref(self._pointed(name))

    def _read_state(self) -> ReleaseState:
        rest = read_json(self.work / "state.json") if (self.work / "state.json").exists() else {}
        others = tuple(rest.get("withheld", ())), rest.get("switches", 0), rest.get("failed", "")
        return ReleaseState(self._ref("current"), self._ref("built"), *others).withhold()


def _newest_first(parent: Path) -> list[Path]:
    return sorted(filter(Path.is_dir, parent.glob("*")), key=lambda path: -path.stat().st_mtime)


def _open_all(parent: Path) -> list[Release]:
    releases = []
    for folder in _newest_first(parent):
        with suppress(BotmuxError):
            releases.append(Release.open(folder))
    return releases
