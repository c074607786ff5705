"""Finds the release to serve or to test, building first if the content or the code changed."""

import shlex
import subprocess
import sys
from collections.abc import Iterable
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from botmux.errors import BotmuxError, warn
from botmux.messages import tr
from botmux.runtime.release.store import WORK_FOLDER, Release, ReleaseStore, content_digest, is_release
from botmux.runtime.stores.location import Location


def to_publish(root: Path) -> str:
    return tr("To publish the folder as it is, run: botmux build {root}", root=shlex.quote(str(root)))


def store_of(root: Path) -> ReleaseStore | None:
    return None if is_release(root) else ReleaseStore(root)


def location_of(root: Path, state: Path | None) -> Location:
    """A release's folder is never written to."""
    return Location.configured(state or (None if is_release(root) else root / WORK_FOLDER))


def _run(command: str, root: Path, *options: str) -> bool:
    """Runs a command in a subprocess, so that this one never imports PyTorch. Returns whether it succeeded."""
    arguments = [sys.executable, "-P", "-m", "botmux", command, *options, "--", str(root)]
    return not subprocess.run(arguments, stdin=subprocess.DEVNULL, stdout=2).returncode


def _upgrade(root: Path, releases: Iterable[Release]) -> None:
    stale = [f"--release={release.id}" for release in releases if not release.manifest.is_fresh]
    if stale and find_spec("torch"):
        _run("upgrade", root, *stale)


def upgraded(root: Path, release: Release) -> Release:
    """Rebuilt from its own content, if other code built it and this installation can build."""
    _upgrade(root, [release])
    return Release.open(release.root).servable()


def upgrade_others(root: Path) -> None:
    """Rebuilds the releases that cannot be served, to allow rollbacks, and the newest, which may be a canary."""
    releases = store.all() if (store := store_of(root)) else []
    _upgrade(root, [release for age, release in enumerate(releases) if not age or not release.manifest.is_servable])


def _build(root: Path, state: Path | None, purpose: str) -> bool:
    return _run("build", root, f"--for={purpose}", *([f"--state={state}"] if state else []))


def current_release(root: Path) -> Release:
    """What customers get. `root` is a bot folder, or the folder of one release. Nothing is built."""
    if is_release(root):
        return Release.open(root).servable()
    with suppress(BotmuxError):  # On a read-only volume, another process must finish a publish that was killed.
        ReleaseStore(root).recover()
    if release := ReleaseStore(root).current():
        return release.servable()
    raise BotmuxError(tr("{root} has no release yet. Make one with: botmux build", root=root))


def _upgraded_current(root: Path) -> Release:
    if release := ReleaseStore(root).current():
        return upgraded(root, release)
    raise BotmuxError(tr("the build failed, and there is no earlier release to run."))


def release_to_serve(root: Path, state: Path | None = None) -> Release:
    """First publishes any changes to the bot folder's files, unless they would bring back withheld content."""
    if is_release(root):
        return current_release(root)
    store = ReleaseStore(root)
    live, content = store.state(), content_digest(root)
    if content != live.current.content:
        # A restart for an upgrade must not publish changes that were waiting in the folder.
        if live.current.content and not store.named(live.current.id).manifest.is_servable:
            store.withhold(content)
        if content in store.state().withheld:
            warn(
                tr(
                    "the bot folder differs from release {id}, which stays current. {to_publish}",
                    id=live.current.id,
                    to_publish=to_publish(root),
                )
            )
        elif not _build(root, state, "serve") and live.current.id:
            warn(
                tr("nothing was published, so the last release, {current_id}, answers.", current_id=store.current_id())
            )
    return _upgraded_current(root)


def _built_from(root: Path, content: str) -> Release | None:
    store = ReleaseStore(root)
    alike = [release for release in store.all() if release.manifest.content == content]
    if release := max(alike, key=lambda release: release.id == store.current_id(), default=None):
        return upgraded(root, release)
    return next((one for one in store.trials() if one.manifest.content == content and one.manifest.is_fresh), None)


def release_to_test(root: Path, state: Path | None = None) -> Release:
    """A release of the bot folder's present files. If it has to be built, no server takes it up."""
    if is_release(root):
        return current_release(root)
    if release := _built_from(root, content := content_digest(root)):
        return release
    if not _build(root, state, "test"):
        raise BotmuxError(tr("the build failed."))
    # The files may have changed again before the build read them.
    return _built_from(root, content) or ReleaseStore(root).trials()[0]


def release_to_ask(root: Path, state: Path | None = None) -> Release:
    """As `release_to_test` if the files have changed since the last build, and can be built. Else the current one."""
    if is_release(root):
        return current_release(root)
    live = ReleaseStore(root).state()
    if content_digest(root) != live.built.content:
        try:
            return release_to_test(root, state)
        except BotmuxError as error:
            if not live.current.id:
                raise
            warn(tr("{error} So the last release, {id}, answers.", error=error, id=live.current.id))
    elif live.built.content != live.current.content:
        warn(
            tr(
                "the current release, {id}, answers. The folder's files are those of {built}.",
                id=live.current.id,
                built=live.built.id,
            )
        )
    return _upgraded_current(root)
