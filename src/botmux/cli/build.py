"""botmux build"""

import time
from argparse import SUPPRESS, ArgumentParser, Namespace
from functools import partial
from importlib.util import find_spec

from botmux.cli.options import add_folder, add_state
from botmux.cli.printing import progress_printer
from botmux.errors import BotmuxError, warn
from botmux.messages import tr
from botmux.runtime.release.store import ReleaseStore
from botmux.runtime.wiring.current import location_of


def arguments(parser: ArgumentParser) -> None:
    parser.epilog = tr("Running servers take it up. If the build fails, the last release stays in use.")
    add_folder(parser)
    parser.add_argument(
        "--candidate", action="store_true", help=tr("leave the current release in use, to canary this one")
    )
    # For the commands that build in a process of their own.
    parser.add_argument("--for", dest="purpose", choices=("serve", "test"), help=SUPPRESS)
    add_state(parser)


def check_can_build() -> None:
    if not find_spec("torch"):
        raise BotmuxError(tr("this installation can only serve, as it has no PyTorch. Use the botmux-build image."))


def run(options: Namespace) -> None:
    check_can_build()
    from botmux.admin.accounts.audit import record_at
    from botmux.admin.publishing.withheld import refuse_withheld
    from botmux.building.build import Builder
    from botmux.cli.audit import os_user

    root, started = options.folder, time.monotonic()
    builder = Builder(root, progress_printer(), warn, location_of(root, options.state))
    if options.purpose == "test":
        release, role = builder.trial(), tr("for testing only")
    else:
        check = partial(refuse_withheld, root) if options.purpose == "serve" else None
        release = builder.build(options.candidate, check)
        is_current = release.id == ReleaseStore(root).current_id()
        role = tr("current") if is_current else tr("a candidate")
        record_at(builder.location, os_user(), "publish" if is_current else "build_candidate", release.id)
    for name, part in release.manifest.parts.items():
        for number, line in enumerate(part.worded_report()):
            print(f"{'' if number else name:10}{line}")
    print(
        tr(
            "Release {id} is {role}, after {seconds:.1f} s: {folder}",
            id=release.id,
            role=role,
            seconds=time.monotonic() - started,
            folder=release.folder,
        )
    )
