"""Replaces several files as one step, even if the process is killed half way.

The new files are first written beside the old ones under hidden names. Writing the journal, which lists them, commits
the step. Whoever takes the lock and finds a journal finishes the renames.
"""

import errno
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from botmux.errors import BotmuxError
from botmux.messages import tr
from botmux.runtime.release.files import checksum, flush, read_json, write_json

# The new bytes of each file, or None to delete it.
Files = Mapping[Path, bytes | None]


def _staged(path: Path) -> Path:
    return path.with_name(f".{path.name}.new")


def _version(path: Path) -> str:
    return checksum(path) if path.exists() else ""


def _stage(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    (staged := _staged(path)).unlink(missing_ok=True)
    try:
        os.link(path, staged, follow_symlinks=False)
        staged.unlink()
    except OSError as error:
        # A file that is bind-mounted on its own cannot be replaced. The trial link finds that out before the commit.
        if error.errno == errno.EXDEV:
            raise
    staged.write_bytes(data)
    flush(staged)
    if path.exists():
        shutil.copymode(path, staged)


class Journal:
    """The files are under `root`, and the journal and its lock are in `work`."""

    def __init__(self, root: Path, work: Path) -> None:
        self._root, self._work, self._file = root, work, work / "journal.json"

    @property
    def is_pending(self) -> bool:
        return self._file.exists()

    @contextmanager
    def locked(self) -> Iterator[None]:
        try:
            with FileLock(self._work / "journal.lock"):
                self._finish()
                yield
        except OSError as error:
            raise BotmuxError(
                tr(
                    "cannot write to {filename}: {strerror}",
                    filename=error.filename or self._root,
                    strerror=error.strerror,
                )
            ) from None

    def commit(self, files: Files) -> None:
        """Needs the lock. A full disk or a missing permission shows before the commit, and changes no file."""
        try:
            for path, data in files.items():
                _stage(path, data or b"")
            steps = [(os.path.relpath(path, self._root), _version(path), data is None) for path, data in files.items()]
            write_json(_staged(self._file), steps)
            for path in (_staged(self._file), *{path.parent for path in files}):
                flush(path)
            _staged(self._file).replace(self._file)
        except OSError:
            for path in filter(Path.exists, map(_staged, files)):
                path.unlink()
            raise
        flush(self._work)
        self._finish()

    def _finish(self) -> None:
        if not self.is_pending:
            return
        steps = [(self._root / name, version, deleted) for name, version, deleted in read_json(self._file)]
        for path, version, deleted in steps:
            # A file that someone has changed since the commit is newer than the journal's, and stays.
            if _staged(path).exists() and _version(path) == version:
                if deleted:
                    path.unlink(missing_ok=True)
                else:
                    _staged(path).replace(path)
            _staged(path).unlink(missing_ok=True)
        for folder in filter(Path.exists, {path.parent for path, _, _ in steps}):
            flush(folder)
        self._file.unlink()
