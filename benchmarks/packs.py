"""Builds and serves each pack, asks its test cases over gRPC, and prints the tables of docs/benchmarks.md.

A pack is a folder in DATA with bot/ and test.jsonl. A run replaces its own rows in packs.json and keeps the others.
"""

import sys
import tempfile
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import asdict
from pathlib import Path

import grpc
from measuring import product
from measuring.echo import measure_echo
from measuring.load import Speed
from measuring.processes import CommandError
from measuring.quality import StrictResult, overlaps, quality
from measuring.report import Results, Row, add_out, cell, progress, table

from botmux.cli.options import count
from botmux.errors import BotmuxError

# These have content as a team first writes it, and a table of their own.
_FIRST_DAY = (
    *("clinic-en", "isp-en", "campus-zh", "appliance-zh", "stackfaq", "airline-zh"),
    *("tv-manual", "airline-docs-zh", "products-en", "travel-zh"),
)
_QUALITY = {
    "pack": "Pack",
    "cases": "Cases",
    "top1": "Top-1",
    "solved": "Solved",
    "precision": "Precision",
    "helped": "Helped",
    "clarify": "Did you mean",
    "ece": "Calibration error",
    "other": "Other",
}
_OTHER = {"complete": "complete", "set_f1": "set F1", "span_f1": "span F1", "slot_f1": "slot F1"}
_SPEED = {
    "pack": "Pack",
    "p50_ms": "Median, ms",
    "p99_ms": "99th, ms",
    "cpu_ms": "CPU a turn, ms",
    "echoes": "Echoes",
    "memory_mb": "Memory, MB",
    "build_seconds": "Build, s",
    "start_seconds": "Start, s",
}


def _options() -> Namespace:
    parser = ArgumentParser(description=__doc__, formatter_class=RawDescriptionHelpFormatter)
    add = parser.add_argument
    add("data", metavar="DATA", type=Path)
    add("names", metavar="NAME", nargs="*", help="default: all packs, or all that --extra has files for")
    add("--extra", type=Path, metavar="FOLDER", help="lay the files in FOLDER/NAME over the pack's bot, in a new row")
    add("--cases", type=count, metavar="N", help="send a sample of each pack's test cases, and not all")
    add("--jobs", type=count, default=1, metavar="N", help="run this many packs at once, and record no speed")
    add_out(parser)
    return parser.parse_args()


def _measure(name: str, options: Namespace, echo: Speed | None) -> Row:
    """With no echo, others run beside it, and its times mean nothing."""
    cases = product.sample_cases(options.data / name / "test.jsonl", options.cases)
    with tempfile.TemporaryDirectory() as work:
        product.copy_content(options.data / name / "bot", bot := Path(work, "bot"))
        if options.extra:
            product.copy_content(options.extra / name, bot)
        cost = product.build(bot)
        load = product.served(bot, [case.text for case in cases])
    results = [StrictResult(case, reply) for case, reply in zip(cases, load.replies, strict=True)]
    label = f"{name} + {options.extra.resolve().name}" if options.extra else name
    row = {"pack": label, "cases": len(cases)} | quality(results) | overlaps(results)
    if not echo:
        return row
    return row | asdict(load.speed) | {"echoes": load.speed.cpu_ms / echo.cpu_ms, "build_seconds": cost.seconds}


def markdown(rows: Sequence[Row]) -> str:
    def place(row: Row) -> int:
        return (*_FIRST_DAY, name := row["pack"].partition(" + ")[0]).index(name)

    def other(row: Row) -> str:
        return ", ".join(f"{label} {cell(row[key])}" for key, label in _OTHER.items() if key in row)

    rows = sorted((row | {"other": other(row)} for row in rows), key=lambda row: (place(row), row["pack"]))
    parts = (
        (_QUALITY, [row for row in rows if place(row) < len(_FIRST_DAY)]),
        (_QUALITY, [row for row in rows if place(row) == len(_FIRST_DAY)]),
        (_SPEED, [row for row in rows if "cpu_ms" in row]),
    )
    return "\n\n".join(table(columns, own) for columns, own in parts if own)


def main() -> str | None:
    options = _options()
    known = {path.parent.name for path in options.data.glob("*/test.jsonl")}
    known = {name for name in known if not options.extra or (options.extra / name).is_dir()}
    names = options.names or sorted(known)
    if not names or not known.issuperset(names):
        return f"error: the packs that can be measured are: {', '.join(sorted(known)) or 'none'}"
    results, failed = Results(options.out, "packs", ("pack",)), []
    with tempfile.TemporaryDirectory() as work:
        echo = measure_echo(Path(work)) if options.jobs == 1 else None
    pool = ThreadPoolExecutor(options.jobs)
    jobs = {pool.submit(_measure, name, options, echo): name for name in names}
    try:
        for job in as_completed(jobs):
            try:
                results.add(row := job.result())
                progress(", ".join(f"{key} {cell(value)}" for key, value in row.items()))
            except (BotmuxError, CommandError, grpc.RpcError) as error:
                progress(f"{jobs[job]} failed: {error}")
                failed.append(jobs[job])
    finally:
        pool.shutdown(cancel_futures=True)
    print(markdown(results.rows()))
    return f"error: not measured: {', '.join(failed)}" if failed else None


if __name__ == "__main__":
    sys.exit(main())
