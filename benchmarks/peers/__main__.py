"""Measures botmux, its peers and a bare gRPC echo on the same packs, one after another, and prints Markdown tables.

Each set is a folder in DATA with bot/ and test.jsonl, and perhaps dev.jsonl. docs/comparison.md gives the method.
"""

import sys
import tempfile
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from pathlib import Path

import aiohttp
import grpc
from measuring.echo import measure_echo
from measuring.load import Speed
from measuring.processes import CommandError
from measuring.report import Results, add_out, cell, elapsed, progress

from botmux.cli.options import count, number
from botmux.errors import BotmuxError

from .environments import environment
from .haystack_peer import Haystack
from .pack import Pack
from .rasa_peer import Rasa
from .scoring import markdown, speed_row, trial_row
from .semantic_router_peer import SemanticRouter
from .system import Botmux, System

_SYSTEMS = ("botmux", "semantic-router", "hybrid", "haystack", "rasa")
_SETS = ("clinic-en", "isp-en", "campus-zh", "appliance-zh", "tv-manual", "airline-docs-zh", "curekart", "banking77-10")
_LOGGED = ("top1", "solved", "precision", "cpu_ms")


def _options() -> Namespace:
    parser = ArgumentParser("python -m benchmarks.peers", None, __doc__, formatter_class=RawDescriptionHelpFormatter)
    add, default = parser.add_argument, "default: %(default)s"
    add("data", metavar="DATA", type=Path)
    add("--sets", nargs="*", default=_SETS, metavar="NAME", help=default)
    add("--systems", nargs="+", default=_SYSTEMS, choices=_SYSTEMS, help="hybrid is semantic-router with BM25")
    add("--cases", type=count, metavar="N", help="send a sample of each set's test cases, and not all")
    add("--minutes", type=number(0), metavar="N", help="begin no further set after measuring for this long")
    add("--update", action="store_true", help="keep the earlier results that this run does not replace")
    add("--environments", type=Path, default=".tools/peers", metavar="FOLDER", help=f"for the peers ({default})")
    add("--rasa-python", default="python3.10", metavar="PROGRAM", help=f"to make Rasa's environment ({default})")
    add_out(parser)
    return parser.parse_args()


def _system(name: str, options: Namespace) -> System:
    root = options.environments.resolve()
    if name == "botmux":
        return Botmux()
    if name == "rasa":
        return Rasa(environment(root, "rasa", options.rasa_python))
    if name == "haystack":
        return Haystack(environment(root, "haystack", sys.executable))
    return SemanticRouter(environment(root, "semantic-router", sys.executable), hybrid=name == "hybrid")


def _measure(system: System, data: Pack, echo: Speed, results: Results) -> None:
    with tempfile.TemporaryDirectory() as work:
        cost = system.build(data, Path(work))
        progress(f"  built in {cost.seconds:.0f} s; serving")
        for trial in system.trials(data, Path(work)):
            results.add(row := {"set": data.folder.name} | trial_row(trial, data.cases, cost, echo))
            progress(f"  {trial.name}: " + ", ".join(f"{key} {cell(row[key])}" for key in _LOGGED if key in row))


def _compare(options: Namespace, results: Results) -> list[str]:
    """Gives the measurements that failed. One that fails does not cost the others."""
    sets = [Pack.read(options.data.resolve() / name, options.cases) for name in options.sets]
    systems = {name: _system(name, options) for name in options.systems}
    if not sets:
        return []
    began, failed = elapsed(), []
    progress("gRPC echo")
    with tempfile.TemporaryDirectory() as work:
        echo = measure_echo(Path(work))
    if not options.update:
        results.path.unlink(missing_ok=True)
    results.add({"set": "", "system": "gRPC echo"} | speed_row(echo, echo))
    for data in sets:
        if options.minutes is not None and elapsed() - began > 60 * options.minutes:
            progress(f"{data.folder.name}: left out, as the time is up")
            continue
        for name, system in systems.items():
            if system.takes(data):
                progress(f"{data.folder.name}, {name}: building")
                try:
                    _measure(system, data, echo, results)
                except (CommandError, grpc.RpcError, aiohttp.ClientError, TimeoutError) as error:
                    progress(f"  failed: {error}")
                    failed.append(f"{name} on {data.folder.name}")
    return failed


def main() -> str | None:
    options = _options()
    results = Results(options.out, "peers", ("set", "system"))
    try:
        failed = _compare(options, results)
    except (BotmuxError, CommandError) as error:
        return f"error: {error}"
    rows = results.rows()
    order = [row["set"] for row in rows]
    rows.sort(key=lambda row: (order.index(row["set"]), row["system"] != "botmux"))
    if judged := [row for row in rows if "curve" in row]:
        print(markdown(rows))
        from measuring.plots import precision_curves

        precision_curves(judged, results.image)
        progress(f"wrote {results.path} and {results.image}")
    return f"error: not measured: {', '.join(failed)}" if failed else None


if __name__ == "__main__":
    sys.exit(main())
