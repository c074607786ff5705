"""Finds times of day in folded Chinese and English text."""

import re
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from botmux.language.values.dates import without_weekdays
from botmux.language.values.durations import find_moments, moved, shift_of
from botmux.language.values.found import Found, bounded, longest
from botmux.language.values.numbers import number_of

_N = "[0-9]{1,2}|[零一二两三四五六七八九十]{1,3}"
_ONES = "one|two|three|four|five|six|seven|eight|nine"
_HOUR = f"(?P<hour>[0-9]{{1,2}}|{_ONES}|ten|eleven|twelve)"
_ANY_HOUR = _HOUR.replace("twelve", "twelve|noon|midday|midnight")
_NAMED_HOURS = {"noon": "12", "midday": "12", "midnight": "0"}
_MINUTE = f"(?:twenty|thirty|forty|fifty)(?:[ -](?:{_ONES}))?|oh (?:{_ONES})|fifteen|ten"
_PERIOD_ZH = "凌晨|清晨|早晨|早上|上午|中午|下午|傍晚|晚上|夜里|夜间|半夜|[今明昨][早晚]|早|晚"
_PERIOD_EN = r"[ap]\.? ?m\.?|in the (?:morning|afternoon|evening)|at night"
_MERIDIEM = f"(?: ?(?P<period>{_PERIOD_EN}))"
_SURE = tuple(
    map(
        bounded,
        (
            rf"(?:(?P<period>{_PERIOD_ZH})的? ?)?(?P<hour>{_N}) ?(?:点钟?|时(?![间候])|:(?=[0-9]{{2}}))"
            rf"(?:(?P<fraction>半|一刻|三刻)|过?(?P<minute>{_N})(?![个件位人张])分?|整)?",
            rf"差(?P<before>一刻|{_N})分?钟?到?(?P<period>{_PERIOD_ZH})?(?P<hour>{_N})点",
            rf"(?P<period>{_PERIOD_ZH})?(?P<hour>{_N})点差(?P<before>一刻|{_N})分?",
            rf"(?P<period>{_PERIOD_ZH})?(?=一两|两三|三四|四五|五六|六七|七八|八九|九十|十一二)(?P<hour>十一|.)(?P<rough>.)点钟?",
            rf"(?P<rough>)(?P<fraction>half) {_HOUR}{_MERIDIEM}?(?! (?:hour|day|week|month|year))",
            rf"(?P<hour>[0-9]{{1,2}}):(?P<minute>[0-9]{{2}})(?::[0-9]{{2}})?{_MERIDIEM}?",
            rf"{_HOUR}(?:[. ]?(?P<minute>[0-9]{{2}}|{_MINUTE}))?(?: o'?clock)?{_MERIDIEM}",
            rf"{_HOUR}(?:[:.](?P<minute>[0-9]{{2}}))?(?: o'?clock|(?P<rough>[ -]?ish))",
            rf"(?:a )?(?:(?P<fraction>half|quarter)|(?P<minute>[0-9]{{1,2}}|{_MINUTE}|five)(?: minutes)?)"
            rf"[ -]past {_ANY_HOUR}{_MERIDIEM}?",
            rf"(?<!from )(?:a )?(?P<before>quarter|five|ten|twenty(?:[ -]five)?|[0-9]{{1,2}}(?= minutes))(?: minutes)?"
            rf" to {_ANY_HOUR}{_MERIDIEM}?",
            rf"(?<=\bat ){_HOUR}(?:[. ](?P<minute>[0-9]{{2}}|{_MINUTE}))?"
            r"(?=$|[,.!?]| (?:on|to|this|next|please|for|and|tomorrow|today|tonight)\b)",
        ),
    )
)
_UNSURE = (
    bounded(rf"{_HOUR}(?:[. ](?P<minute>[0-9]{{2}}|{_MINUTE}))?"),
    bounded(r"(?P<hour>[01]?[0-9]|2[0-3])(?P<minute>[0-5][0-9])"),
)
_NAMED = bounded(r"(?:12 )?(?:(?P<noon>noon|midday|正午|中午)|midnight|午夜)")
_NOW = re.compile(r"^(?:(?:right )?now|现在|马上)(?= please|[吧.!。]|$)")
_ANY_PERIOD = re.compile(rf"(?![早晚](?![上晨]))(?:{_PERIOD_ZH})|morning|afternoon|evening|night")
# 快一点 and 一点问题 are "a little", and 一时 is "for a moment".
_A_LITTLE = re.compile(r"(?<=[快慢早晚多少好大小有差这那])一点|一点(?=[点儿都也问小事])|一时|[早晚]一点(?![半钟])")
_FRACTIONS = {"半": 30, "half": 30, "一刻": 15, "quarter": 15, "三刻": 45}


