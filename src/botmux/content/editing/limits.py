"""An entry's audience and its period of validity."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo

from botmux.language.folding import fold
from botmux.messages import tr
from botmux.v1.content_pb2 import Entry

_MAX_CHARACTERS = 2000
# A comma separates two conditions only if `name=` or `name:` follows it. Otherwise it separates values.
_CONDITIONS = re.compile(r"[;&]|,(?=[^,|=:]*[=:])")
_CONDITION = re.compile(r"([^=:!<>]+)[=:]([^=]+)")


def _conditions(text: str) -> dict[str, frozenset[str]]:
    found: dict[str, frozenset[str]] = {}
    for part in filter(str.strip, _CONDITIONS.split(fold(text.replace("\n", ";")))):
        match = _CONDITION.fullmatch(part.strip())
        values = frozenset(filter(None, map(str.strip, re.split("[|,、]", match[2])))) if match else None
        if not match or not values or len(text) > _MAX_CHARACTERS:
            raise ValueError(
                tr('"only for" cannot be read: {text}. Write it as channel=app|web; region=eu', text=part.strip()[:60])
            )
        name = match[1].strip()
        found[name] = found.get(name, frozenset()) | values
    return found


def condition_names(text: str) -> list[str]:
    return list(_conditions(text))


def plain_conditions(text: str) -> str:
    """The canonical spelling of the conditions. Raises ValueError."""
    return "; ".join(f"{name}={'|'.join(sorted(values))}" for name, values in sorted(_conditions(text).items()))


def _seconds(moment: str, zone: tzinfo, whole_day: bool = False) -> float:
    # A microsecond short of midnight and then rounded, so that 9999-12-31 does not overflow.
    extra = timedelta(days=1, microseconds=-1) if whole_day and " " not in moment else timedelta()
    return round((datetime.fromisoformat(moment) + extra).replace(tzinfo=zone).timestamp())


def check_order(valid_from: str, valid_until: str) -> None:
    """Raises ValueError for a period that ends before it begins."""
    if valid_from and valid_until and valid_from >= (valid_until if " " in valid_until else f"{valid_until} 24:00"):
        raise ValueError(
            tr(
                "it would end on {valid_until}, before it begins on {valid_from}.",
                valid_until=valid_until,
                valid_from=valid_from,
            )
        )


def limits_of(entry: Entry) -> tuple[str, str, str]:
    return entry.only_for, entry.valid_from, entry.valid_until


@dataclass(frozen=True, slots=True)
class Limit:
    conditions: Mapping[str, frozenset[str]]
    start: float
    end: float

    @classmethod
    def of(cls, only_for: str, valid_from: str, valid_until: str, zone: tzinfo) -> "Limit":
        start = _seconds(valid_from, zone) if valid_from else -math.inf
        return cls(_conditions(only_for), start, _seconds(valid_until, zone, True) if valid_until else math.inf)

    def allows(self, metadata: Mapping[str, str], now: float) -> bool:
        """`metadata` must be folded. A condition on a key that it lacks fails."""
        return self.start <= now < self.end and all(metadata.get(k) in values for k, values in self.conditions.items())


def is_shown(entry: Entry, metadata: Mapping[str, str], now: float, zone: tzinfo) -> bool:
    return Limit.of(*limits_of(entry), zone).allows({fold(name): fold(value) for name, value in metadata.items()}, now)
