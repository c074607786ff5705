"""botmux releases"""

from argparse import ArgumentParser, Namespace

from botmux.admin.accounts.audit import record_at
from botmux.cli.audit import os_user
from botmux.cli.options import add_folder, add_state
from botmux.cli.printing import when
from botmux.cli.remote import EITHER, admin_call, is_address
from botmux.errors import BotmuxError
from botmux.messages import tr
from botmux.runtime.release.store import ReleaseStore
from botmux.runtime.wiring.current import location_of, upgraded
from botmux.v1.rollout_pb2 import ListReleasesRequest, UseReleaseRequest
from botmux.v1.rollout_pb2_grpc import RolloutServiceStub


def arguments(parser: ArgumentParser) -> None:
    add_folder(parser, EITHER)
    parser.add_argument("--use", metavar="RELEASE", help=tr("make this one current. Running servers follow."))
    parser.add_argument(
        "--from", dest="expected", metavar="RELEASE", help=tr("refuse --use unless this one is current")
    )
    add_state(parser)


def run(options: Namespace) -> None:
    target = options.folder
    if is_address(target):
        if options.use:
            request = UseReleaseRequest(release=options.use, expected=options.expected)
            admin_call(target, RolloutServiceStub, "UseRelease", request)
        listed = admin_call(target, RolloutServiceStub, "ListReleases", ListReleasesRequest()).releases
        rows = [(release.id, release.built, release.current) for release in listed]
    else:
        store = ReleaseStore(target)
        if options.use:
            expected = options.expected or store.state().current.id
            release = upgraded(target, store.named(options.use))
            for part in release.manifest.parts:
                release.part(part)  # Raises if it is damaged.
            store.make_current(release.id, expected)
            record_at(location_of(target, options.state), os_user(), "use_release", release.id)
        rows = [(release.id, release.built, release.id == store.current_id()) for release in store.all()]
    if not rows:
        raise BotmuxError(tr("{target} is not a bot folder that has been built.", target=target))
    for release_id, built, current in rows:
        print(f"{release_id}  {when(built)}{tr('  current') * current}")