def _hours(hour: int, period: str, written: str) -> tuple[int, ...]:
    """The hours that may be meant, the likelier first."""
    if hour > 12 or hour == 0:
        return (hour % 24 if hour == 24 else hour,)
    if re.search("night|晚|夜", period):
        return (hour % 12 if hour == 12 or hour < 5 else hour + 12,)
    if period == "中午":
        return (hour if hour > 9 else hour + 12,)
    if re.search("^p|afternoon|evening|下午", period):
        return (hour % 12 + 12,)
    if period:
        return (hour if period == "上午" else hour % 12,)
    if written[0] == "0" or hour == 12:
        return (hour,)
    return (hour + 12, hour) if hour < 7 else (hour, hour + 12)


def _found(match: re.Match[str], period: str, sure: bool) -> Found:
    parts = {name: value for name, value in match.groupdict().items() if value}
    hour = int(number_of(_NAMED_HOURS.get(parts["hour"], parts["hour"])))
    words = parts.get("before") or parts.get("fraction") or parts.get("minute", "0")
    minute = _FRACTIONS.get(words) or int(number_of(words))
    if hour > 24 or minute > 59:
        return Found(*match.span(), "", sure)
    hours = _hours(hour, parts.get("period", period), parts["hour"])
    minutes = [(60 * hour + (-minute if "before" in parts else minute)) % 1440 for hour in hours]
    first, *other = (f"{total // 60:02}:{total % 60:02}" for total in minutes)
    return Found(*match.span(), first, sure, "".join(other), tentative=match.groupdict().get("rough") is not None)


def _shifted(text: str, found: Found) -> Found:
    """Applies an offset beside the time, as in "20 minutes before 5 pm"."""
    if not found.value or not (shift := shift_of(text, found.start, found.end)) or not shift[2].fine:
        return found
    start, end, length = shift
    value, otherwise = moved(found.value, length), moved(found.otherwise, length)
    return replace(found, start=start, end=end, value=value, otherwise=otherwise, sure=True)


def find_times(text: str, now: datetime) -> list[Found]:
    """As HH:MM."""
    text = _A_LITTLE.sub(lambda match: "_" * len(match[0]), without_weekdays(text))
    # "Tomorrow evening at 8": the part of the day may stand anywhere.
    periods = _ANY_PERIOD.findall(text)
    period = periods[0] if len(periods) == 1 and not text.startswith(("good ", f"{periods[0]}好")) else ""
    finds = [Found(start, end, f"{moment:%H:%M}") for start, end, moment, fine in find_moments(text, now) if fine]
    for patterns in (_SURE, _UNSURE):
        for match in (match for pattern in patterns for match in pattern.finditer(text)):
            with suppress(ValueError):
                finds.append(_found(match, period, patterns is _SURE))
    finds += [Found(*match.span(), "12:00" if match["noon"] else "00:00") for match in _NAMED.finditer(text)]
    finds += [Found(*match.span(), f"{now:%H:%M}", sure=False) for match in _NOW.finditer(text) if not finds]
    return longest(_shifted(text, found) for found in longest(finds))
