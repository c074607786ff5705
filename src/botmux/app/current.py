"""Finds the release to run, building one first if the content changed."""

import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from botmux.content.listing import list_files
from botmux.errors import BotmuxError
from botmux.release.manifest import checksums, digest
from botmux.release.store import Release, ReleaseStore, is_release
from botmux.version import VERSION


def current_release(root: Path, or_last: bool = True) -> Release:
    """`root` is a bot folder, or the folder of one release. If the build fails, `or_last` settles for the last one."""
    if is_release(root):
        return Release.open(root)
    content, store, last = digest(checksums(root, list_files(root))), ReleaseStore(root), None
    with suppress(BotmuxError):
        last = store.current()
    if last and (last.manifest.content, last.manifest.version) == (content, VERSION):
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
