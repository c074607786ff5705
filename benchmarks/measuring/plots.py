"""Draws results. Import it after measuring: a command's peak memory starts from that of the process that ran it."""

import math
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from .report import Row

_COLOURS = ("#2563c9", "#d9480f", "#f2a25c", "#2f9e6b", "#5f6b7a")
_PANELS_ACROSS = 4


def _distinct(rows: Sequence[Row], key: str) -> list[str]:
    return list(dict.fromkeys(row[key] for row in rows))


def _save(figure: Figure, lines: Iterable[Artist], names: Sequence[str], path: Path) -> None:
    figure.legend(lines, names, loc="outside lower center", ncols=len(names), frameon=False)
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=110)


def precision_curves(rows: Sequence[Row], path: Path) -> None:
    """A panel for each set: what each system's thresholds give, with a dot where it runs by default."""
    sets, names = _distinct(rows, "set"), _distinct(rows, "system")
    across = min(len(sets), _PANELS_ACROSS)
    down = math.ceil(len(sets) / across)
    figure, lines = Figure((max(8, 3.2 * across), 0.5 + 3 * down), layout="constrained"), {}
    for place, name in enumerate(sets, 1):
        axes = figure.add_subplot(down, across, place)
        for row in (row for row in rows if row["set"] == name and row["curve"]):
            colour = _COLOURS[names.index(row["system"]) % len(_COLOURS)]
            (lines[row["system"]],) = axes.plot(*zip(*row["curve"], strict=True), color=colour)
            if row.get("precision") is not None:
                axes.plot(row["solved"], row["precision"], "o", color=colour, markeredgecolor="white", zorder=3)
        axes.set(title=name, xlabel="Solved, %", ylabel="Precision, %", xlim=(0, 100), ylim=(0, 103))
        axes.grid(alpha=0.25)
    _save(figure, lines.values(), list(lines), path)


def curves(rows: Sequence[Row], x: str, series: str, panels: Mapping[str, str], path: Path) -> None:
    """A panel for each key of `panels`, on logarithmic axes, with a line for each series."""
    figure, names = Figure((3 * len(panels), 3.4), layout="constrained"), _distinct(rows, series)
    for axes, (key, title) in zip(figure.subplots(1, len(panels)), panels.items(), strict=True):
        for name in names:
            points = sorted((row[x], row[key]) for row in rows if row[series] == name)
            axes.loglog(*zip(*points, strict=True), "o-")
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_minor_formatter(NullFormatter())
        axes.set_title(title, fontsize=10)
        axes.set_xlabel(x)
        axes.margins(0.12)
    _save(figure, figure.axes[-1].lines, names, path)
