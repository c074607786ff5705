"""Settings for the inbox, where staff answer the users who ask for a person."""

import re
from collections.abc import Callable
from datetime import date, timedelta
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field, TypeAdapter

from botmux.content.settings.base import SettingsSection, as_list
from botmux.messages import tr

_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_DAYS = re.compile(r"({0})(?: *- *({0}))?".format("|".join(_WEEKDAYS)), re.IGNORECASE)
_DATES = re.compile(r"(\d{4}-\d\d-\d\d)(?: *\.\. *(\d{4}-\d\d-\d\d))?")
_SHIFT = re.compile(r"([01]?\d|2[0-3]):([0-5]\d) *- *([01]?\d|2[0-3]|24(?=:00)):([0-5]\d)")


def weekdays(text: str) -> set[int]:
    """Monday is 0. Empty if the text names no weekday."""
    if not (match := _DAYS.fullmatch(text)):
        return set()
    first, last = (_WEEKDAYS.index(name.lower()) for name in (match[1], match[2] or match[1]))
    return {(first + step) % 7 for step in range((last - first) % 7 + 1)}


def dates(text: str) -> tuple[date, date]:
    """The first and the last day of a range."""
    if (match := _DATES.fullmatch(text)) and match[1] <= (last := match[2] or match[1]):
        return date.fromisoformat(match[1]), date.fromisoformat(last)
    raise ValueError(tr("write a date as 2027-01-01, or several as 2027-02-06..2027-02-12"))


def shift(text: str) -> tuple[timedelta, timedelta]:
    """A shift's start and end, as offsets from midnight. One that ends before it starts runs into the next day."""
    if match := _SHIFT.fullmatch(text):
        start, end = (timedelta(hours=int(match[n]), minutes=int(match[n + 1])) for n in (1, 3))
        if start != end:
            return start, end + timedelta(days=end < start)
    raise ValueError(tr("write hours as 09:00-18:00, or several as [09:00-12:00, 13:00-18:00]"))


def _days(text: str) -> object:
    if not _DAYS.fullmatch(text) and not _DATES.fullmatch(text):
        raise ValueError(tr("write days as sat, as mon-fri, or as 2027-02-20"))
    return weekdays(text) or dates(text)


def _read_by(reader: Callable[[str], object]) -> AfterValidator:
    """Validates a text with `reader`, but keeps it as it was written, for the release's manifest and for previews."""
    return AfterValidator(lambda text: reader(text) and text)


_Shifts = Annotated[tuple[Annotated[str, _read_by(shift)], ...], BeforeValidator(as_list)]


class InboxSettings(SettingsSection):
    # How long a user waits for an agent before the bot takes a message.
    wait_minutes: float = Field(3, gt=0, le=1440)
    # By weekday or by date, in the bot's time zone. A date's hours replace its weekday's, even on a holiday.
    hours: dict[Annotated[str, _read_by(_days)], _Shifts] = Field({"mon-sun": ("00:00-24:00",)}, max_length=400)
    holidays: Annotated[tuple[Annotated[str, _read_by(dates)], ...], BeforeValidator(as_list)] = Field(
        (), max_length=400
    )


def _switched(value: object) -> object:
    if isinstance(value, str | bool):
        return {} if TypeAdapter(bool).validate_python(value) else None
    return value


# `true` stands for the defaults.
Inbox = Annotated[InboxSettings | None, BeforeValidator(_switched)]
