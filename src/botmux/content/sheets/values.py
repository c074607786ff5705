"""Says what a text that is typed into a workbook's cell stands for, as Excel would."""

import re
from contextlib import suppress
from datetime import datetime
from decimal import Decimal

from openpyxl.styles.numbers import is_date_format
from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, to_excel

from botmux.content.files.cells import shown
from botmux.language.folding import fold
from botmux.language.values.written_dates import iso_moment

_NUMBER = re.compile(r"(?:[1-9][0-9]{0,2}(?:,[0-9]{3})+|0|[1-9][0-9]*)(?:\.[0-9]+)?")
# Excel keeps no more digits, so a longer number is a code.
_DIGITS = 15
# What a format may have multiplied the value by: a percentage, thousands or millions.
_SCALES = (Decimal(1), Decimal(100), Decimal("1e-3"), Decimal("1e-6"))


def _split(text: str) -> tuple[Decimal, str] | None:
    """The one number in a text, and what stands around it."""
    numbers = _NUMBER.findall(text := fold(text))
    if len(numbers) != 1 or sum(map(str.isdigit, text)) > _DIGITS:
        return None
    around = "".join(_NUMBER.sub("", text).split())
    number = Decimal(numbers[0].replace(",", ""))
    return (-number, around[1:]) if around.startswith("-") else (number, around)


def number_for(text: str, pattern: str, from_1904: bool) -> float | None:
    """The value that a cell with this number format needs to show the text. None if it has to stay text."""
    if pattern == "@":
        return None
    if is_date_format(pattern):
        with suppress(ValueError):
            return float(to_excel(datetime.fromisoformat(iso_moment(text)), MAC_EPOCH if from_1904 else WINDOWS_EPOCH))
        return None
    if (typed := _split(text)) is None:
        return None
    number, around = typed
    values = [float(number / scale) for scale in _SCALES]
    for value in values:
        # A bare 15 is $15.00 in a column of prices, and 15% in one of percentages.
        if (result := _split(shown(value, pattern))) and result[0] == number and around in ("", result[1]):
            return value
    # The format rounds it. It stays a number, so that the formulas that use it still work.
    rounded = _split(shown(value := values["%" in pattern], pattern))
    return value if not around or (rounded and around == rounded[1]) else None
