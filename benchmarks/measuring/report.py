"""Progress, Markdown tables and the files of results."""

import json
import platform
import re
import sys
import time
from argparse import ArgumentParser
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from botmux.search.models.workers import usable_cores

Row = dict[str, Any]
_FORMAT = 1
_BEGAN = time.monotonic()


def elapsed() -> float:
    return time.monotonic() - _BEGAN


def progress(line: str) -> None:
    print(f"[{elapsed():5.0f} s] {line}", file=sys.stderr, flush=True)


def cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.{0 if value >= 100 else 1 if value >= 1 else 2}f}"
    return "" if value is None else f"{value:,}" if isinstance(value, int) else str(value)


def table(columns: Mapping[str, str], rows: Sequence[Row]) -> str:
    """`columns` gives the heading of each key. One that no row has is left out."""
    keys = [key for key in columns if any(row.get(key) is not None for row in rows)]
    lines = [[columns[key] for key in keys], *([cell(row.get(key)) for key in keys] for row in rows)]
    head, *body = (f"| {' | '.join(line)} |" for line in lines)
    return "\n".join([head, "|---" * len(keys) + "|", *body])


def _machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return f"{usable_cores()} cores of {model[1] if model else platform.machine()}, Python {platform.python_version()}"


def add_out(parser: ArgumentParser) -> None:
    docs = Path(__file__).resolve().parents[2] / "docs"
    parser.add_argument("--out", type=Path, default=docs, metavar="FOLDER", help="for results/ and images/ (docs)")


@dataclass(frozen=True)
class Results:
    """Rows in OUT/results/NAME.json. Each is saved as it comes, so a run that is cut short loses little."""

    out: Path
    name: str
    # The keys that tell one row from another.
    identity: Sequence[str]

    @property
    def path(self) -> Path:
        return self.out / "results" / f"{self.name}.json"

    @property
    def image(self) -> Path:
        return self.out / "images" / f"{self.name}.png"

    def rows(self) -> list[Row]:
        return list(json.loads(self.path.read_bytes())["rows"]) if self.path.exists() else []

    def add(self, row: Row) -> None:
        """It takes the place of an earlier row of the same identity."""
        rounded = {key: round(value, 3) if isinstance(value, float) else value for key, value in row.items()}
        stamped = rounded | {"machine": _machine(), "measured": datetime.now(UTC).isoformat(timespec="minutes")}
        rows = {tuple(each[key] for key in self.identity): each for each in [*self.rows(), stamped]}
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.path.write_text(json.dumps({"format": _FORMAT, "rows": list(rows.values())}, indent=1) + "\n")
