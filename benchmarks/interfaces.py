"""The cost of one bot's turns through each way of reaching it. PACK holds bot/ and test.jsonl."""

import tempfile
from argparse import ArgumentParser
from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from statistics import fmean

from measuring import callers, connectors, product
from measuring.echo import measure_echo
from measuring.load import percentile
from measuring.processes import HOST, Cost
from measuring.report import Results, Row, add_out, progress, table

from botmux.admin.evaluation.cases import LabelledCase
from botmux.admin.evaluation.results import CaseResult, figures
from botmux.cli.options import count

COLUMNS = {
    "interface": "Through",
    "p50_ms": "Median, ms",
    "p99_ms": "99th, ms",
    "cpu_ms": "CPU a turn, ms",
    "echoes": "Echoes",
    "turns_a_second": "Turns a second",
    "memory_mb": "Memory, MB",
    "start_seconds": "Start, s",
    "overall": "Handled right, %",
}
COMMAND_RUNS = 5


def through_server(
    bot: Path, cases: Sequence[LabelledCase], options: Sequence[str] = (), caller: product.Caller = callers.unary
) -> Row:
    load = product.served(bot, [case.text for case in cases], *options, caller=caller)
    return asdict(load.speed) | {"overall": figures(list(map(CaseResult, cases, load.replies)))["handled right"]}


def through_connector(bot: Path, cases: Sequence[LabelledCase], caller: product.Caller) -> Row:
    """A connector gives only the reply's text, so nothing is scored."""
    return asdict(connectors.served(bot, [case.text for case in cases], caller).speed)


def _ask(work: Path, target: object, cases: Sequence[LabelledCase]) -> Row:
    costs = [product.botmux(work, "ask", "--", target, case.text).run() for case in cases[:COMMAND_RUNS]]
    return {
        "p50_ms": 1e3 * percentile([cost.seconds for cost in costs], 50),
        "cpu_ms": 1e3 * fmean(cost.cpu_seconds for cost in costs),
        "memory_mb": max(cost.peak_mb for cost in costs),
    }


def ask_folder(bot: Path, cases: Sequence[LabelledCase]) -> Row:
    return _ask(bot.parent, bot, cases)


def ask_server(bot: Path, cases: Sequence[LabelledCase]) -> Row:
    """The CPU time is the command's alone. Its peak memory is hidden by this program's, which a child starts from."""
    with product.serving(bot) as running:
        return _ask(bot.parent, f"{HOST}:{running.port}", cases) | {"memory_mb": None}


def evaluate(bot: Path, cases: Sequence[LabelledCase]) -> Row:
    """A run of one case shows what starting costs, and the rest of a whole run is the turns'."""

    def run(some: Sequence[LabelledCase]) -> Cost:
        (path := bot.parent / "cases.jsonl").write_text("\n".join(case.model_dump_json() for case in some), "utf-8")
        return product.botmux(bot.parent, "eval", bot, path, "--min-right=0", "--max-wrong=100").run()

    one, whole, more = run(cases[:1]), run(cases), len(cases) - 1
    return {
        "cpu_ms": 1e3 * (whole.cpu_seconds - one.cpu_seconds) / more,
        "turns_a_second": more / (whole.seconds - one.seconds),
        "memory_mb": whole.peak_mb,
        "start_seconds": one.seconds,
    }


INTERFACES: dict[str, tuple[str, Callable[[Path, Sequence[LabelledCase]], Row]]] = {
    "grpc": ("gRPC", through_server),
    "split": ("gRPC, `--split`", partial(through_server, options=["--split"])),
    "workers": ("gRPC, `--workers 2`", partial(through_server, options=["--workers", "2"])),
    "http": ("HTTP", partial(through_server, caller=callers.http)),
    "session": ("gRPC, long sessions", partial(through_server, caller=partial(callers.unary, one_session=True))),
    "stream": ("`Converse`, long sessions", partial(through_server, caller=callers.streaming)),
    "openai": ("Chat completions", partial(through_connector, caller=connectors.openai_chat)),
    "chatwoot": ("Chatwoot", partial(through_connector, caller=connectors.chatwoot)),
    "wechat": ("WeChat, safe mode", partial(through_connector, caller=connectors.wechat)),
    "eval": ("`botmux eval`", evaluate),
    "ask": ("`botmux ask DIR`", ask_folder),
    "ask-server": ("`botmux ask HOST:PORT`", ask_server),
}


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("pack", metavar="PACK", type=Path)
    parser.add_argument("--only", nargs="+", choices=INTERFACES, default=list(INTERFACES))
    parser.add_argument("--cases", type=count, default=900, metavar="N", help="default: %(default)s")
    add_out(parser)
    options = parser.parse_args()
    cases, pack = product.sample_cases(options.pack / "test.jsonl", options.cases), options.pack.resolve().name
    results = Results(options.out, "interfaces", ("pack", "interface"))
    with tempfile.TemporaryDirectory() as work:
        progress("building")
        product.copy_content(options.pack / "bot", bot := Path(work, "bot"))
        product.build(bot)
        progress("gRPC echo")
        echo = measure_echo(Path(work))
        results.add({"pack": pack, "interface": "gRPC echo", **asdict(echo), "echoes": 1.0})
        for name, measure in (INTERFACES[key] for key in options.only):
            progress(name)
            row = measure(bot, cases)
            results.add({"pack": pack, "interface": name, **row, "echoes": row["cpu_ms"] / echo.cpu_ms})
    print(table(COLUMNS, [row for row in results.rows() if row["pack"] == pack]))


if __name__ == "__main__":
    main()
