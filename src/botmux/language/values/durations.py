"""Finds lengths of time in folded text, and those that are counted from now."""

import calendar
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from functools import lru_cache

from botmux.language.values.found import Found, bounded, longest
from botmux.language.values.numbers import INEXACT
from botmux.language.values.numerals import find_numbers

_DAY = 86_400
_MONTH = 30 * _DAY
_UNITS = {
    "years?|yrs?|年": 12 * _MONTH,
    "months?|(?<=[个半])月": _MONTH,
    "fortnights?": 14 * _DAY,
    "weeks?|wks?|星期|礼拜|周(?!岁)": 7 * _DAY,
    "days?|d|天": _DAY,
    "hours?|hrs?|h|小时|钟头": 3600,
    "刻钟": 900,
    "minutes?|mins?|m|分钟|(?<=[0-9十五])分(?!钱)": 60,
    "seconds?|secs?|秒钟?": 1,
}
_UNIT = re.compile(
    r"(?P<half>个半| and a half)?个?[ -]?(?:"
    + "|".join(f"(?P<unit{seconds}>{names})" for names, seconds in _UNITS.items())
    + r")(?![a-z])"
    r"(?:(?P<and_half>半(?!个?小时)| and a half(?! hour))| and (?P<quarters>a quarter|three quarters)(?! of))?"
)
_ANY_UNIT = re.compile(r"[年月期拜周天时头钟分秒]|year|yr|month|fortnight|week|wk|day|hour|hr|min|sec|[0-9] ?[dhm]")
_AMOUNTS = {
    "three quarters of an": "0.75",
    "a quarter of an": "0.25",
    "a couple of": "2",
    "half an": "0.5",
    "half a": "0.5",
    "a half": "0.5",
    "half": "0.5",
    "an": "1",
    "a": "1",
    "半": "0.5",
}
_QUARTERS = {"a quarter": 1, "three quarters": 3}
_WORDED_AMOUNT = bounded("|".join(_AMOUNTS))
_SOME = bounded("a few|several|好?几|[0-9一二两三四五六七八九十]+个多")
_JOINS = ("", " ", " and ", ", ", "零", "又")
_LATER = re.compile(r"[以之]?后| (?:from now|from today|later)\b")
_EARLIER = re.compile(r"[以之]?前| ago\b")
_IN = re.compile(r"(?:\b(?:in|after) (?:about |around )?|再?过|^\+)$")
# A length and these words come before the date or time that they shift, or after it.
_SHIFTS_NEXT = re.compile(r" (?:(?P<back>before|prior to|earlier than)|after|from|on|later than|following) ")
_SHIFTS_LAST = re.compile(
    r"[的,]? ?再?(?:(?P<back>[往向提之以]?前)|[往向推延之以]?后|推迟|顺延|过|加)[推延挪的]?| plus "
)
_THE_DAY = re.compile(r"\bthe (?=(?:day|week) (?:before|after) )")
_ISO = re.compile(r"P(?:(\d+)M)?(?:(\d+)D)?(?:T(?:(\d+)H)?(?:(\d+)M)?(?:(\d+)S)?)?")
_NAMES = (("个月", "month"), ("天", "day"), ("小时", "hour"), ("分钟", "minute"), ("秒", "second"))
_LONGEST = 200 * 12 * _MONTH


