"""Turns a trial into a row of results, and rows into tables."""

from collections.abc import Sequence
from dataclasses import asdict
from itertools import accumulate, groupby

from measuring.load import Speed
from measuring.processes import Cost
from measuring.report import Row, table

from botmux.admin.evaluation.cases import LabelledCase
from botmux.admin.evaluation.results import CaseResult, figures

from .system import Trial

COLUMNS = {
    "set": "Set",
    "system": "System",
    "top1": "Top-1, %",
    "overall": "Handled right, %",
    "wrong": "Wrong, %",
    "best_overall": "At the best threshold, %",
    "p50_ms": "Median, ms",
    "p99_ms": "99th, ms",
    "turns_a_cpu_second": "Turns a CPU-second",
    "echoes": "Echoes",
    "memory_mb": "Memory, MB",
    "build_seconds": "Build, s",
    "start_seconds": "Start, s",
}
_LEADS = {
    "set": "Set",
    "system": "botmux against",
    "top1": "Top-1, points",
    "overall": "Handled right, points",
    "times": "Turns a CPU-second, times",
}


def best_overall(results: Sequence[CaseResult]) -> float:
    """The percentage handled right at the one threshold of confidence that suits these very cases best."""
    ranked = sorted((r for r in results if r.reply.candidates), key=lambda r: -r.best.confidence)
    # No threshold can part cases of equal confidence.
    ties = groupby(ranked, lambda result: result.best.confidence)
    gains = (sum(r.found if r.case.answerable else -1 for r in tied) for _, tied in ties)
    return 100 * max(accumulate(gains, initial=sum(not r.case.answerable for r in results))) / len(results)


def speed_row(speed: Speed, echo: Speed) -> Row:
    # The kernel counts CPU time in hundredths of a second, so a handful of turns may show none.
    rate = 1e3 / speed.cpu_ms if speed.cpu_ms else None
    return asdict(speed) | {"turns_a_cpu_second": rate, "echoes": speed.cpu_ms / echo.cpu_ms}


def trial_row(trial: Trial, cases: Sequence[LabelledCase], build: Cost, echo: Speed) -> Row:
    row = {"system": trial.name, "cases": len(trial.load.replies)} | speed_row(trial.load.speed, echo)
    if not trial.judged:
        return row | {"start_seconds": None}
    results = [CaseResult(case, reply) for case, reply in zip(cases, trial.load.replies, strict=True)]
    found = figures(results)
    return row | {
        "top1": found.get("first candidate right"),
        "overall": found["handled right"],
        "wrong": found["wrong answers"],
        "best_overall": best_overall(results),
        **{f"build_{name}": value for name, value in asdict(build).items()},
    }


def leads(rows: Sequence[Row]) -> list[Row]:
    """How far botmux is ahead of each peer on the same set. Behind is below 0 points, or below 1 times."""
    own = {row["set"]: row for row in rows if row["system"] == "botmux"}

    def lead(ours: Row, peer: Row) -> Row:
        gaps = {key: f"{ours[key] - peer[key]:+.1f}" for key in ("top1", "overall") if peer.get(key) is not None}
        times = peer["cpu_ms"] / ours["cpu_ms"] if ours["cpu_ms"] else None
        return {"set": peer["set"], "system": peer["system"], "times": times, **gaps}

    return [lead(own[row["set"]], row) for row in rows if row["set"] in own and row["system"] != "botmux"]


def markdown(rows: Sequence[Row]) -> str:
    ahead = leads(rows)
    return table(COLUMNS, rows) + (f"\n\n{table(_LEADS, ahead)}" if ahead else "")
