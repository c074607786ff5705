"""botmux serve"""

import os
import tempfile
from argparse import SUPPRESS, ArgumentParser, Namespace
from contextlib import ExitStack

from botmux.cli.options import add_folder, add_state, count, number, pair, port
from botmux.errors import BotmuxError
from botmux.messages import tr

_SERVICES = ("router", "faq", "kg", "task", "chitchat", "reader")


def arguments(parser: ArgumentParser) -> None:
    parser.epilog = tr(
        "It first builds and publishes changed content, unless that was turned down or is a candidate. Keys,"
        " certificates and the stores' URLs come from BOTMUX_ environment variables."
    )
    add = parser.add_argument
    add_folder(parser, tr("a bot folder, or one release's folder"))
    add("--host", default="127.0.0.1", help=tr("default: %(default)s. Any other needs keys or mutual TLS."))
    add("--port", type=port, default=50051, help=tr("for gRPC (default: %(default)s; 0 takes a free one)"))
    add("--http-port", type=port, metavar="PORT", help=tr("for the console and HTTP (default: 8051, or a free one)"))
    add(
        "--public-port",
        type=port,
        metavar="PORT",
        help=tr("for the widget and the connectors, if one is on (default: 8052)"),
    )
    add("--public-host", metavar="HOST", help=tr("where that port listens (default: as --host)"))
    add("--health-port", type=port, metavar="PORT", help=tr("for gRPC health checks alone, with no TLS"))
    add("--metrics-port", type=port, metavar="PORT", help=tr("for Prometheus"))
    layout = parser.add_mutually_exclusive_group()
    layout.add_argument("--split", action="store_true", help=tr("run each bot in a process of its own"))
    layout.add_argument(
        "--only", choices=_SERVICES, metavar="SERVICE", help=tr("run one alone: {services}", services=_SERVICES)
    )
    add(
        "--peer",
        type=pair,
        action="append",
        default=[],
        metavar="BOT=HOST:PORT",
        help=tr("where the router finds a bot"),
    )
    add("--workers", type=count, default=1, metavar="N", help=tr("processes that share the ports, to use more cores"))
    add("--as-worker", action="store_true", help=SUPPRESS)
    add_state(parser)
    add("--no-build", action="store_true", help=tr("serve the current release, whatever the content"))
    add("--rate-limit", type=number(0.001), metavar="N", help=tr("calls a second for each API key (default: 1000)"))
    add("--max-in-flight", type=count, default=256, metavar="N", help=tr("calls at once (default: %(default)s)"))
    add("--log-days", type=number(0), default=30, metavar="N", help=tr("keep turns this long (default: %(default)s)"))
    add(
        "--log-unmasked", action="store_true", help=tr("leave slot values and personal numbers in the conversation log")
    )
    add("--json-logs", action="store_true", help=tr("write the service's own log as JSON lines"))
    add("--until-eof", action="store_true", help=tr("stop when standard input closes"))


def run(options: Namespace) -> None:
    if options.workers > 1 and (options.split or options.only not in (None, "router")):
        raise BotmuxError(tr("--workers is for a router, without --split. To scale a bot, run more replicas of it."))
    with ExitStack() as stack:
        if options.workers > 1:  # The metrics library reads this as it is imported.
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = stack.enter_context(tempfile.TemporaryDirectory())
        import uvloop

        from botmux.runtime.server.lifetime import serve

        uvloop.run(serve(options))
