"""botmux upgrade"""

import sys
from argparse import ArgumentParser, Namespace

from botmux.cli.build import check_can_build
from botmux.cli.options import add_folder
from botmux.cli.printing import progress_printer
from botmux.errors import BotmuxError, warn
from botmux.messages import tr
from botmux.runtime.release.store import ReleaseStore, content_digest


def arguments(parser: ArgumentParser) -> None:
    parser.epilog = tr(
        "Each keeps its id and its content, and what is live stays live. Older servers may go on running."
    )
    add_folder(parser)
    parser.add_argument("--release", action="append", metavar="ID", help=tr("only this one (default: all)"))


def run(options: Namespace) -> None:
    check_can_build()
    from botmux.building.upgrade import rebuild

    store, failed = ReleaseStore(options.folder), []
    if not store.current_id():
        raise BotmuxError(tr("{folder} is not a bot folder that has been built.", folder=options.folder))
    releases = list(map(store.named, options.release)) if options.release else store.all()
    if not options.release and not store.named(store.current_id()).manifest.is_fresh:
        store.withhold(content_digest(options.folder))  # So that the restart which follows publishes nothing.
    for release in sorted(releases, key=lambda release: release.id != store.current_id()):
        try:
            rebuild(options.folder, release.id, progress_printer(), warn)
        except BotmuxError as error:
            print(tr("error: release {id}: {error}", id=release.id, error=error), file=sys.stderr)
            failed.append(release.id)
            continue
        print(tr("Release {id} is up to date.", id=release.id))
    if failed:
        raise BotmuxError(tr("not rebuilt: {failed}.", failed=failed))
