"""Finds the release to run, building one first if the content changed."""

import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from botmux.content.files.listing import list_files
from botmux.errors import BotmuxError
from botmux.runtime.release.manifest import checksums, digest
from botmux.runtime.release.store import WORK_FOLDER, Release, ReleaseStore, is_release
from botmux.runtime.stores.location import Location
from botmux.version import VERSION


def store_of(root: Path) -> ReleaseStore | None:
    return None if is_release(root) else ReleaseStore(root)


def location_of(root: Path, state: Path | None) -> Location:
    """A release's folder is never written to."""
    return Location.configured(state or (None if is_release(root) else root / WORK_FOLDER))


def content_digest(root: Path) -> str:
    """What a release that was built from the bot folder as it is has in its manifest."""
    return digest(checksums(root, list_files(root)))


def current_release(root: Path, or_last: bool = True, build: bool = True) -> Release:
    """`root` is a bot folder, or the folder of one release. If the build fails, `or_last` settles for the last one."""
    if is_release(root):
        return Release.open(root)
    store, last, built = ReleaseStore(root), None, None
    if not build:
        if last := store.current():
            return last
        raise BotmuxError(f"{root} has no release yet. Make one with: botmux build")
    content = content_digest(root)
    with suppress(BotmuxError):
        last = store.current()
        built = store.last_built()
    # Content that was built as a candidate, or was rolled back, must not become current through a restart.
    if last and built and (built.manifest.content, built.manifest.version) == (content, VERSION):
        return last
    # In a process of its own, so that this one never holds PyTorch.
    command = [sys.executable, "-P", "-m", "botmux", "build", "--", str(root)]
    failed = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=2).returncode
    if failed and not or_last:
        raise BotmuxError("the build failed.")
    if failed and last:
        print(f"warning: the build failed, so the last release, {last.id}, answers.", file=sys.stderr)
    release = last if failed else store.current()
    if release is None:
        raise BotmuxError("the build failed, and there is no earlier release to run.")
    return release