@dataclass(frozen=True, slots=True)
class Length:
    start: int
    end: int
    months: int
    seconds: int
    # Whether it was given in hours or less, and so names a time of day.
    fine: bool

    def reversed(self) -> "Length":
        return replace(self, months=-self.months, seconds=-self.seconds)

    def iso(self) -> str:
        days, rest = (0, self.seconds) if self.fine and self.seconds < 3 * _DAY else divmod(self.seconds, _DAY)
        large = "".join(f"{n}{unit}" for n, unit in ((self.months, "M"), (days, "D")) if n)
        small = "".join(f"{n}{u}" for n, u in ((rest // 3600, "H"), (rest // 60 % 60, "M"), (rest % 60, "S")) if n)
        return f"P{large}T{small}" if small else f"P{large or '0D'}"


@lru_cache(maxsize=8)
def find_lengths(text: str) -> Sequence[Length]:
    if not _ANY_UNIT.search(text):
        return []
    amounts = [(number.start, number.end, number.value) for number in find_numbers(text)]
    amounts += [(*match.span(), Decimal(_AMOUNTS[match[0]])) for match in _WORDED_AMOUNT.finditer(text)]
    lengths: list[Length] = []
    for start, end, amount in sorted(amounts):
        match = _UNIT.match(text, end)
        if not match or (lengths and start < lengths[-1].end) or text[start - 1 : start] in ("点", "第"):
            continue
        unit = next(seconds for seconds in _UNITS.values() if match[f"unit{seconds}"])
        quarters = 2 if match["half"] or match["and_half"] else _QUARTERS.get(match["quarters"], 0)
        total = (amount + Decimal(quarters) / 4) * unit
        if total > _LONGEST:
            continue
        months, seconds = divmod(int(total), _MONTH) if unit >= _MONTH else (0, int(total))
        if lengths and text[lengths[-1].end : start] in _JOINS:
            last = lengths.pop()
            start, months, seconds = last.start, months + last.months, seconds + last.seconds
        lengths.append(Length(start, match.end(), months, seconds, unit < _DAY))
    return lengths


def find_durations(text: str) -> list[Found]:
    """In ISO 8601: PT2H30M."""
    finds = [Found(length.start, length.end, length.iso()) for length in find_lengths(text)]
    for amount in (*INEXACT.finditer(text), *_SOME.finditer(text)):
        if unit := _UNIT.match(text, amount.end()):
            finds.append(Found(amount.start(), unit.end(), "", problem="not_exact"))
    return longest(finds)


def add_months(moment: datetime, months: int) -> datetime:
    year, month = divmod(12 * moment.year + moment.month - 1 + months, 12)
    return moment.replace(year=year, month=month + 1, day=min(moment.day, calendar.monthrange(year, month + 1)[1]))


def find_moments(text: str, now: datetime) -> list[tuple[int, int, datetime, bool]]:
    """Finds "in two hours" and 三天前. Each is a start, an end, the moment, and whether its time of day was meant."""
    moments = []
    for length in find_lengths(text):
        before = _IN.search(text, max(0, length.start - 14), length.start)
        earlier = _EARLIER.match(text, length.end)
        after = earlier or _LATER.match(text, length.end)
        if (before or after) and length.months * _MONTH + length.seconds <= _LONGEST:
            sign = -1 if earlier else 1
            moment, shift = add_months(now, sign * length.months), timedelta(seconds=sign * length.seconds)
            # Hours elapse, whatever the clocks do that night. Days keep the time of day.
            moment = (moment.astimezone(UTC) + shift).astimezone(now.tzinfo) if length.fine else moment + shift
            start, end = before.start() if before else length.start, after.end() if after else length.end
            moments.append((start, end, moment, length.fine))
    return moments


def moved(value: str, length: Length) -> str:
    """A YYYY-MM-DD or an HH:MM, that much later. Empty if there is no such date."""
    try:
        start = datetime.fromisoformat(f"2000-01-01 {value}" if ":" in value else value)
        moment = add_months(start, length.months) + timedelta(seconds=length.seconds)
    except (ValueError, OverflowError):
        return ""
    return f"{moment:%H:%M}" if ":" in value else moment.date().isoformat()


def shift_of(text: str, start: int, end: int) -> tuple[int, int, Length] | None:
    """For "two days before" or 的后一天 around text[start:end]: the whole span, and the length with its sign."""
    for length in find_lengths(_THE_DAY.sub("one ", text)):
        cue = _SHIFTS_NEXT.fullmatch(text, length.end, start) or _SHIFTS_LAST.fullmatch(text, end, length.start)
        if cue and (cue[0] != " on " or "week" in text[length.start : length.end]):
            return min(start, length.start), max(end, length.end), length.reversed() if cue["back"] else length
    return None


def _parts(iso: str) -> list[int]:
    match = _ISO.fullmatch(iso)
    if not match:
        raise ValueError(iso)
    return [int(part or 0) for part in match.groups()]


def seconds_of(iso: str) -> int:
    """For comparing with a limit. A month counts as 30 days."""
    return sum(count * unit for count, unit in zip(_parts(iso), (_MONTH, _DAY, 3600, 60, 1), strict=True))


def show_duration(iso: str, language: str) -> str:
    parts = [(count, names) for count, names in zip(_parts(iso), _NAMES, strict=True) if count] or [(0, _NAMES[3])]
    if language == "zh":
        return "".join(f"{count}{zh}" for count, (zh, _) in parts)
    return " ".join(f"{count} {en}{'s' * (count != 1)}" for count, (_, en) in parts)
