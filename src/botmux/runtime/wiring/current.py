"""Finds the release to run, building first if the content or the code changed."""

import subprocess
import sys
from collections.abc import Iterable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from botmux.errors import BotmuxError
from botmux.runtime.release.store import WORK_FOLDER, Release, ReleaseStore, content_digest, is_release
from botmux.runtime.stores.location import Location


def store_of(root: Path) -> ReleaseStore | None:
    return None if is_release(root) else ReleaseStore(root)


def location_of(root: Path, state: Path | None) -> Location:
    """A release's folder is never written to."""
    return Location.configured(state or (None if is_release(root) else root / WORK_FOLDER))


def _run(command: str, root: Path, *options: str) -> bool:
    """Whether it worked. It has a process of its own, so that this one never holds PyTorch."""
    arguments = [sys.executable, "-P", "-m", "botmux", command, *options, "--", str(root)]
    return not subprocess.run(arguments, stdin=subprocess.DEVNULL, stdout=2).returncode


def _warn(line: str) -> None:
    print(f"warning: {line}", file=sys.stderr)


def _upgrade(root: Path, releases: Iterable[Release]) -> None:
    stale = [f"--release={release.id}" for release in releases if not release.manifest.is_fresh]
    if stale and find_spec("torch"):
        _run("upgrade", root, *stale)


def upgraded(root: Path, release: Release) -> Release:
    """Rebuilt from its own content, if other code built it and this installation can build."""
    _upgrade(root, [release])
    return Release.open(release.root).servable()


def upgrade_others(root: Path) -> None:
    """So that a server can go back to any release, and finds the newest, which may be a canary, fresh."""
    releases = store.all() if (store := store_of(root)) else []
    _upgrade(root, [release for age, release in enumerate(releases) if not age or not release.manifest.is_servable])


def current_release(root: Path, or_last: bool = True, build: bool = True) -> Release:
    """`root` is a bot folder, or the folder of one release. Unless `or_last`, only the folder's content will do."""
    if is_release(root):
        return Release.open(root).servable()
    store, last, built = ReleaseStore(root), None, None
    if not build:
        if last := store.current():
            return last.servable()
        raise BotmuxError(f"{root} has no release yet. Make one with: botmux build")
    content = content_digest(root)
    with suppress(BotmuxError):
        last = store.current()
        built = store.last_built()
    # Content that was built as a candidate, or was rolled back, must not become current through a restart.
    if last and built and built.manifest.content == content:
        return upgraded(root, last)
    if last and or_last and (not last.manifest.is_servable or store.held_back() == content):
        _warn("an upgrade does not publish the changes in the bot folder. To publish them, run: botmux build")
        return upgraded(root, last)
    if _run("build", root):
        return store.named(store.current_id())
    if not or_last:
        raise BotmuxError("the build failed.")
    if last is None:
        raise BotmuxError("the build failed, and there is no earlier release to run.")
    _warn(f"the build failed, so the last release, {last.id}, answers.")
    return upgraded(root, last)
