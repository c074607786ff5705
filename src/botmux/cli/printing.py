"""What the commands print with."""

import json
import re
import sys
import time
from collections.abc import Callable
from datetime import datetime
from unicodedata import east_asian_width

_SHOWN_CHARACTERS = 160


def when(seconds: float) -> str:
    return datetime.fromtimestamp(seconds).astimezone().isoformat(" ", "seconds")


def print_line(line: str | dict[str, object]) -> None:
    """Strips control characters, so that users' text cannot move the cursor or fake a line of output."""
    text = line if isinstance(line, str) else json.dumps(line, ensure_ascii=False)
    print(re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]", " ", text))


def padding(text: str, width: int) -> str:
    """The spaces that fill a column. A Chinese character takes two places."""
    return " " * (width - sum(1 + (east_asian_width(character) in "WF") for character in text))


def shortened(text: str) -> str:
    return text[:_SHOWN_CHARACTERS] + "…" * (len(text) > _SHOWN_CHARACTERS)


def progress_printer() -> Callable[[str], None]:
    started = time.monotonic()
    return lambda line: print(f"[{time.monotonic() - started:5.1f} s] {line}", file=sys.stderr)
