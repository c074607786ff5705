"""Finds dates in folded Chinese and English text."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

from botmux.language.values.durations import add_months, find_moments, moved, shift_of
from botmux.language.values.found import Calendar, Found, blanked, bounded, longest
from botmux.language.values.numbers import number_of
from botmux.language.values.ordinals import ORDINALS

_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_NEAR_DAYS = {
    "大后天": 3,
    "大前天": -3,
    "后[天日]|(?:the )?day after tomorrow": 2,
    "前[天日]|(?:the )?day before yesterday": -2,
    "明[天日早晚]|明儿|tomm?orr?ow|tmrw?": 1,
    "昨[天日晚]|yesterday|last night": -1,
    "今[天日早晚]|今儿|today|tonight|this (?:morning|afternoon|evening)": 0,
}
_SHIFTS = {"下": 1, "上": -1, "next": 1, "last": -1, "明": 1, "去": -1, "后": 2, "前": -2}

_N = "[0-9]{1,2}|[一二三四五六七八九十]{1,3}"
_MONTH = "(?P<month>" + "|".join(f"{name[:3]}(?:{name[3:]})?" for name in _MONTHS) + r"|sept)\.?"
_ORDINAL = "[0-9]{1,2}(?:st|nd|rd|th)|" + "|".join(name.replace(" ", "[ -]") for name in reversed(ORDINALS))
_DAY = f"(?P<day>{_ORDINAL}|[0-9]{{1,2}}(?! ?[ap]m))"
_ONES = "one|two|three|four|five|six|seven|eight|nine"
_SPOKEN_YEAR = f"(?:nineteen|twenty) (?:(?:twen|thir|for|fif|six|seven|eigh|nine)ty(?:[ -](?:{_ONES}))?|[a-z]+teen)"
_YEAR = f"(?:(?:,? (?:of |in )?|[,-])(?P<year>(?:19|20)[0-9]{{2}}|{_SPOKEN_YEAR})| (?P<shift>next|last|this) year)?"
_WEEKDAY = "(?P<weekday>" + "|".join(_WEEKDAYS) + "|mon|tues?|wed|thur?s?|fri|(?<=(?:xt|is|on) )s(?:at|un))"
CHINESE_WEEKDAY = re.compile(r"(?P<shift>下+|上+|这|本)?个?(?:周|星期|礼拜)(?P<weekday>[一二三四五六日天1-7])")
_PLAIN_WEEKDAY = re.compile(f"(?:(?:this )?coming )?{_WEEKDAY}|(?:周|星期|礼拜).")


class _AmbiguousError(ValueError):
    pass


@dataclass(frozen=True, slots=True)
class _View:
    now: datetime
    day_first: bool | None
    # Whether "Friday" and "3 May" mean the last one rather than the next.
    past: bool

    @property
    def today(self) -> date:
        return self.now.date()

    def nearest(self, options: Iterable[tuple[int, int, int]]) -> date:
        days = []
        for option in options:
            with suppress(ValueError):
                days.append(date(*option))
        return max(d for d in days if d <= self.today) if self.past else min(d for d in days if d >= self.today)

    def day_of_year(self, year: int | None, month: int, day: int) -> date:
        if year is not None:
            return date(year, month, day)
        return self.nearest((self.today.year + shift, month, day) for shift in range(-4, 5))


def _shift(word: str) -> int:
    return _SHIFTS.get(word) or _SHIFTS.get(word[0], 0) * len(word)


def _day(words: str) -> int:
    return ORDINALS.get(words.replace("-", " ")) or int(number_of(words.rstrip("stndrh")))


def _year(words: str | None, view: _View) -> int | None:
    if not words:
        return None
    year = int("".join(str(number_of(part)) for part in (words.split(" ", 1) if " " in words else words)))
    if year >= 100:
        return year
    return year + (1900 if 2000 + year > view.today.year + (0 if view.past else 20) else 2000)


def _near_day(match: re.Match[str], view: _View) -> date:
    return view.today + timedelta(list(_NEAR_DAYS.values())[(match.lastindex or 1) - 1])


def _weekday(match: re.Match[str], view: _View) -> date:
    """Weeks begin on Monday, and "next Friday" is the Friday of next week."""
    name, shift = match["weekday"], match["shift"] or match.groupdict().get("after")
    names = [day[:3] for day in _WEEKDAYS]
    weekday = names.index(name[:3]) if name[:3] in names else 6 if name in "日天" else int(number_of(name)) - 1
    ahead = weekday - view.today.weekday()
    if shift == "last" and "week" not in match[0]:
        return view.today - timedelta(-ahead % 7 or 7)
    if not shift or (shift in ("this", "coming", "this coming") and "week" not in match[0]):
        return view.today + timedelta(-(-ahead % 7) if view.past else ahead % 7)
    return view.today + timedelta(ahead + 7 * _shift(shift))


def _month_and_day(match: re.Match[str], view: _View) -> date:
    name, shift = match["month"], match.groupdict().get("shift")
    months = [month[:3] for month in _MONTHS]
    month = months.index(name[:3]) + 1 if name[:3] in months else int(number_of(name))
    year = view.today.year + _shift(shift) if shift else _year(match["year"], view)
    return view.day_of_year(year, month, _day(match["day"]))


def _day_alone(match: re.Match[str], view: _View) -> date:
    day = _day(match["day"])
    if match["shift"]:
        return add_months(view.now, _shift(match["shift"])).date().replace(day=day)
    months = (add_months(view.now, shift) for shift in range(-2, 3))
    return view.nearest((month.year, month.month, day) for month in months)


def _month_end(match: re.Match[str], view: _View) -> date:
    shift = match["shift"] or match["english"]
    return add_months(view.now, 1 + (_shift(shift) if shift else 0)).date().replace(day=1) - timedelta(1)


def _slashed(match: re.Match[str], view: _View) -> date:
    first, second = int(match["first"]), int(match["second"])
    day_first = view.day_first
    if max(first, second) > 12 or first == second:
        day_first = first > 12
    elif day_first is None and match.string.isascii():
        raise _AmbiguousError
    return view.day_of_year(_year(match["year"], view), *((second, first) if day_first else (first, second)))


_Rule = tuple[re.Pattern[str], Callable[[re.Match[str], _View], date]]
_RULES: tuple[_Rule, ...] = (
    (bounded("|".join(f"({words})" for words in _NEAR_DAYS)), _near_day),
    (
        bounded(
            rf"(?:(?P<shift>next|last|this coming|this|coming) (?:week,? (?:on )?)?)?{_WEEKDAY}"
            r"(?: (?:of )?(?P<after>next|last|this) week)?"
        ),
        _weekday,
    ),
    (bounded(r"(?P<year>[0-9]{4}) ?[-/.] ?(?P<month>[0-9]{1,2}) ?[-/.] ?(?P<day>[0-9]{1,2})"), _month_and_day),
    (
        bounded(
            rf"(?:(?P<year>[0-9零〇一二三四五六七八九]{{4}}|[0-9]{{2}}) ?年 ?|(?P<shift>[今明去后前])年)?"
            rf"(?P<month>{_N}) ?月份? ?(?P<day>{_N})(?: ?[日号])?"
        ),
        _month_and_day,
    ),
    (bounded(f"{_MONTH}[ -](?:the )?{_DAY}{_YEAR}"), _month_and_day),
    (bounded(f"(?:the )?{_DAY}[ -](?:of )?{_MONTH}{_YEAR}"), _month_and_day),
    (
        bounded(rf"(?:(?P<shift>下+|上+|这|本)个?月|(?<![路街道巷弄第]))(?P<day>{_N})[日号](?![楼线院门窗厅码])"),
        _day_alone,
    ),
    (
        bounded(
            r"(?<=on )(?P<shift>)(?:the )?(?P<day>[0-9]{1,2}(?:st|nd|rd|th))(?! (?:of|floor|st|street|ave|avenue)\b)"
        ),
        _day_alone,
    ),
    (
        bounded(
            rf"the (?P<day>{_ORDINAL})(?: of (?:the|(?P<shift>next|last|this)) month|(?= at | for | please|[,.!?]|$))"
        ),
        _day_alone,
    ),
    (
        bounded(r"(?P<shift>下+|上+|这|本)?个?月[底末]|(?:the )?end of (?:the|(?P<english>this|next|last)) month"),
        _month_end,
    ),
    (
        bounded(
            r"(?P<first>[0-9]{1,2})(?:/|[-.](?=[0-9]+[-.]))(?P<second>[0-9]{1,2})(?:[-/.](?P<year>[0-9]{4}|[0-9]{2}))?"
        ),
        _slashed,
    ),
)
# Forms that count as dates only in reply to a question for one: a keypad's 20270315 or 0315, and 3.15.
_BARE: tuple[_Rule, ...] = (
    (re.compile(r"^(?P<year>[0-9]{4})(?P<month>[0-9]{2})(?P<day>[0-9]{2})$"), _month_and_day),
    (re.compile(r"^(?P<year>)(?P<month>[0-9]{2})(?P<day>[0-9]{2})$"), _month_and_day),
    (re.compile(r"^(?P<year>)(?P<first>[0-9]{1,2})[-.](?P<second>[0-9]{1,2})$"), _slashed),
    (bounded(rf"(?P<shift>)(?P<day>[0-9]{{1,2}}(?:st|nd|rd|th)|^(?:{_ORDINAL})$)"), _day_alone),
)


def _apply(rules: Iterable[_Rule], text: str, view: _View, sure: bool = True) -> list[Found]:
    finds = []
    for pattern, resolve in rules:
        for match in pattern.finditer(text):
            try:
                finds.append(Found(*match.span(), resolve(match, view).isoformat(), sure))
            except (ValueError, OverflowError) as error:
                problem = "ambiguous_date" if isinstance(error, _AmbiguousError) else "invalid"
                finds.append(Found(*match.span(), "", sure, problem=problem))
    return finds


def without_weekdays(text: str) -> str:
    """So that the 五 of 周五十点 is not read as part of fifty."""
    return blanked(text, (match.span() for match in CHINESE_WEEKDAY.finditer(text)), "_")


def _joined(text: str, finds: list[Found]) -> list[Found]:
    """In "Friday 5 March" the weekday only repeats the date. If it contradicts it, neither is taken."""
    joined: list[Found] = []
    for found in finds:
        if joined and text[joined[-1].end : found.start] in ("", " ", ", ", ",", "("):
            pair = sorted((joined[-1], found), key=lambda f: _is_weekday(text[f.start : f.end]))
            if [_is_weekday(text[f.start : f.end]) for f in pair] == [False, True] and all(f.value for f in pair):
                agree = len({date.fromisoformat(f.value).weekday() for f in pair}) == 1
                # In "not 6 May, Friday" they are two days.
                if agree or pair[0] is found or "," not in text[joined[-1].end : found.start]:
                    found = Found(joined.pop().start, found.end, pair[0].value if agree else "")
        joined.append(found)
    return joined


def _is_weekday(words: str) -> bool:
    return bool(CHINESE_WEEKDAY.fullmatch(words) or _RULES[1][0].fullmatch(words))


def _in_context(text: str, found: Found, view: _View) -> Found:
    """Applies "two days after", and notes that on a Monday "Monday" may also be a week away."""
    if found.value and (shift := shift_of(text, found.start, found.end)) and not shift[2].fine:
        start, end, length = shift
        return Found(start, end, moved(found.value, length))
    if found.value == view.today.isoformat() and _PLAIN_WEEKDAY.fullmatch(text, found.start, found.end):
        return replace(found, otherwise=(view.today + timedelta(-7 if view.past else 7)).isoformat())
    return found


def find_dates(text: str, calendar: Calendar, past: bool = False) -> list[Found]:
    """As YYYY-MM-DD."""
    view, rest = _View(calendar.now, calendar.day_first, past), without_weekdays(text)
    finds = _apply([(CHINESE_WEEKDAY, _weekday)], text, view) + _apply(_RULES, rest, view)
    finds += [Found(start, end, moment.date().isoformat()) for start, end, moment, _ in find_moments(rest, view.now)]
    finds = longest(_in_context(text, found, view) for found in _joined(text, longest(finds)))
    return finds or _apply(_BARE, text, view, sure=False)


def show_date(iso: str, language: str) -> str:
    day = date.fromisoformat(iso)
    if language == "zh":
        return f"{day.year}年{day.month}月{day.day}日（周{'一二三四五六日'[day.weekday()]}）"
    return f"{_WEEKDAYS[day.weekday()].title()} {day.day} {_MONTHS[day.month - 1].title()} {day.year}"
