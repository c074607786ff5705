"""Gives the text that Excel shows for a cell's value under its number format."""

import re
from datetime import datetime
from decimal import Decimal
from functools import lru_cache

from openpyxl.styles.numbers import is_date_format
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_excel
from xlfmt import format_value

from botmux.content.files.worksheet import DateText

# A workbook stores only the number of a built-in format. openpyxl and xlrd lack those of Chinese Excel and WPS.
BUILT_IN_FORMATS = {
    number: pattern
    for pattern, numbers in {
        'yyyy"年"m"月"': (27, 36, 50, 52, 57),
        'm"月"d"日"': (28, 29, 51, 53, 54, 58),
        "m-d-yy": (30,),
        'yyyy"年"m"月"d"日"': (31,),
        'h"时"mm"分"': (32,),
        'h"时"mm"分"ss"秒"': (33,),
        '上午/下午h"时"mm"分"': (34, 55),
        '上午/下午h"时"mm"分"ss"秒"': (35, 56),
        # openpyxl leaves the separators out of these two.
        r'_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_);_(@_)': (44,),
        "mm:ss.0": (47,),
    }.items()
    for number in numbers
}
_NOT_CODES = re.compile(r'"[^"]*"|\\.|\[[^\]]*\]')
_DAY_OF_MONTH = re.compile("(?<!d)dd?(?!d)")
_LOCALE = re.compile(r"\[\$-[^\]]*\]")
_WEEKDAY = re.compile("aaaa?")
_ESCAPE = re.compile("_x(00[01][0-9A-F]|005F|FFF[EF])_")
# What XML cannot hold, and what Excel would take for an escape.
_TO_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}[_\x00-\x1f\ufffe\uffff])")


def escaped(text: str) -> str:
    """The text with Excel's _xHHHH_ escapes, as a workbook stores it."""
    return _TO_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


@lru_cache(maxsize=2**16)
def _formatted(value: float | str, pattern: str, from_1904: bool = False) -> str:
    return str(format_value(value, _LOCALE.sub("", pattern), date1904=from_1904)).strip()


def _date(serial: float, pattern: str, from_1904: bool) -> str:
    moment = from_excel(serial, MAC_EPOCH if from_1904 else WINDOWS_EPOCH)
    if "上午/下午" in pattern:
        # xlfmt knows only AM/PM, which is also what turns on the 12-hour clock.
        twelve_hour = pattern.replace("上午/下午", "AM/PM")
        return _date(serial, twelve_hour, from_1904).replace("AM", "上午").replace("PM", "下午")
    if not isinstance(moment, datetime):
        return _formatted(serial, pattern, from_1904)
    codes, weekday = _NOT_CODES.sub("", pattern.lower()), "一二三四五六日"[moment.weekday()]
    iso = moment.isoformat(" ", "seconds").removesuffix(":00") if "h" in codes else moment.date().isoformat()
    # Excel orders the day and the month by the reader's locale, so there is no one spelling to keep.
    if _DAY_OF_MONTH.search(codes) and "月" not in pattern:
        return iso
    pattern = _WEEKDAY.sub(lambda code: f'"{"星期" * (code[0] == "aaaa")}{weekday}"', pattern)
    return DateText(_formatted(serial, pattern, from_1904), iso)


def shown(value: object, pattern: str, from_1904: bool = False) -> str:
    """The text of a cell with this number format. A date's value is in days since 1900, or since 1904."""
    pattern = pattern.replace("G/通用格式", "General")
    if isinstance(value, bool):
        return str(value).upper()
    if not isinstance(value, int | float):
        text = _ESCAPE.sub(lambda code: chr(int(code[1], 16)), "" if value is None else str(value))
        return _formatted(text, pattern) if text and pattern not in ("General", "@") else text
    if pattern.lower() in ("general", "@"):
        # All the digits, where Excel would shorten a long code to 6.9E+12 to fit its column.
        return f"{Decimal(f'{value:.15g}'):f}"
    if is_date_format(_WEEKDAY.sub("ddd", pattern)):
        return _date(value, pattern, from_1904)
    return _formatted(float(f"{value:.15g}"), pattern)
