"""Builds and serves a made-up bot at each size, and reports how its costs grow."""

import tempfile
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from itertools import cycle
from pathlib import Path

from botmux.cli.options import count
from botmux.v1.answer_pb2 import OUTCOME_ANSWERED

from . import product
from .load import percentile
from .report import Results, Row, add_out, elapsed, progress, table

# Writes content of this size into a bot folder, and gives this many messages of each kind to send to it.
Writer = Callable[[Path, int, int], Mapping[str, Sequence[str]]]
_COLUMNS = {
    "content": "Content",
    "size": "Size",
    "build_seconds": "Build, s",
    "build_cpu_seconds": "Build CPU, s",
    "build_peak_mb": "Build peak, MB",
    "start_seconds": "Start, s",
    "p50_ms": "Median, ms",
    "p99_ms": "99th, ms",
    "cpu_ms": "CPU a turn, ms",
    "memory_mb": "Memory, MB",
    "answered": "Answered, %",
}
_PLOTTED = ("build_seconds", "p50_ms", "p99_ms", "memory_mb")


def growth_parser(description: str | None, sizes: Sequence[int], messages: int = 300) -> ArgumentParser:
    parser = ArgumentParser(description=description, formatter_class=RawDescriptionHelpFormatter)
    parser.add_argument("--sizes", type=count, nargs="+", default=sizes, metavar="N", help="default: %(default)s")
    parser.add_argument("--messages", type=count, default=messages, metavar="N", help="of each kind (%(default)s)")
    add_out(parser)
    return parser


def _measure(bot: Path, kinds: Mapping[str, Sequence[str]]) -> Row:
    progress("  building")
    cost = product.build(bot)
    progress("  serving")
    load = product.served(bot, [text for one_of_each in zip(*kinds.values(), strict=True) for text in one_of_each])
    timed = list(zip(cycle(kinds), load.latencies_ms))
    medians = {kind: percentile([ms for of, ms in timed if of == kind], 50) for kind, _ in timed[: len(kinds)]}
    return {
        **{f"build_{name}": value for name, value in asdict(cost).items()},
        **asdict(load.speed),
        "answered": 100 * sum(reply.outcome == OUTCOME_ANSWERED for reply in load.replies) / len(load.replies),
        "p50_ms_by_kind": {kind: round(median, 3) for kind, median in medians.items()},
    }


def grow(content: str, write: Writer, options: Namespace) -> None:
    """`content` says what a size counts. The curves of other content in the same file of results are kept."""
    results = Results(options.out, "growth", ("content", "size"))
    for size in options.sizes:
        began = elapsed()
        progress(f"{size:,} {content}")
        with tempfile.TemporaryDirectory() as work:
            (bot := Path(work, "bot")).mkdir()
            results.add({"content": content, "size": size} | _measure(bot, write(bot, size, options.messages)))
        progress(f"  done in {elapsed() - began:.0f} s")
    rows = sorted(results.rows(), key=lambda row: (row["content"], row["size"]))
    print(table(_COLUMNS, rows))
    by_kind = [{"size": row["size"], **row["p50_ms_by_kind"]} for row in rows if row["content"] == content]
    if len(by_kind[0]) > 2:
        print("\n" + table({kind: f"{kind}, ms" for kind in by_kind[0]} | {"size": content.capitalize()}, by_kind))
    from .plots import curves

    curves(rows, "size", "content", {key: _COLUMNS[key] for key in _PLOTTED}, results.image)
    progress(f"wrote {results.path} and {results.image}")
