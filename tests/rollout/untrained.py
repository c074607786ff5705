"""Releases with no trained part, for tests of what is live. All else is real: the store, the commands and the files."""

import os
from contextlib import contextmanager
from itertools import count
from unittest.mock import patch

from botmux.building import build
from botmux.cli.main import main
from botmux.runtime.release.files import digest
from botmux.runtime.release.formats import code_digest
from botmux.runtime.release.manifest import Manifest
from botmux.runtime.wiring import current


def _no_parts(root, models, read, staged, progress):
    progress("building")
    staged.mkdir()
    return Manifest(version="", code=code_digest(), content=digest(read.files), settings={}, parts={})


def _in_this_process(command, root, *options):
    return not main([command, *options, "--", str(root)])


@contextmanager
def untrained():
    with (
        patch.object(build, "build_parts", _no_parts),
        patch.object(current, "_run", _in_this_process),
        # The command sets thread counts. Waiting for the disk would be most of the time that is left.
        patch.dict(os.environ),
        patch.object(os, "fsync"),
    ):
        yield


class Killed(BaseException):
    pass


@contextmanager
def killed_at(step):
    """After that many renames and deletions, each one fails, so that no cleanup runs either. None never fails."""
    steps = count()

    def dying(real):
        def call(*arguments, **options):
            if step is not None and next(steps) >= step:
                raise Killed
            return real(*arguments, **options)

        return call

    with patch.multiple(os, **{name: dying(getattr(os, name)) for name in ("rename", "replace", "unlink", "rmdir")}):
        yield
