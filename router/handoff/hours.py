"""Whether the inbox is staffed, and when it next is."""

from collections.abc import Iterator
from datetime import date, datetime, time, timedelta, tzinfo

from babel.dates import format_datetime

from botmux.content.settings.base import worded
from botmux.content.settings.bot import Settings
from botmux.content.settings.inbox import InboxSettings, dates, shift, weekdays
from botmux.language.values.time_zones import time_zone

# Further off than this, the user is told of no date.
_DAYS_AHEAD = 31
_MOMENTS = {"en": "EEEE d MMMM 'at' HH:mm (zzzz)", "zh": "M月d日（EEE）HH:mm（zzzz）"}


def _is_among(day: date, written: str) -> bool:
    first, last = dates(written)
    return first <= day <= last


def _hours_on(day: date, inbox: InboxSettings) -> list[str]:
    own = [days for days in inbox.hours if not weekdays(days) and _is_among(day, days)]
    if not own and any(_is_among(day, holiday) for holiday in inbox.holidays):
        return []
    usual = [days for days in inbox.hours if day.weekday() in weekdays(days)]
    return [hours for days in own or usual for hours in inbox.hours[days]]


def _shifts(inbox: InboxSettings, zone: tzinfo, now: float) -> Iterator[tuple[float, float]]:
    """In order, from yesterday's, which may run through the night."""
    today = datetime.fromtimestamp(now, zone).date()
    for day in (today + timedelta(days) for days in range(-1, _DAYS_AHEAD)):
        midnight = datetime.combine(day, time(), zone)
        for start, end in sorted(map(shift, _hours_on(day, inbox))):
            yield (midnight + start).timestamp(), (midnight + end).timestamp()


def _next_start(settings: Settings, now: float) -> float | None:
    """The start of the shift under way, or else of the next. None if there is none in the next month."""
    inbox = settings.router.inbox
    shifts = _shifts(inbox, time_zone(settings.zone_name), now) if inbox else ()
    return next((start for start, end in shifts if end > now), None)


def is_after_hours(settings: Settings, now: float) -> bool:
    """False for a bot that has no inbox."""
    start = _next_start(settings, now)
    return settings.router.inbox is not None and (start is None or start > now)


def away_text(settings: Settings, now: float, language: str, user_zone: str) -> str:
    """Says that staff are away, and until when, in the user's time zone if that is known."""
    if (start := _next_start(settings, now)) is None:
        return worded(settings.replies.away, language)
    locale = "zh" if language == "zh" else "en"
    moment = datetime.fromtimestamp(start, time_zone(user_zone or settings.zone_name))
    when = format_datetime(moment, _MOMENTS[locale], locale=locale)
    return worded(settings.replies.away_until, language).replace("{time}", when)
