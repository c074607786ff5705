"""botmux build"""

import sys
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from importlib.util import find_spec

from botmux.cli.options import add_folder, add_state
from botmux.errors import BotmuxError
from botmux.runtime.release.store import ReleaseStore
from botmux.runtime.wiring.current import location_of


def arguments(parser: ArgumentParser) -> None:
    parser.epilog = "Running servers take it up. If the build fails, the last release stays in use."
    add_folder(parser)
    parser.add_argument("--candidate", action="store_true", help="leave the current release in use, to canary this one")
    add_state(parser)


def check_can_build() -> None:
    if not find_spec("torch"):
        raise BotmuxError("this installation can only serve, as it has no PyTorch. Use the botmux-build image.")


def progress_printer() -> Callable[[str], None]:
    started = time.monotonic()
    return lambda line: print(f"[{time.monotonic() - started:5.1f} s] {line}", file=sys.stderr)


def warn(line: str) -> None:
    print(f"warning: {line}", file=sys.stderr)


def run(options: Namespace) -> None:
    check_can_build()
    from botmux.building.build import build

    started, location = time.monotonic(), location_of(options.folder, options.state)
    release = build(options.folder, progress_printer(), warn, not options.candidate, location=location)
    for name, part in release.manifest.parts.items():
        for number, line in enumerate(part.report):
            print(f"{'' if number else name:10}{line}")
    role = "current" if release.id == ReleaseStore(options.folder).current_id() else "a candidate"
    print(f"Release {release.id} is {role}, after {time.monotonic() - started:.1f} s: {release.folder}")
