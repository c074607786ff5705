"""Draws results. Import it after measuring: a command's peak memory starts from that of the process that ran it."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from .report import Row, cell

_COLOURS = ("#2563c9", "#d9480f", "#f2a25c", "#5f6b7a", "#aab3bf")


def _distinct(rows: Sequence[Row], key: str) -> list[str]:
    return list(dict.fromkeys(row[key] for row in rows))


def _save(figure: Figure, series: int, path: Path) -> None:
    # The last panel shows every series.
    figure.legend(*figure.axes[-1].get_legend_handles_labels(), loc="outside lower center", ncols=series, frameon=False)
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=110)


def bars(rows: Sequence[Row], group: str, series: str, panels: Mapping[str, str], path: Path) -> None:
    """A panel for each key of `panels`, with a cluster of bars for each group."""
    groups, names = _distinct(rows, group), _distinct(rows, series)
    figure = Figure((3 * len(panels), 1 + 0.2 * (len(rows) + len(groups))), layout="constrained")
    places = {name: [row for row in rows if row[group] == name] for name in groups}
    slots = [row for name in groups for row in (*places[name], None)]
    for axes, (key, title) in zip(figure.subplots(1, len(panels), sharey=True), panels.items(), strict=True):
        for number, name in enumerate(names):
            own = {-at: row[key] for at, row in enumerate(slots) if row and row[series] == name and row.get(key)}
            if own:
                drawn = axes.barh(list(own), list(own.values()), label=name, color=_COLOURS[number % len(_COLOURS)])
                axes.bar_label(drawn, list(map(cell, own.values())), padding=2, fontsize=8)
        axes.set_yticks([-slots.index(places[name][0]) - (len(places[name]) - 1) / 2 for name in groups], groups)
        axes.set_title(title, fontsize=10)
        axes.margins(x=0.15)
    _save(figure, len(names), path)


def curves(rows: Sequence[Row], x: str, series: str, panels: Mapping[str, str], path: Path) -> None:
    """A panel for each key of `panels`, on logarithmic axes, with a line for each series."""
    figure, names = Figure((3 * len(panels), 3.4), layout="constrained"), _distinct(rows, series)
    for axes, (key, title) in zip(figure.subplots(1, len(panels)), panels.items(), strict=True):
        for name in names:
            points = sorted((row[x], row[key]) for row in rows if row[series] == name)
            axes.loglog(*zip(*points, strict=True), "o-", label=name)
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,g}"))
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_minor_formatter(NullFormatter())
        axes.set_title(title, fontsize=10)
        axes.set_xlabel(x)
        axes.margins(0.12)
    _save(figure, len(names), path)
