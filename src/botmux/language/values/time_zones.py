"""Time zones by name."""

import re
from datetime import timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from botmux.messages import tr

_OFFSET = re.compile(r"(?:UTC|GMT)?([+-])(0?[0-9]|1[0-4])(?::?([0-5][0-9]))?")


def time_zone(name: str) -> tzinfo:
    """An IANA name or an offset from UTC. Raises ValueError for anything else."""
    if match := _OFFSET.fullmatch(name):
        offset = timedelta(hours=int(match[2]), minutes=int(match[3] or 0))
        return timezone(offset if match[1] == "+" else -offset)
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError(
            tr("{name} is not a time zone. Give one such as Asia/Shanghai or +08:00.", name=name[:64])
        ) from None
