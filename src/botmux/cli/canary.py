"""botmux canary"""

import os
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from google.protobuf.json_format import MessageToDict

from botmux.cli.options import count, number, pair
from botmux.cli.printing import padding, print_line, when
from botmux.cli.remote import admin_call
from botmux.messages import Lazy, tr
from botmux.router.canary.records import has_traffic
from botmux.v1 import rollout_pb2 as pb
from botmux.v1.rollout_pb2_grpc import RolloutServiceStub

_PERCENT = number(0.01, 100)
_STATES = {
    pb.CANARY_STATE_RUNNING: Lazy("running"),
    pb.CANARY_STATE_PROMOTED: Lazy("promoted"),
    pb.CANARY_STATE_ROLLED_BACK: Lazy("rolled back"),
    pb.CANARY_STATE_ABORTED: Lazy("aborted"),
    pb.CANARY_STATE_FINISHED: Lazy("finished"),
}


def arguments(parser: ArgumentParser) -> None:
    parser.epilog = tr("It sends BOTMUX_ADMIN_KEY, if that is set.")
    steps = parser.add_subparsers(required=True, dest="step", metavar="STEP")
    start = steps.add_parser("start", help=tr("give it a share of the sessions, or change its share"))
    subject = start.add_mutually_exclusive_group(required=True)
    subject.add_argument("--release", metavar="ID", help=tr("a release from botmux build --candidate"))
    subject.add_argument("--service", type=pair, metavar="NAME=HOST:PORT", help=tr("another copy of one service"))
    start.add_argument("--weight", type=_PERCENT, default=10, metavar="PERCENT", help=tr("default: %(default)s"))
    start.add_argument("--shadow", action="store_true", help=tr("only compare its replies, and show users none"))
    start.add_argument(
        "--max-disagreement", type=_PERCENT, default=20, metavar="PERCENT", help=tr("of answers (default: %(default)s)")
    )
    steps.add_parser("show", help=tr("print the last canary and its evidence"))
    promote = steps.add_parser(
        "promote", help=tr("run the test cases, then give it all traffic. Exits with 1 if it fails.")
    )
    promote.add_argument("--allow-untested", action="store_true", help=tr("go ahead if there are no test cases"))
    abort = steps.add_parser("abort", help=tr("send all traffic to the stable side again"))
    for step in (promote, abort):
        step.add_argument(
            "--id", type=count, metavar="N", help=tr("which canary (default: the last that you started or saw)")
        )
    for step in steps.choices.values():
        step.add_argument("router", metavar="HOST:PORT", help=tr("any replica of the router"))
        step.add_argument("--json", action="store_true", help=tr("print the Canary message"))


def _note_of(router: str) -> Path:
    """The file with the id of the last active canary that this user saw. `promote` and `abort` default to it."""
    home = os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state"
    return Path(home, "botmux", f"canary-{quote(router, safe='')}")


def _meant(options: Namespace) -> int:
    with suppress(OSError, ValueError):
        return int(options.id or _note_of(options.router).read_text())
    return 0


def _remember(router: str, canary: pb.Canary) -> None:
    with suppress(OSError):
        (note := _note_of(router)).unlink(missing_ok=True)
        if has_traffic(canary):
            note.parent.mkdir(parents=True, exist_ok=True)
            note.write_text(str(canary.id))


def _show(canary: pb.Canary) -> None:
    plan, evidence = canary.plan, canary.evidence
    state = _STATES[canary.state]
    subject = (
        tr("release {release}", release=plan.release)
        if plan.release
        else tr("{service} at {address}", service=plan.service, address=plan.address)
    )
    reason = tr("; {reason}", reason=canary.reason) * bool(canary.reason)
    print_line(tr("Canary {id}, {subject}: {state}", id=canary.id, subject=subject, state=state) + reason)
    verb, share = tr("Shadowing") if plan.shadow else tr("Serving"), 100 * plan.weight
    print(tr("{verb} {share:.4g}% of sessions from {when}", verb=verb, share=share, when=when(canary.started)))
    if turns := evidence.turns:
        sides = evidence.stable, evidence.canary
        for label, *cells in (
            (tr("{turns:,} {turns:turn|turns} compared", turns=turns), tr("stable"), tr("canary")),
            (tr("  errors"), *(f"{side.errors / turns:.1%}" for side in sides)),
            (tr("  no answer"), *(f"{side.declines / turns:.1%}" for side in sides)),
            (tr("  mean time"), *(f"{1000 * side.seconds / turns:.1f} ms" for side in sides)),
            (tr("  much slower"), "", f"{evidence.slow / turns:.1%}"),
            (tr("  answered differently"), "", f"{evidence.disagreements / turns:.1%}"),
        ):
            print(label + padding(label, 28), *(padding(cell, 10) + cell for cell in cells), sep="")
    if canary.state == pb.CANARY_STATE_PROMOTED and plan.service:
        print(
            tr(
                "It gets all traffic. Once the usual {service} service runs the same, end it: botmux canary abort",
                service=plan.service,
            )
        )


def run(options: Namespace) -> bool:
    """Whether a promotion failed."""
    router, regressions = options.router, []
    if options.step == "start":
        service, address = options.service or ("", "")
        plan = pb.CanaryPlan(release=options.release, service=service, address=address, shadow=options.shadow)
        plan.weight, plan.max_disagreement = options.weight / 100, options.max_disagreement / 100
        canary = admin_call(router, RolloutServiceStub, "StartCanary", pb.StartCanaryRequest(plan=plan)).canary
    elif options.step == "promote":
        request = pb.PromoteCanaryRequest(id=_meant(options), allow_untested=options.allow_untested)
        response = admin_call(router, RolloutServiceStub, "PromoteCanary", request)
        canary, regressions = response.canary, response.regressions
    elif options.step == "abort":
        canary = admin_call(router, RolloutServiceStub, "AbortCanary", pb.AbortCanaryRequest(id=_meant(options))).canary
    else:
        canaries = admin_call(router, RolloutServiceStub, "ListCanaries", pb.ListCanariesRequest()).canaries
        canary = canaries[0] if canaries else pb.Canary()
    _remember(router, canary)
    if options.json:
        print_line(MessageToDict(canary, always_print_fields_with_no_presence=True, preserving_proto_field_name=True))
    elif canary.id:
        _show(canary)
        for line in regressions:
            print_line(tr("  worse: {line}", line=line))
    else:
        print(tr("There has been no canary."))
    return bool(options.step == "promote" and canary.state != pb.CANARY_STATE_PROMOTED)
