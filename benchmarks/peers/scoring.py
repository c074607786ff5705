"""Turns a trial into a row of results, and rows into tables."""

import math
from collections.abc import Sequence
from dataclasses import asdict

from measuring.load import Speed
from measuring.processes import Cost
from measuring.quality import precision_curve, quality
from measuring.report import Row, table

from botmux.admin.evaluation.cases import LabelledCase

from .system import Trial

_COLUMNS = {
    "set": "Set",
    "system": "System",
    "cases": "Cases",
    "top1": "Top-1, %",
    "solved": "Solved, %",
    "precision": "Precision, %",
    "solved_at_90": "Solved at 90% precision, %",
    "p50_ms": "Median, ms",
    "p99_ms": "99th, ms",
    "cpu_ms": "CPU a turn, ms",
    "memory_mb": "Memory, MB",
    "build_seconds": "Build, s",
    "start_seconds": "Start, s",
}
_LEADS = {
    "set": "Set",
    "system": "botmux against",
    "top1": "Top-1, points",
    "solved_at_90": "Solved at 90% precision, points",
    "times": "Turns a CPU-second, times",
}
_CURVE_POINTS = 40


def speed_row(speed: Speed, echo: Speed) -> Row:
    return asdict(speed) | {"echoes": speed.cpu_ms / echo.cpu_ms}


def trial_row(trial: Trial, cases: Sequence[LabelledCase], build: Cost, echo: Speed) -> Row:
    row = {"system": trial.name, "cases": len(trial.load.replies)} | speed_row(trial.load.speed, echo)
    if not trial.judged:
        return row | {"start_seconds": None}
    results = [trial.result(case, reply) for case, reply in zip(cases, trial.load.replies, strict=True)]
    curve = precision_curve(results)[::-1]
    points = [[round(share, 1) for share in point] for point in curve[:: math.ceil(len(curve) / _CURVE_POINTS) or 1]]
    return (
        row | quality(results) | {f"build_{name}": value for name, value in asdict(build).items()} | {"curve": points}
    )


def leads(rows: Sequence[Row]) -> list[Row]:
    """How far botmux is ahead of each peer on the same set. Behind is below 0 points, or below 1 times."""
    own = {row["set"]: row for row in rows if row["system"] == "botmux"}

    def lead(ours: Row, peer: Row) -> Row:
        keys = [key for key in ("top1", "solved_at_90") if peer.get(key) is not None]
        # The kernel counts CPU time in hundredths of a second, so a handful of turns may show none.
        times = peer["cpu_ms"] / ours["cpu_ms"] if ours["cpu_ms"] else None
        gaps = {key: f"{ours[key] - peer[key]:+.1f}" for key in keys}
        return {"set": peer["set"], "system": peer["system"], "times": times, **gaps}

    return [lead(own[row["set"]], row) for row in rows if row["set"] in own and row["system"] != "botmux"]


def markdown(rows: Sequence[Row]) -> str:
    ahead = leads(rows)
    return table(_COLUMNS, rows) + (f"\n\n{table(_LEADS, ahead)}" if ahead else "")
